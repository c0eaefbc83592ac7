"""The language extensions, and kernels that go wrong outside any Ascend C call."""

import json
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent / "language"
MISHAPS = HERE / "mishaps.asc"


def marked(name):
    lines = MISHAPS.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// at {name}"))


@pytest.mark.parametrize(
    "program", ["kernel_types.asc", "declarations.asc", "matmul_object.asc", "matmul_object.asc -DCUBE_ONLY"]
)
def test_program(cli, program):
    name, *flags = program.split()
    result = cli("check", HERE / name, *flags)
    assert (result.returncode, result.stdout, result.stderr) == (0, "ok\n", "")


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("mishap", "text"),
    [
        ("null", "bounds"),
        ("overrun", "bounds"),
        ("memset", "bounds"),
        ("recursion", "stack"),
        ("spin", "deadlock"),
        ("wait", "deadlock"),
        ("assert", "zero is 0"),
        ("trap", "Trap"),
    ],
)
def test_a_mishap_names_its_core_and_line(cli, command, mishap, text):
    result = cli(command, MISHAPS, "--timeout", "0.2", "--", mishap)
    assert result.returncode == 66
    for part in (f"{MISHAPS}:{marked(mishap)}: ", text, "vector core 0 of block 1"):
        assert part in result.stderr


def test_printing(cli):
    result = cli("check", MISHAPS, "--", "print")
    assert (result.returncode, result.stderr) == (0, "")
    for part in (f"{1 << 40} and 2.500000 and text: 100%\n", "plain\n", "desc=7", "3.5", "  1.2|4\n"):
        assert part in result.stdout


def test_the_exit_status_passes_through(cli):
    assert cli("run", MISHAPS, "--", "exit").returncode == cli("check", MISHAPS, "--", "exit").returncode == 7


def test_json(cli, tmp_path):
    assert cli("check", MISHAPS, "--json", "out.json", "--", "overrun").returncode == 66
    report = json.loads((tmp_path / "out.json").read_text())
    (finding,) = report["findings"]
    assert (report["version"], finding["severity"], finding["kind"]) == (1, "error", "bounds")
    assert (finding["kernel"], finding["file"], finding["line"]) == ("mishap", str(MISHAPS), marked("overrun"))


def test_json_keeps_a_path_as_text(cli, tmp_path):
    name = 'a "b\\ 算子.asc'
    shutil.copy(MISHAPS, tmp_path / name)
    assert cli("check", name, "-I", HERE, "--json=out.json", "--", "trap").returncode == 66
    assert json.loads((tmp_path / "out.json").read_text())["findings"][0]["file"] == name


def test_gdb_stops_inside_a_kernel(cli):
    script = f"break mishaps.asc:{marked('print')}\nrun\nprint which\nbacktrace\nkill\nquit\n"
    result = cli("run", "--gdb", MISHAPS, "--", "print", input=script)
    assert "'p'" in result.stdout
    assert "mishap (memory=" in result.stdout
