"""Times on NPUs, from the timing model. They do not depend on this machine."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from .commands import bench, kukri, tables_in
from .page import on_the_page, table

TIME = "Modelled, µs"


def profile(source: str, options: str = "--timing-only", arguments: object = "") -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "profile.json")
        kukri(f"profile bench/{source}.asc {options}", "--json", path, "--", *str(arguments).split())
        kernels: list[dict[str, Any]] = json.loads(path.read_text())["kernels"]
        return kernels


def cells(kernel: dict[str, Any]) -> tuple[str, str]:
    return f"{kernel['time_us']:.0f}", f"{kernel['cube_share']:.0%}"


def modelled(operator: str, shape: str, dtype: str = "fp16") -> tuple[float, float]:
    """The time, and the percentage of the cube's peak or of a copy's speed."""
    *_, time, share = bench(f"{operator} --target sim --shape {shape} --dtype {dtype} --seconds 0")
    return time, share


@on_the_page
def npu_gemm() -> str:
    sizes = (("910B2", 4096), ("910B1", 8192))
    rows = [(chip, size, *cells(profile("gemm", f"--timing-only --chip {chip}", size)[0])) for chip, size in sizes]
    return table(["Chip", "M, N and K", TIME, "Share of cube peak"], rows)


@on_the_page
def npu_tiles() -> str:
    rows = []
    for chip in ("910B1", "950", "910"):
        lines = kukri(f"profile bench/tiles.asc --timing-only --chip {chip}").splitlines()
        found = [re.search(r"([\d.]+) us modelled, ([\d.]+%)", line) for line in lines[:2]]
        rows.append((chip, *(f"{float(time[1]):.0f} µs, {time[2]}" if time else "does not fit" for time in found)))
    return table(["Chip", "A2's 128 by 256", "The 950's and 910's 256 by 256"], rows)


@on_the_page
def npu_schedules() -> str:
    (printed,) = tables_in(kukri("profile bench/schedules.asc"))
    return table(printed.columns, printed.rows, labels=2)


@on_the_page
def npu_quantized() -> str:
    cube = "4096x4096x4096"
    methods = {
        "fp16 `matmul`": ("matmul", ",b_transposed", "fp16"),
        "W8A8": ("quant_matmul", "", "int8"),
        "W8A8, dynamic": ("quant_matmul", ",dynamic", "fp16"),
        "W4A4": ("quant_matmul", ",int4", "uint8"),
        "W8A16": ("quant_matmul", "", "fp16"),
        "W4A16": ("quant_matmul", ",int4", "fp16"),
    }
    times = {
        method: [modelled(operator, shape + switches, dtype)[0] for shape in (cube, "1x11008x4096")]
        for method, (operator, switches, dtype) in methods.items()
    }
    plain = next(iter(times.values()))[0]
    rows = [(method, f"{large:.0f}", f"{plain / large:.2f}", f"{row:.0f}") for method, (large, row) in times.items()]
    return table(["Method", "4096 cubed, modelled µs", "Speed against fp16", "1x11008x4096, modelled µs"], rows)


@on_the_page
def npu_fused() -> str:
    times = {kind: sum(k["time_us"] for k in profile("fused", "", kind)) for kind in ("plain", "gelu", "masked")}
    rows = [(f"`{kind}`", f"{time:.0f}", f"{time / times['plain']:.3f}") for kind, time in times.items()]
    return table(["Kind", TIME, "Over `plain`"], rows)


@on_the_page
def npu_rows() -> str:
    rows = []
    for element in ("float", "half"):
        for columns in (1024, 4096, 32768):
            kernels = profile("rows", f"--timing-only -DELEMENT={element}", columns)
            _, copy, *others, add = (kernel["time_us"] for kernel in kernels)
            # An add moves three arrays, and the others two.
            rows.append((f"`{element}`, {columns}", *(f"{copy / time:.0%}" for time in (*others, add / 1.5))))
    return table(["Type, columns", "scale", "softmax", "LayerNorm", "RMSNorm", "add"], rows)


@on_the_page
def npu_attention_and_convolution() -> str:
    layer, cube = "32x56x56x256x256x3x1", "cube peak"
    rows = []
    for operator, shape, limit in (
        ("attention", "1x6x6x8192x8192x128", cube),
        ("attention", "1x6x6x8192x8192x128,causal", cube),
        ("paged_attention", "32x32x8x1x4096x128", "a copy's speed"),
        ("conv2d", layer, cube),
        ("conv2d", f"{layer},channels_last", cube),
    ):
        time, share = modelled(operator, shape)
        rows.append((f"`{operator}`", f"`{shape}`", f"{time:.0f}", f"{share:.0f}% of {limit}"))
    packed_time, packed_share = cells(profile("convolution")[-1])
    rows.append(("`bench/convolution.asc`", "the same, with a packed filter", packed_time, f"{packed_share} of {cube}"))
    return table(["Operator", "Shape", TIME, "Share"], rows, labels=2)


@on_the_page
def npu_tuner() -> str:
    rows = []
    for dtype in ("float16", "float32", "int8"):
        text = kukri(f"tune --target sim --shapes bench/shapes.csv --dtype {dtype} --seconds 10")
        rows.append((dtype, *re.findall(r"([\d.]+) in geometric mean, and at most (\d+\.\d+)", text)[0]))
    return table(["Type", "Geometric mean", "Worst shape"], rows)
