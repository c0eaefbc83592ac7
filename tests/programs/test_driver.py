"""kukri cc as a compiler: projects of several files, the forms of source text, errors and the cache."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KUKRI = HERE.parent.parent / "build/bin/kukri"
SOURCES = [HERE / "project" / name for name in ("scale.asc", "helper.asc", "main.cpp")]

SMALL = """\
#include "kernel_operator.h" // {comment}
#include "value.h"
__global__ __vector__ void show(int value)
{{
    AscendC::printf("<<<%d>>>\\n", value); /* show<<<1>>>( */
    {body}
}}
#include "acl/acl.h"
int main(int blocks, char**) {{ aclrtSetDevice(0), show<<<2 - blocks>>>(VALUE); }}
"""


def write_small(directory, body="", comment="", value=5, encoding="utf-8", newline="\n"):
    directory.mkdir(exist_ok=True)
    (directory / "value.h").write_text(f"// {comment}\n#define VALUE {value}\n", encoding, newline=newline)
    (directory / "small.asc").write_text(SMALL.format(body=body, comment=comment), encoding, newline=newline)
    return directory / "small.asc"


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_several_files(cli):
    result = cli("check", *SOURCES)
    assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


def test_make_with_objects_an_archive_and_a_shared_library(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("KUKRI_AUTO_SYNC")
    (tmp_path / "Makefile").write_text(
        f"VPATH = {HERE / 'project'}\nCXX = {KUKRI} cc\nCXXFLAGS = -O1 -Wall -Werror -MMD\n"
        "all: static dynamic\n"
        "%.o: %.asc; $(CXX) $(CXXFLAGS) -c $< -o $@\n"
        "libscale.so: scale.o helper.o; $(CXX) -shared $^ -o $@\n"
        "kernels.a: scale.o helper.o; $(CXX) -lib $^ -o $@\n"
        "static: main.o kernels.a; $(CXX) $^ -o $@\n"
        "dynamic: main.o libscale.so; $(CXX) $< -L. -lscale '-Wl,-rpath,$$ORIGIN' -o $@\n"
    )
    output("make", cwd=tmp_path)
    assert "scale_tiling.h" in (tmp_path / "scale.d").read_text()
    assert output(tmp_path / "static") == output(tmp_path / "dynamic") == "ok\n"
    result = cli("check", "static", "--", "./libscale.so")
    assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


def test_only_the_checker_sees_a_race(cli):
    assert cli("run", *SOURCES, "-DRACY").returncode == 0
    result = cli("check", *SOURCES, "-DRACY")
    assert result.returncode == 66
    assert result.stderr.count(": error: race: ") == 1
    assert "HardEvent::V_MTE3" in result.stderr


def test_auto_sync_is_a_switch(cli):
    result = cli("check", *SOURCES, "--auto-sync", "off")
    assert result.returncode == 66
    assert "PipeBarrier<PIPE_V>" in result.stderr


def test_the_vendors_cpu_debug_mode(cli):
    result = cli("check", HERE / "project/cpu_debug.cpp", *SOURCES[:2], "-DASCENDC_CPU_DEBUG")
    assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


# In GBK, the last byte of this comment is a backslash.
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("gbk", "\n"), ("utf-16", "\r\n")])
def test_encodings_and_spaces(cli, tmp_path, encoding, newline):
    body = "AscendC::Trap();"
    source = write_small(tmp_path / "my kernels", body, "矩阵乘\u4e57", encoding=encoding, newline=newline)
    result = cli("run", source)
    assert "<<<5>>>\n" in result.stdout
    assert result.stderr.startswith(f"{source}:6: error: ")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("AscendC::NoSuchCall();", "does not support it"),
        ("show<<<1(2);", "needs a matching >>>"),
        ("int x = ;", "error"),
    ],
)
def test_a_compile_error_points_at_the_line(cli, tmp_path, body, text):
    source = write_small(tmp_path, body)
    result = cli("cc", source, "-o", "program")
    assert result.returncode == 2
    assert f"{source}:6:" in result.stderr
    assert text in result.stderr
    assert not (tmp_path / "program").exists()


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("run", "no source"),
        ("run missing.asc", "missing.asc"),
        ("check small.asc --chip 4090", "4090"),
        ("check small.asc --timeout soon", "--timeout"),
        ("check small.asc --json no/such/file.json", "no/such/file.json"),
        ("cc small.asc -o small.asc", "overwrite"),
        ("cc small.asc --npu-arch=dav-9999", "dav-9999"),
    ],
)
def test_usage_errors(cli, tmp_path, arguments, text):
    write_small(tmp_path)
    result = cli(*arguments.split())
    assert result.returncode == 2
    assert text in result.stderr


def test_a_launch_that_cannot_start_is_a_finding(cli, tmp_path):
    write_small(tmp_path)
    result = cli("run", "small.asc", "--", "no blocks")
    assert result.returncode == 66
    assert result.stderr.startswith("small.asc:9: error: parameter: show: the number of blocks is 0")


def test_the_cache_follows_headers_and_flags(cli, tmp_path):
    log = tmp_path / "calls"
    clang = tmp_path / "clang"
    clang.write_text(f"#!/bin/sh\necho >>'{log}'\nexec '{shutil.which('clang++')}' \"$@\"\n")
    clang.chmod(0o755)

    def run(*flags):
        log.unlink(missing_ok=True)
        result = cli("run", "small.asc", *flags, env={**os.environ, "KUKRI_CLANG": str(clang)})
        return result.stdout.split("<<<")[1][0], log.exists()

    write_small(tmp_path, value=1)
    assert [run(), run()] == [("1", True), ("1", False)]
    write_small(tmp_path, value="EXTRA + 2")
    assert [run("-DEXTRA=0"), run("-DEXTRA=1"), run("-DEXTRA=0")] == [("2", True), ("3", True), ("2", False)]
    (tmp_path / "value.h").write_text("#define VALUE 7\n")
    assert run("-DEXTRA=0") == ("7", True)


def test_processes_share_the_cache_and_may_be_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("KUKRI_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [KUKRI, "run", write_small(tmp_path)]
    victim, *others = (subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4))
    with pytest.raises(subprocess.TimeoutExpired):
        victim.communicate(timeout=0.1)
    victim.kill()
    victim.communicate()
    printed = [process.communicate()[0] for process in others] + [output(*command)]
    assert all("<<<5>>>" in text for text in printed)
    assert len(list(tmp_path.glob("cache/*/*"))) == 2  # a program and its manifest
