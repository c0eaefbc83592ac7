"""`kukri tune`, its cache, and `kukri bench --explain`."""

import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
KUKRI = ROOT / "build/bin/kukri"
CASE = ("--shape", "100x200x300", "--dtype", "fp16", "--target", "sim")
# Version 1 of the format, which every later release must read.
STORED = (
    "kukri-tuning 1\n"
    "chip 910B1\tgemm 100x200x300 float16>float16 a_rows=300 b_rows=200\t"
    "bands=2 cores=4 k=64 key=1 l0_k=32 m=112 n=112 repack=0 resident_a=0 shuffle_k=1 slices=2 thickness=3\n"
    "chip 910B1\tsoftmax float16(70, 300) dim=-1\tcores=3\n"
    "end\n"
)


@pytest.fixture(autouse=True)
def cache(checked, monkeypatch, tmp_path):
    monkeypatch.setenv("KUKRI_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    return tmp_path / "cache/tuning.txt"


def succeeds(result):
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def entries(cache):
    lines = cache.read_text().splitlines()
    assert (lines[0], lines[-1]) == ("kukri-tuning 1", "end")
    return lines[1:-1]


def test_explains_the_untuned_choice(cli):
    said = succeeds(cli("bench", "--shape", "64x64x16384", *CASE[2:], "--seconds", 0, "--explain"))
    assert re.search(r"(split-K in \d+|stream-K) on \d+ of 24 cube cores.*L1 tile.*workspace [1-9]\d* bytes", said)
    assert "limited by" in said and "whole tiles" in said
    assert "dot products" in succeeds(cli("bench", "--shape", "1x500x500,b_transposed", "--seconds", 0, "--explain"))


def test_later_calls_use_the_winner(cli):
    untuned, tuned = map(float, succeeds(cli("tune", *CASE)).splitlines()[2].split()[3:5])
    assert tuned <= untuned
    row, reason = succeeds(cli("bench", *CASE, "--seconds", 0, "--explain")).splitlines()[2:4]
    assert float(row.split()[5]) == pytest.approx(tuned, abs=0.1)
    assert "from the tuning cache" in reason
    assert "tuning cache" not in succeeds(cli("bench", *CASE, "--chip", "910B3", "--seconds", 0, "--explain"))


def test_the_cpu_is_tuned_for_its_threads(cli):
    succeeds(cli("tune", *CASE[:4], "--seconds", 0.3, "--threads", 2))
    explain = ("bench", *CASE[:4], "--seconds", 0, "--explain", "--threads")
    assert ["tuning cache" in succeeds(cli(*explain, threads)) for threads in (2, 1)] == [True, False]


@pytest.mark.parametrize("content", [STORED, "\ufeff" + STORED.replace("\n", "\r\n") + "\r\n"])
def test_reads_version_1(cli, cache, content):
    cache.write_bytes(content.encode())
    assert "cache: split-K in 2 on 4 of 24" in succeeds(cli("bench", *CASE, "--seconds", 0, "--explain"))
    assert "cache: up to 3 vector" in succeeds(cli("bench", "softmax", "--shape", "70x300", *CASE[2:], "--explain"))
    succeeds(cli("tune", "--shape", "8x8x8", *CASE[2:]))
    assert set(STORED.splitlines()[1:-1]) < set(entries(cache))


def test_python_uses_the_cache(cache):
    cache.write_text(STORED.replace("m=112", "m=111"))
    operands = "numpy.ones((100, 300), 'f2'), numpy.ones((300, 200), 'f2')"
    code = f"import kukri, numpy; print(kukri.matmul({operands}, target='sim').min())"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=cache.parent)
    assert result.stdout == "300.0\n"
    assert "settings for gemm 100x200x300" in result.stderr and "not legal" in result.stderr


PASTED = """
#include "kukri/kukri.hpp"
using namespace kukri;
const auto epilogue = Gelu(acc);
template <class Matmul> Status Run(const typename Matmul::Arguments& args) { return Matmul{}(args); }
"""


