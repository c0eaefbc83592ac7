"""Attention on the CPU against PyTorch's scaled_dot_product_attention, with the same threads. Prints Markdown."""

import argparse
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import product

import torch
import torch.nn.functional as F
from operators import race

import kukri

# batch, heads, KV heads, queries, keys, head size, causal
Case = tuple[int, int, int, int, int, int, bool]


def prefill() -> Iterator[Case]:
    for tokens, dim, causal in product((512, 1024, 2048, 4096), (64, 128), (False, True)):
        yield 1, 8, 8, tokens, tokens, dim, causal


def decode() -> Iterator[Case]:
    for (batch, heads, kv_heads), keys, dim in product(((1, 32, 32), (8, 32, 8)), (512, 4096), (64, 128)):
        yield batch, heads, kv_heads, 1, keys, dim, False


def compare(case: Case, dtype: torch.dtype, seconds: float) -> float:
    batch, heads, kv_heads, queries, keys, dim, causal = case
    q = torch.randn(batch, heads, queries, dim).to(dtype)
    k, v = torch.randn(2, batch, kv_heads, keys, dim).to(dtype)
    sdpa = partial(F.scaled_dot_product_attention, is_causal=causal, enable_gqa=heads != kv_heads)
    ours, theirs = partial(kukri.attention, q, k, v, is_causal=causal), partial(sdpa, q, k, v)
    exact = sdpa(q.double(), k.double(), v.double())
    error = float((ours() - exact).norm() / (theirs() - exact).norm())
    mine, peer = race(ours, theirs, seconds)
    name = "x".join(map(str, case[:-1])) + (", causal" if causal else "")
    print(f"| {name} | {1e3 * mine:.2f} | {1e3 * peer:.2f} | {peer / mine:.2f} | {error:.2f} |", flush=True)
    return peer / mine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dtype", default="float32,bfloat16")
    parser.add_argument("--seconds", type=float, default=0.5)
    options = parser.parse_args()
    torch.set_num_threads(kukri.get_num_threads())
    print(f"{kukri.get_num_threads()} threads, PyTorch {torch.__version__}")
    for name in options.dtype.split(","):
        print(f"\n### {name}\n\n| shape | Kukri (ms) | PyTorch (ms) | ratio | error against fp64, over PyTorch's |")
        print("|---|--:|--:|--:|--:|")
        first, second = (
            [compare(case, getattr(torch, name), options.seconds) for case in cases()] for cases in (prefill, decode)
        )
        for label, ratios in (("Prefill", first), ("Decode", second), ("All", first + second)):
            print(f"\n{label}: geometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
