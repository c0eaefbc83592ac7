"""The published measurements, each with our own kernel for its schedule, and the model's time for it."""

import csv
import json
import re
import subprocess
import tempfile
import tomllib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path

HERE = Path(__file__).resolve().parent
KUKRI = HERE.parent / "build/bin/kukri"
PIPES = {"mac": "M", "mte1": "MTE1", "mte2": "MTE2", "mte3": "MTE3", "fixpipe": "FIX", "vec": "V", "scalar": "S"}

# Where the source names no model: one that has the stated clock or number of cores.
CHIPS = {"A2/A3 at 1800 MHz": "910B2", "A2/A3 24-core": "910B1"}


@dataclass(frozen=True)
class Row:
    name: str
    family: str
    problem: str
    chip: str
    time_kind: str
    measured: float
    pipes: dict[str, float]
    kernel: str
    defines: list[str]
    scale: float


@dataclass(frozen=True)
class Result:
    row: Row
    modelled: float
    pipes: dict[str, float]

    @property
    def error(self) -> float:
        return self.modelled / self.row.measured - 1


def load_rows(generation: str) -> list[Row]:
    schedules = tomllib.loads((HERE / "schedules.toml").read_text())
    with (HERE / "measurements.csv").open(encoding="utf-8") as file:
        published = [row for row in csv.DictReader(file) if row["id"].startswith(generation)]
    rows = []
    for row in published:
        schedule = schedules[row["id"]]
        kernel, *defines = schedule["run"].split()
        passes = "four passes" if re.search("Four full passes|four times", row["schedule"]) else ""
        rows.append(
            Row(
                name=row["id"],
                family=re.sub(r"^a.-|-.*", "", row["id"]),
                problem=" ".join((row["op"], row["dtypes"], row["shape"], passes)),
                chip=CHIPS.get(row["chip"], row["chip"]),
                time_kind=row["time_kind"],
                measured=float(row["time_us"]),
                pipes={pipe: float(row[f"{pipe}_us"]) for pipe in PIPES if row[f"{pipe}_us"]},
                kernel=kernel,
                defines=defines,
                scale=schedule.get("scale", 1),
            )
        )
    return rows


def constants_of(chip: str) -> dict[str, dict[str, float]]:
    return tomllib.loads(subprocess.check_output([KUKRI, "chips", chip], text=True))


def model(row: Row, changes: Mapping[str, float]) -> Result:
    """`changes` are constants of the chip file, as section.key."""
    with tempfile.TemporaryDirectory() as directory:
        chip, report = Path(directory, "chip.toml"), Path(directory, "report.json")
        chip.write_text(f'base = "{row.chip}"\n' + "".join(f"{key} = {value}\n" for key, value in changes.items()))
        command = [str(KUKRI), "profile", str(HERE / "kernels" / f"{row.kernel}.asc"), *(f"-D{d}" for d in row.defines)]
        options = ["--timing-only", "--chip", str(chip), "--json", str(report)]
        run = subprocess.run(command + options, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise RuntimeError(f"{row.name}: {run.stderr}")
        (kernel,) = json.loads(report.read_text())["kernels"]
        launch = constants_of(str(chip))["launch"]

    # As each source timed it.
    time = {
        "task": kernel["time_us"],
        "host": kernel["time_us"] + launch["host_us"],
        "core_max": kernel["cores"]["slowest_us"],
        "in_kernel": kernel["cores"]["slowest_us"] - launch["block_start_us"],
    }[row.time_kind]
    busy = {name: pipe["busy_us"] * row.scale for name, pipe in kernel["pipes"].items()}
    pipes = {name: busy.get(f"cube.{pipe}", busy.get(f"vector.{pipe}", 0)) for name, pipe in PIPES.items()}
    return Result(row, time * row.scale, pipes)


def model_all(rows: Iterable[Row], changes: Mapping[str, float]) -> list[Result]:
    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(lambda row: model(row, changes), rows))
