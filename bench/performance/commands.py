"""Runs the benchmarks, and reads what they print. All of it is kept in build/performance.log."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .page import ROOT, Ratios

CORES = len(os.sched_getaffinity(0))
THREADS = sorted({1, CORES})


def run(*command: object, threads: int = CORES, **environment: str) -> str:
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as untuned:
        settings = {**os.environ, "OMP_NUM_THREADS": str(threads), "KUKRI_CACHE_DIR": untuned, **environment}
        result = subprocess.run(words, cwd=ROOT, env=settings, capture_output=True, text=True)
    with open(ROOT / "build/performance.log", "a", encoding="utf-8") as log:
        log.write(f"$ {shlex.join(words)} {environment or ''}\n{result.stdout}{result.stderr}\n")
    if result.returncode != 0:
        raise SystemExit(f"{shlex.join(words)} failed:\n{result.stderr}")
    return result.stdout


def kukri(arguments: str, *more: object, threads: int = CORES) -> str:
    return run("build/bin/kukri", *arguments.split(), *more, threads=threads)


def python(arguments: str, **environment: str) -> str:
    return run(sys.executable, *arguments.split(), threads=CORES, **environment)


def bench(arguments: str, threads: int = CORES) -> list[float]:
    """The figures of one case of `kukri bench`."""
    row = kukri(f"bench {arguments}", threads=threads).splitlines()[-1].split()
    return [float(cell.rstrip("%")) for cell in row[3:]]


@dataclass
class Printed:
    """A Markdown table, and the heading above it."""

    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def ratios(self) -> Ratios:
        column = self.columns.index("ratio")
        return {row[0]: float(row[column]) for row in self.rows if row[column] != "-"}


def tables_in(text: str) -> list[Printed]:
    tables: list[Printed] = []
    title = previous = ""
    for line in text.splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.startswith("#"):
            title = line.lstrip("# ")
        elif line.startswith("|") and not previous.startswith("|"):
            tables.append(Printed(title, cells))
        elif line.startswith("|") and not line.startswith("|--"):
            tables[-1].rows.append(cells)
        previous = line
    return tables


def threads_text(count: int) -> str:
    return f"{count} thread" + "s" * (count > 1)


@cache
def processor() -> str:
    facts = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    isa = kukri("bench --shape 8x8x8 --seconds 0").split(", ")[1]
    model = f"family {facts['cpu family']}, model {facts['model']}, " if "cpu family" in facts else ""
    return f"{CORES} cores of {facts.get('model name', os.uname().machine)} ({model}`{isa}`)"


def measured(tables: str, *software: str) -> str:
    return f"{tables}\n*On {'; '.join([processor(), *software])}.*\n"
