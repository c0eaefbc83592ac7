"""How DTensor may split the operators over a mesh.

A rule lists the ways for one dimension of the mesh. Each names the placement of the result and of some inputs; the
others are replicated. DTensor picks the way that needs the least communication.
"""

from collections.abc import Callable, Iterator
from typing import Any

import torch

from kukri._functions import OPERATORS
from kukri.torch._schemas import Overload
from kukri.torch._shapes import Call, completed

if torch.distributed.is_available():
    from torch.distributed.tensor import DTensor, Partial, Replicate, Shard
    from torch.distributed.tensor._op_schema import RuntimeSchemaInfo
    from torch.distributed.tensor.experimental import register_sharding

Way = dict[str, Any]


def _along(spec: Any, dim: int) -> Any:
    """Sharded in a dimension counted from the end, unless the tensor is absent or broadcasts there."""
    return Shard(spec.ndim + dim) if spec is not None and spec.ndim >= -dim and spec.shape[dim] > 1 else Replicate()


def _matmul(call: Call) -> Iterator[Way]:
    a, b = call.a.ndim, call.b.ndim
    rank = max(a - 2, b - 2, 0) + (a > 1) + (b > 1)
    m, a_k = (a - 1, a - 2) if call.transpose_a else (a - 2, a - 1)
    b_k, n = (b - 1, b - 2) if call.transpose_b else (max(b - 2, 0), b - 1)
    for dim in range(-max(a, b), -2):
        yield {"result": Shard(max(a, b) + dim), "a": _along(call.a, dim), "b": _along(call.b, dim)}
    if a > 1:
        yield {"result": Shard(rank - 1 - (b > 1)), "a": Shard(m)}
    if b > 1:
        yield {"result": Shard(rank - 1), "b": Shard(n), "bias": Shard(call.bias.ndim - 1 if call.bias else 0)}
    if call.a.tensor_meta.dtype.is_floating_point or not call.bias:
        yield {"result": Partial(), "a": Shard(a_k), "b": Shard(b_k), "bias": Partial()}


def _linear(call: Call) -> Iterator[Way]:
    last = Shard(call.x.ndim - 1)
    for dim in range(call.x.ndim - 1):
        yield dict.fromkeys(("result", "x", "residual", "row_scale"), Shard(dim))
    yield {"result": last, "residual": last} | dict.fromkeys(("w", "bias", "column_scale"), Shard(0))
    if call.activation in (None, "none"):
        yield {"x": last, "w": Shard(1)} | dict.fromkeys(("result", "bias", "residual"), Partial())


def _attention(call: Call) -> Iterator[Way]:
    rank, ranks = call.q.ndim, call.q.device_mesh.size()
    if rank == 4:
        others = {name: _along(getattr(call, name), -4) for name in ("k", "v", "attn_mask")}
        yield dict.fromkeys(("result", "q", "kv_lengths"), Shard(0)) | others
    # Each rank must get whole groups of heads.
    if rank > 2 and call.k.ndim > 2 and (call.k.shape[-3] in (1, call.q.shape[-3]) or call.k.shape[-3] % ranks == 0):
        others = {name: _along(getattr(call, name), -3) for name in ("k", "v", "attn_mask")}
        if call.q.shape[-3] >= ranks:
            yield {"result": Shard(rank - 3), "q": Shard(rank - 3), "alibi_slopes": Shard(0)} | others


def _norm(call: Call) -> Iterator[Way]:
    for dim in range(call.x.ndim - (len(call.normalized_shape or ()) or (call.weight.ndim if call.weight else 1))):
        yield dict.fromkeys(("result", "x", "residual"), Shard(dim))


def _softmax(call: Call) -> Iterator[Way]:
    for dim in range(call.x.ndim):
        if dim != call.dim % call.x.ndim:
            yield dict.fromkeys(("result", "x"), Shard(dim))


_RULES: dict[str, Callable[[Call], Iterator[Way]]] = {
    "matmul": _matmul,
    "bmm": _matmul,
    "linear": _linear,
    "attention": _attention,
    "layer_norm": _norm,
    "rms_norm": _norm,
    "softmax": _softmax,
    "log_softmax": _softmax,
}


def attention_on_shards(reference: Callable[[Call], Any]) -> Callable[[Call], Any]:
    """The reference of attention on each rank's own part, as PyTorch's kernels for the CPU have no rules."""

    def run(call: Call) -> Any:
        if not torch.distributed.is_available() or not isinstance(call.q, DTensor):
            return reference(call)
        mesh, known = call.q.device_mesh, {way["q"]: way for way in _attention(call)}
        ways = [known.get(placement, {}) for placement in call.q.placements]
        local = {}
        for key, tensor in vars(call).items():
            if isinstance(tensor, DTensor):
                places = [way.get(key, Replicate()) for way in ways]
                sums = [
                    Partial() if way and place.is_replicate() else place
                    for way, place in zip(ways, places, strict=True)
                ]
                local[key] = tensor.redistribute(mesh, places).to_local(grad_placements=sums)
        whole = torch.empty(*call.q.shape[:-1], call.v.shape[-1], device="meta")
        places = [way.get("result", Replicate()) for way in ways]
        out = reference(Call(**vars(call) | local))[0].contiguous()
        return DTensor.from_local(out, mesh, places, shape=whole.shape, stride=whole.stride())

    return run


def register(overload: Overload) -> None:
    if overload.op not in _RULES or not torch.distributed.is_available():
        return
    op, target = OPERATORS[overload.op], getattr(torch.ops.kukri, overload.op).default

    def ways(*args: Any, **kwargs: Any) -> list[tuple[list[Any], list[Any]]]:
        call = completed(op, overload.by_name(args, kwargs))
        tensors = [name for name in overload.positional if name in op.inputs and getattr(call, name) is not None]
        return [
            ([way.get("result", Replicate())], [way.get(name, Replicate()) for name in tensors])
            for way in ({}, *_RULES[op.name](call))
        ]

    register_sharding(target)(ways)
    # DTensor caches its choice, and by default only integers are part of the key.
    keywords = [argument.name for argument in target._schema.arguments if argument.kwarg_only]
    DTensor._op_dispatcher.sharding_propagator.op_to_schema_info[target] = RuntimeSchemaInfo(0, keywords)
