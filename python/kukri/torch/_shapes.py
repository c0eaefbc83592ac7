"""The results of a call that has no data.

The registry infers them from sizes that are numbers. For symbolic sizes, a rule here says how the first result's follow
from the inputs', and the registry checks their example values. Without one, each size gets its own graph.
"""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch

from kukri._arrays import dtype_name
from kukri._functions import Operator

Call = SimpleNamespace
Shape = Sequence[Any]


def completed(op: Operator, named: dict[str, Any]) -> Call:
    """Each argument as an attribute, with the defaults of those that are missing or None."""
    return Call(**op.defaults | {key: value for key, value in named.items() if value is not None})


def _operand(tensor: Any, transposed: bool) -> Shape:
    return list((tensor.mT if transposed else tensor).shape)


def _matmul(call: Call) -> Shape:
    a, b = _operand(call.a, call.transpose_a), _operand(call.b, call.transpose_b)
    return [*torch.broadcast_shapes(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:]]


def _grouped_matmul(call: Call) -> Shape:
    a, b = _operand(call.a, call.transpose_a), _operand(call.b, call.transpose_b)
    return [*(call.group_sizes.shape if len(b) == 2 else ()), a[0], b[-1]]


def _reduction(call: Call) -> Shape:
    shape = list(call.x.shape)
    if shape:
        dim = call.dim % len(shape)
        shape[dim : dim + 1] = [1] * call.keepdim
    return shape


def paddings(call: Call) -> list[tuple[int, int]]:
    """Before and after, for each axis of a convolution."""
    taps = call.w.shape[1:-1] if call.channels_last else call.w.shape[2:]
    if isinstance(call.padding, str):
        spans = [(call.dilation * 2)[axis] * (count - 1) for axis, count in enumerate(taps)]
        return [(span // 2, span - span // 2) if call.padding == "same" else (0, 0) for span in spans]
    if len(call.padding) == 2 * len(taps):
        return list(zip(call.padding[::2], call.padding[1::2], strict=True))
    return [(each, each) for each in (call.padding * 2)[: len(taps)]]


def _convolution(call: Call) -> Shape:
    shape, last = list(call.x.shape), call.channels_last
    axes = call.w.dim() - 2
    for axis, padding in enumerate(paddings(call)):
        dim = axis - axes - last
        reach = (call.dilation * 2)[axis] * (call.w.shape[dim] - 1) + 1
        shape[dim] = (shape[dim] + sum(padding) - reach) // (call.stride * 2)[axis] + 1
    shape[-1 if last else -axes - 1] = call.w.shape[0]
    return shape


_LIKE_X = (
    "scale cast relu leaky_relu gelu silu sigmoid tanh clamp exp log sqrt rsqrt erf sin cos copy "
    "softmax log_softmax layer_norm rms_norm quantize_rows quantize_fp8 rotary"
)
_FAMILIES: dict[str, Callable[[Call], Shape]] = {
    _LIKE_X: lambda c: c.x.shape,
    "add mul pow": lambda c: torch.broadcast_shapes(c.a.shape, c.b.shape),
    "matmul bmm": _matmul,
    "grouped_matmul": _grouped_matmul,
    "addmm masked_matmul": lambda c: [*c.a.shape[:-1], c.b.shape[1]],
    "linear quant_matmul grouped_quant_matmul fp8_matmul mx_matmul": lambda c: [*c.x.shape[:-1], c.w.shape[-2]],
    "linear_swiglu": lambda c: [*c.x.shape[:-1], c.w.shape[0] // 2],
    "linear_chain": lambda c: [*c.x.shape[:-1], c.w2.shape[0]],
    "attention packed_attention": lambda c: [*c.q.shape[:-1], c.v.shape[-1]],
    "paged_attention": lambda c: [*c.q.shape[:-1], c.v_cache.shape[-1]],
    "mla_attention": lambda c: [*c.q.shape[:-1], c.value_dim],
    "conv1d conv2d": _convolution,
    "sum max": _reduction,
    "cross_entropy": lambda c: c.labels.shape if c.reduction == "none" else (),
    "mse_loss": lambda c: c.a.shape if c.reduction == "none" else (),
    "transpose": lambda c: c.x.mT.shape,
}
_RULES = {name: rule for names, rule in _FAMILIES.items() for name in names.split()}


def _example(size: Any) -> int:
    hint = size.node.hint if isinstance(size, torch.SymInt) else None
    return int(size if hint is None else hint)


def infer(op: Operator, named: dict[str, Any], number: Callable[[Any], int] = _example) -> list[tuple[str, list[int]]]:
    tensors = {key: named[key] for key in op.inputs if named.get(key) is not None}
    return op.core.infer(named | {key: (dtype_name(t.dtype), list(map(number, t.shape))) for key, t in tensors.items()})


def empty_results(op: Operator, named: dict[str, Any]) -> list[Any]:
    tensors = [value for value in named.values() if isinstance(value, torch.Tensor)]
    if len({tensor.device for tensor in tensors}) > 1:
        raise ValueError(f"{op.name}: its tensors are on different devices")
    rule = _RULES.get(op.name)
    results: list[tuple[str, Shape]] = list(infer(op, named, _example if rule else int))
    if rule and any(isinstance(size, torch.SymInt) for tensor in tensors for size in tensor.shape):
        first = rule(completed(op, named))
        # A later result is like the first, or has one value for each of its rows.
        each_row = [*first[:-1], 1] if op.name.startswith("quantize") else first
        results = [(dtype, (each_row if i else first)[: len(shape)]) for i, (dtype, shape) in enumerate(results)]
    return [tensors[0].new_empty(shape, dtype=getattr(torch, dtype)) for dtype, shape in results]
