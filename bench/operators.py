"""The catalogue on the CPU against eager PyTorch, in one process with the same threads. Prints Markdown.

Both allocate their results, as they do for a user.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

import kukri

Call = Callable[[], Any]
Case = tuple[str, Call, Call]


def to_nz(x: torch.Tensor) -> torch.Tensor:
    return x.view(x.shape[0] // 16, 16, -1, 32 // x.element_size()).permute(2, 0, 1, 3).contiguous()


def to_nc1hwc0(x: torch.Tensor) -> torch.Tensor:
    return x.unflatten(1, (-1, 32 // x.element_size())).permute(0, 1, 3, 4, 2).contiguous()


def vector_cases(dtype: torch.dtype, rows: int, cols: int) -> Iterator[Case]:
    x, y = torch.randn(2, rows, cols).to(dtype)
    positive, row = x.abs(), y[0]
    labels = torch.randint(cols, (rows,))
    same: list[tuple[str, Callable[..., Any], tuple[Any, ...]]] = [
        ("add", torch.add, (x, y)),
        ("mul", torch.mul, (x, row)),
        ("pow", torch.pow, (positive, y)),
        ("scale", torch.mul, (x, 3.0)),
        ("clamp", torch.clamp, (x, -1.0, 1.0)),
        *((name, getattr(F, name), (x,)) for name in ("relu", "leaky_relu", "gelu", "silu")),
        *((name, getattr(torch, name), (x,)) for name in ("sigmoid", "tanh", "exp", "erf", "sin", "cos")),
        *((name, getattr(torch, name), (positive,)) for name in ("log", "sqrt", "rsqrt")),
        *((name, getattr(torch, name), (x, -1)) for name in ("softmax", "log_softmax", "sum")),
        ("max", torch.amax, (x, -1)),
        ("layer_norm", F.layer_norm, (x, (cols,), row, row)),
        ("rms_norm", F.rms_norm, (x, (cols,), row, 1e-6)),
        ("mse_loss", F.mse_loss, (x, y)),
        ("cast", torch.Tensor.to, (x, torch.float16 if dtype == torch.float32 else torch.float32)),
        ("transpose", lambda m: m.T.contiguous(), (x,)),
        ("nd_to_nz", to_nz, (x,)),
        ("nchw_to_nc1hwc0", to_nc1hwc0, (x.view(-1, 64, 16, cols // 16),)),
    ]
    for name, theirs, args in same:
        yield name, partial(getattr(kukri, name), *args), partial(theirs, *args)
    # PyTorch's mean overflows in float16.
    yield (
        "cross_entropy",
        partial(kukri.cross_entropy, x, labels, reduction="none"),
        partial(F.cross_entropy, x, labels, reduction="none"),
    )


def unfused(x: torch.Tensor, w: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return F.gelu(F.linear(x, w, bias))


def product_cases(dtype: torch.dtype) -> Iterator[Case]:
    for name, n, k in (("bert_qkv", 2304, 768), ("bert_up", 3072, 768), ("bert_down", 768, 3072)):
        x, w, bias = ((torch.randn(shape) / k**0.25).to(dtype) for shape in ((384, k), (n, k), (n,)))
        yield f"linear + bias + gelu, {name}", partial(kukri.linear, x, w, bias, "gelu"), partial(unfused, x, w, bias)


def race(first: Call, second: Call, seconds: float) -> tuple[float, float]:
    """Median times over rounds in which the two take turns."""
    samples: tuple[list[float], list[float]] = ([], [])
    while len(samples[0]) < 5 or sum(map(sum, samples)) < seconds:
        for call, times in zip((first, second), samples, strict=True):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
    return statistics.median(samples[0]), statistics.median(samples[1])


def compare_masked(dtype: torch.dtype, seconds: float) -> None:
    a, b = torch.randn(2, 4096, 4096).to(dtype)
    blocks = np.random.default_rng(1).permutation(256).reshape(16, 16) < 64
    mask = np.packbits(blocks.repeat(256, 0).repeat(256, 1), axis=-1, bitorder="little")
    masked, dense = race(partial(kukri.masked_matmul, a, b, mask), partial(kukri.matmul, a, b), seconds)
    print(f"\nmasked_matmul at 4096 cubed with 75% of its blocks empty: {dense / masked:.2f}x our dense product")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", default="float32,bfloat16,float16")
    parser.add_argument("--rows", type=int, default=16384, help="a multiple of 64")
    parser.add_argument("--cols", type=int, default=2048, help="a multiple of 16")
    parser.add_argument("--only", default="", help="only cases with this in their name")
    parser.add_argument("--no-masked", action="store_true", help="leave out masked_matmul")
    parser.add_argument("--seconds", type=float, default=0.5)
    options = parser.parse_args()
    torch.set_num_threads(kukri.get_num_threads())
    print(f"{kukri.get_num_threads()} threads, PyTorch {torch.__version__}")
    for name in options.dtype.split(","):
        dtype = getattr(torch, name)
        print(f"\n### {name}, {options.rows}x{options.cols}")
        print("\n| operator | Kukri (ms) | PyTorch (ms) | ratio |\n|---|--:|--:|--:|")
        for label, ours, theirs in (*vector_cases(dtype, options.rows, options.cols), *product_cases(dtype)):
            if options.only not in label:
                continue
            torch.testing.assert_close(ours(), theirs(), rtol=0.05, atol=0.05)
            mine, peer = race(ours, theirs, options.seconds)
            print(f"| {label} | {1e3 * mine:.2f} | {1e3 * peer:.2f} | {peer / mine:.2f} |", flush=True)
        if options.only in "masked_matmul" and not options.no_masked:
            compare_masked(dtype, options.seconds)


if __name__ == "__main__":
    main()
