"""Products and convolutions against OpenBLAS, oneDNN and MKL."""

import csv
import random
import re
import tempfile
from collections import defaultdict

from .commands import CORES, THREADS, measured, processor, run, tables_in, threads_text
from .page import ROOT, on_the_page, summary, table
from .plot import Panels, plotted

TYPES = "--dtype=fp32,bf16,int8"


class Races:
    """Ratios by type and series."""

    def __init__(self) -> None:
        self.panels: Panels = defaultdict(dict)
        self.versions: dict[str, str] = {}

    def add(self, *arguments: str, packed: bool = False, **environment: str) -> "Races":
        for threads in THREADS:
            text = run("scripts/peers.sh", *arguments, *["--prepacked"] * packed, threads=threads, **environment)
            self.versions.update(re.findall(r"^- (?!Kukri)(\w+).*?: \D*(\d[\d.]*)", text, re.MULTILINE))
            for printed in tables_in(text):
                series = threads_text(threads) + ", pre-packed" * packed
                self.panels[printed.title.split(",")[0]][series] = printed.ratios()
        return self

    def report(self, plot: str = "") -> str:
        rows = [(dtype, *map(summary, series.values())) for dtype, series in self.panels.items()]
        text = table(["Type", *next(iter(self.panels.values()))], rows)
        text += plotted(plot, self.panels) if plot else ""
        return measured(text, ", ".join(f"{peer} {version}" for peer, version in self.versions.items()))


@on_the_page
def gemm() -> str:
    return Races().add(TYPES).add(TYPES, packed=True).report("gemm")


@on_the_page
def held_out() -> str:
    generator = random.Random(1)
    with open(ROOT / "bench/shapes.csv") as listed, tempfile.NamedTemporaryFile("w", suffix=".csv") as shapes:
        print("name,m,n,k,b_transposed", file=shapes)
        for shape in csv.DictReader(listed):
            m, n, k = (max(1, round(int(shape[size]) * generator.uniform(0.5, 1.25))) for size in "mnk")
            print(f"{m}x{n}x{k},{m},{n},{k},{shape['b_transposed']}", file=shapes, flush=True)
        return Races().add(f"--shapes={shapes.name}", TYPES).report("held-out")


@on_the_page
def avx2() -> str:
    if "`avx2`" in processor():
        return "The processor above has nothing wider, so the tables there are these.\n"
    return Races().add(TYPES, PEERS_ISA="avx2").report("avx2")


@on_the_page
def gelu() -> str:
    arguments = ("--gelu", "--only=bert", "--dtype=fp32,bf16")
    return Races().add(*arguments).add(*arguments, packed=True).report()


@on_the_page
def w8a8() -> str:
    return Races().add("--scaled").add("--scaled", packed=True).report()


@on_the_page
def grouped() -> str:
    return Races().add("--shapes=bench/experts.csv", "--groups=64", "--dtype=fp32,int8").report()


@on_the_page
def convolution() -> str:
    panels: Panels = defaultdict(dict)
    for layout in ([], ["--nchw"]):
        text = run("build/bin/kukri_convolution", "--shapes=bench/resnet50.csv", "--dtype=fp32,int8", *layout)
        for printed in tables_in(text):
            dtype, images, batch, _ = printed.title.split(", ")
            panels[dtype][f"{images}, {batch}"] = printed.ratios()
    rows = [(dtype, *map(summary, series.values())) for dtype, series in panels.items()]
    return measured(table(["Type", *panels["float32"]], rows) + plotted("convolution", panels), threads_text(CORES))
