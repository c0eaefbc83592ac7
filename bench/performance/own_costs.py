"""Kukri against the limits of the machine, and what its tools cost."""

import re
import statistics

from .commands import CORES, THREADS, bench, measured, python, run, tables_in, threads_text
from .page import on_the_page, table

RUNS = 5
CUBE = "--shape 2048x2048x2048 --seconds 1"


def median_and_range(shares: list[float]) -> str:
    return f"{statistics.median(shares):.0f}% ({min(shares):.0f} to {max(shares):.0f})"


@on_the_page
def peak() -> str:
    def cell(dtype: str, threads: int) -> str:
        _, rates, shares = zip(*(bench(f"{CUBE} --dtype {dtype}", threads) for _ in range(RUNS)), strict=True)
        return f"{statistics.median(rates):.0f}, {median_and_range(list(shares))}"

    types = ("float32", "bfloat16", "int8", "float16")
    rows = [(dtype, *(cell(dtype, threads) for threads in THREADS)) for dtype in types]
    return measured(table(["Type", *map(threads_text, THREADS)], rows))


@on_the_page
def bandwidth() -> str:
    shares = {
        f"`{name}`": [bench(f"{name} --shape 65536x1024 --dtype fp32 --seconds 0.1")[-1] for _ in range(RUNS)]
        for name in ("add", "scale", "softmax", "layer_norm", "rms_norm")
    }
    for _ in range(RUNS):
        for chain, share in re.findall(r"^(.*?) +[\d.]+ GB/s, +(\d+)%", run("build/bin/kukri_chain"), re.MULTILINE):
            shares.setdefault(f"`{chain}`", []).append(float(share))
    rows = [(name, median_and_range(runs)) for name, runs in shares.items()]
    return measured(table(["Operator", "Share of a copy's speed"], rows), threads_text(CORES))


@on_the_page
def decoding() -> str:
    cells: dict[str, list[str]] = {}
    for threads in THREADS:
        text = run("build/bin/kukri_decoding", threads=threads)
        for name, share, rate in re.findall(r"^(W.*?) +[\d.]+ GB/s, +(\d+%) of reading at (.*)", text, re.MULTILINE):
            cells.setdefault(name, []).append(f"{share} of {rate}")
    return measured(table(["Method", *map(threads_text, THREADS)], [(name, *row) for name, row in cells.items()]))


@on_the_page
def emulation() -> str:
    rows = []
    for threads in THREADS:
        virtual, native = (bench(f"{CUBE} --dtype {what}", threads)[1] for what in ("fp16 --target sim", "fp32"))
        rows.append((threads, f"{virtual:.0f}", f"{virtual / native:.2f}"))
    return measured(table(["Threads", "fp16 on `sim`, GFLOP/s", "Over native fp32"], rows))


@on_the_page
def checking() -> str:
    tables = tables_in(python("bench/checker.py"))
    return measured("\n".join(table(printed.columns, printed.rows) for printed in tables))
