"""The Python package against eager PyTorch."""

import re

from .commands import measured, python, tables_in
from .page import Ratios, on_the_page, summary, table
from .plot import plotted

FAMILIES = {
    "Softmax, norms and losses": "softmax|norm|loss|entropy",
    "`sum`, `max`": "^sum|^max",
    "Layout conversions": "transpose|_to_",
    "Linear, bias and GELU, unfused in PyTorch": "^linear",
    "Elementwise": "",
}
RECYCLING = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


def with_versions(tables: str, output: str) -> str:
    return measured(tables, output.splitlines()[0])


@on_the_page
def float16() -> str:
    text = python("bench/half.py")
    (printed,) = tables_in(text)
    return with_versions(table(printed.columns, printed.rows), text)


@on_the_page
def operators() -> str:
    command = "bench/operators.py --dtype float32,bfloat16 --seconds 0.2"
    usual, recycled = python(command), python(f"{command} --no-masked", **RECYCLING)
    cells: dict[str, list[str]] = {family: [] for family in FAMILIES}
    for printed in tables_in(usual + recycled):
        left = printed.ratios()
        for family, pattern in FAMILIES.items():
            ratios = [left.pop(name) for name in list(left) if re.search(pattern, name)]
            cells[family].append(f"{min(ratios):.2f} to {max(ratios):.2f}")
    heading = ["Operators", "float32", "bfloat16", "float32, recycled", "bfloat16, recycled"]
    masked = " and ".join(re.findall(r"empty: ([\d.]+)x", usual))
    text = table(heading, [(family, *row) for family, row in cells.items()])
    text += f"\nAt 4096 cubed, with three quarters of its blocks empty, `masked_matmul` is {masked} times as fast"
    return with_versions(text + " as `matmul`.\n", usual)


@on_the_page
def attention() -> str:
    text = python("bench/attention.py")
    rows, panels = [], {}
    for printed in tables_in(text):
        ratios = printed.ratios()
        decoding: Ratios = {shape: ratio for shape, ratio in ratios.items() if shape.split("x")[3] == "1"}
        prefill = {shape: ratio for shape, ratio in ratios.items() if shape not in decoding}
        errors = [float(row[-1]) for row in printed.rows]
        everything = summary(ratios).split(",")[0]
        rows.append((printed.title, summary(prefill), summary(decoding), everything, f"{min(errors)} to {max(errors)}"))
        panels[printed.title] = {"Prefill": prefill, "Decoding": decoding}
    heading = ["Type", "Prefill", "Decoding", "All", "Error over PyTorch's"]
    return with_versions(table(heading, rows) + plotted("attention", panels), text)


@on_the_page
def models() -> str:
    text = python("bench/models.py")
    return with_versions("\n".join(table(printed.columns, printed.rows) for printed in tables_in(text)), text)
