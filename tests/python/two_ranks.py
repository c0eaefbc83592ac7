"""One of two ranks that run sharded operators. Usage: two_ranks.py RANK FILE"""

import copy
import sys

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Partial, Replicate, Shard, distribute_tensor
from torch.distributed.tensor.debug import CommDebugMode
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

import kukri.torch

dist.init_process_group("gloo", f"file://{sys.argv[2]}", rank=int(sys.argv[1]), world_size=2)
mesh = init_device_mesh("cpu", (2,))
torch.manual_seed(0)


def check(op, reference, inputs, placement, **options):
    """Each input is a shape, and the dimension to shard or None. With a `placement`, no rank may communicate."""
    whole = [torch.randn(shape, requires_grad=True) for shape, _ in inputs.values()]
    places = [[Replicate() if dim is None else Shard(dim)] for _, dim in inputs.values()]
    parts = [distribute_tensor(t.detach(), mesh, p).requires_grad_() for t, p in zip(whole, places, strict=True)]
    with CommDebugMode() as traffic:
        result = op(**dict(zip(inputs, parts, strict=True)), **options)
    if placement is not None:
        assert (result.placements, traffic.get_total_counts()) == ((placement,), 0), (op, inputs, result.placements)
    gathered, wanted = result.full_tensor(), reference(*whole)
    torch.testing.assert_close(gathered, wanted, rtol=1e-5, atol=1e-5)
    grads = torch.autograd.grad(gathered.square().sum(), parts)
    exact = torch.autograd.grad(wanted.square().sum(), whole)
    torch.testing.assert_close([grad.full_tensor() for grad in grads], exact, rtol=1e-4, atol=1e-3)


for a, b, placement in [(0, None, Shard(0)), (1, None, Shard(1)), (None, 1, Shard(2)), (2, 0, Partial()), (1, 1, None)]:
    check(kukri.matmul, torch.matmul, {"a": ((2, 5, 6), a), "b": ((6, 7), b)}, placement)
check(kukri.matmul, lambda a, b: a @ b.mT, {"a": ((4, 5, 6), 0), "b": ((4, 7, 6), 0)}, Shard(0), transpose_b=True)
check(kukri.matmul, lambda a, b, c: a @ b + c, {"a": ((5, 6), 1), "b": ((6, 7), 0), "bias": ((7,), None)}, Partial())

by_columns = {"x": ((3, 8), None), "w": ((7, 8), 0), "bias": ((7,), 0)}
by_rows = {"x": ((3, 8), 1), "w": ((7, 8), 1), "bias": ((7,), None)}
check(kukri.linear, lambda *t: F.gelu(F.linear(*t)), by_columns, Shard(1), activation="gelu")
check(kukri.linear, F.linear, by_rows, Partial())
check(kukri.linear, lambda *t: F.gelu(F.linear(*t)), by_rows, None, activation="gelu")  # not of partial sums


def sdpa(*tensors):
    return F.scaled_dot_product_attention(*tensors, is_causal=True, enable_gqa=True)


for heads, kv_heads, dim, placement in [(4, 4, 0, Shard(0)), (4, 2, 1, Shard(1)), (6, 3, 1, None), (4, 4, 2, None)]:
    tensors = {name: ((2, heads if name == "q" else kv_heads, 6, 8), dim) for name in "qkv"}
    check(kukri.attention, sdpa, tensors, placement, is_causal=True)

for dim, placement in [(0, Shard(0)), (1, Shard(1)), (2, None)]:
    tensors = {"x": ((3, 4, 6), dim), "weight": ((6,), None)}
    check(kukri.layer_norm, lambda x, w: F.layer_norm(x, (6,), w), tensors, placement)
    check(kukri.rms_norm, lambda x, w: F.rms_norm(x, (6,), w), tensors, placement)
    check(kukri.softmax, lambda x: x.softmax(-1), {"x": tensors["x"]}, placement)

stock, x = nn.Sequential(nn.Linear(8, 12), nn.GELU(), nn.Linear(12, 8)).eval(), torch.randn(5, 8)
for target in ("cpu", "sim"):
    model = kukri.torch.optimize(copy.deepcopy(stock), target=target)
    parallelize_module(model, mesh, {"0": ColwiseParallel(), "2": RowwiseParallel()})
    with torch.no_grad():
        torch.testing.assert_close(model(x) + 0, stock(x))
assert list(kukri.torch.layer_times(model)) == ["0", "2"]

dist.barrier()
dist.destroy_process_group()
print("ok")
