#!/usr/bin/env python3
"""Measures what compiling and checking cost, and prints the tables of docs/performance.md."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
MEGA = 1 << 20


@dataclass
class Cost:
    seconds: float
    mebibytes: float
    output: str


def kukri(*arguments: object, cache: str) -> Cost:
    start = time.perf_counter()
    command = [str(part) for part in (ROOT / "build/bin/kukri", *arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "KUKRI_CACHE_DIR": cache}) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def compiling() -> None:
    print("| Program | Cold, s | Cached, s |\n|---|--:|--:|")
    for program in sorted((ROOT / "tests/programs/acceptance").glob("*.asc")):
        rounds = []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as cache:
                rounds.append([kukri("run", program, cache=cache).seconds for _ in range(2)])
        cold, cached = (statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"| {program.name} | {cold:.2f} | {cached:.3f} |")


def checking(cache: str) -> None:
    def run(command: str, workload: str, threads: int = 1) -> Cost:
        return kukri(command, ROOT / "bench/checker.asc", "--threads", threads, "--", *workload.split(), cache=cache)

    print("\n| Kernel | run, 1 thread, ms | check / that | check / run on all threads |\n|---|--:|--:|--:|")
    for name, workload in (
        ("GEMM, fp16, 1024 cubed", "gemm 1024"),
        ("Add, 4 Mi floats in tiles of 2048", f"vector {4 * MEGA} 2048 1"),
        ("Add, 4 Mi floats in tiles of 128", f"vector {4 * MEGA} 128 1"),
    ):
        ways = (("run", 1), ("run", 0), ("check", 1))
        rounds = [[float(run(command, workload, threads).output) for command, threads in ways] for _ in range(ROUNDS)]
        one, every, checked = (statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"| {name} | {one * 1e3:.1f} | {checked / one:.1f} | {checked / every:.1f} |")

    print("\n| Add, in tiles of 2048 | run, MiB | check, MiB |\n|---|--:|--:|")
    for name, size, passes in (("4 Mi floats", 4, 1), ("ten passes over them", 4, 10), ("40 Mi floats", 40, 1)):
        plain, checked = (run(command, f"vector {size * MEGA} 2048 {passes}").mebibytes for command in ("run", "check"))
        print(f"| {name} | {plain:.0f} | {checked:.0f} |")


if __name__ == "__main__":
    compiling()
    with tempfile.TemporaryDirectory() as directory:
        checking(directory)
