"""float16 products on the CPU against PyTorch's, with the same threads. Prints Markdown."""

import csv
from functools import partial
from pathlib import Path

import torch
from operators import race

import kukri

# Without float16 arithmetic, PyTorch takes minutes over a larger product.
MOST_OPERATIONS = 1.5e9


def main() -> None:
    torch.set_num_threads(kukri.get_num_threads())
    print(f"{kukri.get_num_threads()} threads, PyTorch {torch.__version__}")
    print("\n| Shape | Kukri, GFLOP/s | PyTorch, GFLOP/s | ratio |\n|---|--:|--:|--:|")
    for shape in csv.DictReader(Path(__file__).with_name("shapes.csv").read_text().splitlines()):
        m, n, k = (int(shape[size]) for size in "mnk")
        operations = 2 * m * n * k
        if operations > MOST_OPERATIONS:
            continue
        a = (torch.randn(m, k) / k**0.5).half()
        b = torch.randn(n, k).half().T if shape["b_transposed"] == "1" else torch.randn(k, n).half()
        torch.testing.assert_close(kukri.matmul(a, b).double(), a.double() @ b.double(), rtol=2e-3, atol=2e-3)
        mine, peer = race(partial(kukri.matmul, a, b), partial(torch.matmul, a, b), 0.5)
        rates = " | ".join(f"{operations / time / 1e9:.1f}" for time in (mine, peer))
        print(f"| {shape['name']} | {rates} | {peer / mine:.1f} |", flush=True)


if __name__ == "__main__":
    main()