def test_every_kind_of_winner_can_be_pasted(cli):
    cases = [
        ("matmul", "64x64x9000"),
        ("matmul", "1x64x64,b_transposed"),
        ("matmul", "500x501x499,a_transposed"),
        ("bmm", "3x40x40x40"),
        ("grouped_matmul", "3x40x40x40,by_k"),
        ("linear", "40x40x40"),
        ("masked_matmul", "40x40x40"),
        ("matmul_nz", "48x48x48"),
        ("linear_chain", "40x40x40x40"),
        ("grouped_quant_matmul", "3x40x40x128,int4"),
        ("softmax", "40x40"),
    ]
    sources = []
    for target in ("sim", "cpu"):
        for name, shape in cases:
            said = succeeds(
                cli("tune", name, "--shape", shape, "--dtype", "fp16", "--seconds", 0.2, "--target", target)
            )
            sources.append("\n".join(line for line in said.splitlines() if line.startswith("    ")))
    uses = [text + ("\nauto* run = Run<Tuned>;" if "Tuned" in text else "") for text in sources]
    source = PASTED + "".join(f"namespace case{i} {{\n{text}\n}}\n" for i, text in enumerate(uses))
    flags = [f"-I{ROOT / part}" for part in ("include", "simd/include", "sim/include")]
    command = ["clang++", "-std=c++17", "-fsyntax-only", "-DKUKRI_ARCH=2201", "-xc++", "-", *flags]
    succeeds(subprocess.run(command, input=source, capture_output=True, text=True))


def test_a_spreadsheets_file_tunes_like_a_clean_one(cli, cache, tmp_path):
    results = []
    for content in ("m,n,k\n16,32,48\n70,16,16\n", "\ufeffMy layers;;\r\n\r\nM;N;K\r\n16;32;48\r\n;;\r\n70;16;16\r\n"):
        (tmp_path / "shapes.csv").write_bytes(content.encode())
        results.append((succeeds(cli("tune", "--shapes", "shapes.csv", *CASE[2:])), entries(cache)))
        cache.unlink()
    assert results[0] == results[1]
    assert len(results[0][1]) == 2 and "geometric mean" in results[0][0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (STORED[:-4], "cut short"),
        ("", "cut short"),
        (STORED.replace("cores=3", "cores=three"), "damaged at line 3"),
        (STORED + STORED, "damaged at line 5"),
        ("\0\1\2", "does not start with"),
        (STORED.replace("tuning 1", "tuning 2"), "has version 2"),
    ],
)
def test_a_bad_cache_is_reported_and_left_intact(cli, cache, content, message):
    cache.write_text(content)
    tuned, timed = cli("tune", *CASE), cli("bench", *CASE, "--seconds", 0)
    assert (tuned.returncode, tuned.stdout, timed.returncode) == (2, "", 0)
    for result in (tuned, timed):
        assert result.stderr.count("\n") == 1 and message in result.stderr and str(cache) in result.stderr
    assert cache.read_text() == content


def start(*shapes, **options):
    words = [word for shape in shapes for word in ("--shape", shape)]
    return subprocess.Popen([KUKRI, "tune", *words, *CASE[2:], "--seconds", "0"], stdout=subprocess.PIPE, **options)


def test_concurrent_writers_lose_nothing(cache):
    for process in [start(*(f"{m}x{n}x8" for n in range(1, 31))) for m in range(1, 5)]:
        process.communicate()
        assert process.returncode == 0
    assert len(entries(cache)) == 120


def test_a_kill_keeps_what_was_finished(cli, cache):
    for lines in (4, 11, 30):
        with start(*(f"{lines}x{n}x8" for n in range(1, 2000))) as process:
            said = [process.stdout.readline() for _ in range(lines)]
            process.send_signal(signal.SIGKILL)
        assert sum(f" {lines}x" in entry for entry in entries(cache)) >= sum(b"float16" in line for line in said) > 0
    succeeds(cli("tune", "--shape", "8x8x8", *CASE[2:]))


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    start("8x8x8", "9x9x9", stderr=terminal).communicate()
    assert re.search(rb"\[#+\.+\] +50%, case 2 of 2", os.read(screen, 10000))


def test_mistakes_cost_no_search(cli, monkeypatch, cache):
    assert "nothing to tune" in cli("tune", "pack_int4").stderr
    assert "CANN" in cli("tune", "--target", "npu").stderr
    cache.write_text(STORED)
    monkeypatch.setenv("KUKRI_CACHE_DIR", str(cache))
    result = cli("tune", *CASE)
    assert (result.returncode, result.stdout) == (2, "") and "cannot write" in result.stderr
