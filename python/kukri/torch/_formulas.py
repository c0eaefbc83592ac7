"""The gradients that are written out. Their products run on the call's own target.

Each takes the call, the names of the inputs that need a gradient, and the gradient of each result. Autograd sums one
that is broadcast, and rounds it to its input's type.
"""

from collections.abc import Callable, Collection
from typing import Any

import torch

from kukri.torch._references import activated, plus, times
from kukri.torch._shapes import Call

Gradients = dict[str, Any]
ops = torch.ops.kukri


def through(function: Callable[[Call], Any], call: Call, wanted: Collection[str], *grads: Any) -> Gradients:
    """By PyTorch's backward pass of `function`, which runs again for it."""
    twice = torch.is_grad_enabled()
    with torch.enable_grad():
        # Views tell apart the uses of a tensor that is passed twice.
        inputs = {name: getattr(call, name) for name in wanted}
        inputs = {name: t.view_as(t) if t.requires_grad else t.detach().requires_grad_() for name, t in inputs.items()}
        results = function(Call(**vars(call) | inputs))
        results = results if isinstance(results, tuple | list) else [results]
        pairs = [(y, g.to(y.dtype)) for y, g in zip(results, grads, strict=False) if g is not None and y.requires_grad]
    if not pairs:
        return {}
    outputs, weights = zip(*pairs, strict=True)
    found = torch.autograd.grad(outputs, list(inputs.values()), weights, create_graph=twice, allow_unused=True)
    return dict(zip(inputs, found, strict=True))


def _where(call: Call) -> dict[str, Any]:
    return {"target": call.target, "chip": call.chip}


def _rows(tensor: Any) -> Any:
    return tensor.flatten(0, -2) if tensor.dim() > 1 else tensor[None]


def _matmul(call: Call, wanted: Collection[str], grad: Any) -> Gradients:
    a, b = call.a.mT if call.transpose_a else call.a, call.b.mT if call.transpose_b else call.b
    g = grad[..., None] if b.dim() == 1 else grad
    g = g[..., None, :] if a.dim() == 1 else g
    result = {"bias": g.sum_to_size(g.shape[-1]).view_as(call.bias)} if "bias" in wanted else {}
    g = g.to(a.dtype)
    if "a" in wanted:
        da = ops.matmul(g, b.mT if b.dim() > 1 else b[None], **_where(call))
        result["a"] = da.mT if call.transpose_a else da
    if "b" in wanted:
        # Against one matrix, the batch is part of the sum.
        left, right = (_rows(a), _rows(g)) if b.dim() <= 2 else (a if a.dim() > 1 else a[None], g)
        db = ops.matmul(left.mT, right, **_where(call))
        result["b"] = db[:, 0] if b.dim() == 1 else db.mT if call.transpose_b else db
    return result


def _linear_epilogue(call: Call) -> tuple[Any, Any]:
    scaled = times(times(call.sums, None if call.row_scale is None else call.row_scale[..., None]), call.column_scale)
    before = plus(scaled, call.bias)
    return activated(before, call), before


def _linear(call: Call, wanted: Collection[str], grad: Any, grad_before: Any = None) -> Gradients:
    if call.activation in (None, "none") and call.row_scale is None and call.column_scale is None:
        result = dict.fromkeys(("sums", "bias"), plus(grad, grad_before))
    else:
        call.sums = ops.linear(call.x, call.w, out_dtype="float32", **_where(call))
        terms = [name for name in ("bias", "row_scale", "column_scale") if name in wanted]
        result = through(_linear_epilogue, call, ["sums", *terms], grad, grad_before)
    g = result["sums"].to(call.x.dtype)
    if "x" in wanted:
        result["x"] = ops.matmul(g, call.w, **_where(call))
    if "w" in wanted:
        result["w"] = ops.matmul(_rows(g).mT, _rows(call.x), **_where(call))
    return result | {"residual": grad}


def _grouped_matmul(call: Call, wanted: Collection[str], grad: Any) -> Gradients:
    def product(left: Any, right: Any) -> Any:
        # Groups of M take a row-major left side, and groups of K a row-major right side.
        left, right = (left.contiguous(), right) if right.dim() == 3 else (left, right.contiguous())
        return ops.grouped_matmul(left, right, call.group_sizes, cumulative=call.cumulative, **_where(call))

    a, b = call.a.mT if call.transpose_a else call.a, call.b.mT if call.transpose_b else call.b
    g, by_k, result = grad.to(a.dtype), b.dim() == 2, {}
    if "a" in wanted:
        da = product(b, g.mT).mT if by_k else product(g, b.mT)
        result["a"] = da.mT if call.transpose_a else da
    if "b" in wanted:
        db = product(a.mT, g)
        result["b"] = db.mT if call.transpose_b else db
    if "bias" in wanted:
        result["bias"] = grad.sum(1) if by_k else product(grad.new_ones(1, grad.shape[0]), grad)[:, 0]
    return result


def _softmax(call: Call, _: Collection[str], grad: Any) -> Gradients:
    y = call.result.float()
    return {"x": y * (grad - (grad * y).sum(call.dim, keepdim=True))}


def _log_softmax(call: Call, _: Collection[str], grad: Any) -> Gradients:
    return {"x": grad - call.result.float().exp() * grad.float().sum(call.dim, keepdim=True)}


def _norm(call: Call, wanted: Collection[str], grad: Any, grad_sum: Any = None) -> Gradients:
    count = len(call.normalized_shape or ()) or (1 if call.weight is None else call.weight.dim())
    dims, centres = tuple(range(-count, 0)), hasattr(call, "bias")

    def centred(values: Any) -> Any:
        return values - values.mean(dims, keepdim=True) if centres else values

    values = centred(plus(call.x.float(), call.residual))
    inverse = (values.square().mean(dims, keepdim=True) + call.eps).rsqrt()
    unit, g = values * inverse, times(grad.float(), call.weight)
    dx = plus(inverse * (centred(g) - unit * (g * unit).mean(dims, keepdim=True)), grad_sum)
    return {"x": dx, "residual": dx, "weight": grad * unit if "weight" in wanted else None, "bias": grad.float()}


def _mse_loss(call: Call, _: Collection[str], grad: Any) -> Gradients:
    da = (call.a.float() - call.b) * grad * 2
    da = da / call.a.numel() if call.reduction == "mean" else da
    return {"a": da, "b": -da}


def _cross_entropy(call: Call, wanted: Collection[str], grad: Any) -> Gradients:
    if "weight" in wanted:
        raise NotImplementedError("kukri.cross_entropy has no gradient for its weight")
    dim = min(call.x.dim() - 1, 1)
    x, counted = call.x.float().movedim(dim, -1), (call.labels != call.ignore_index)[..., None]
    chosen = call.labels[..., None] == torch.arange(x.shape[-1], device=x.device)
    # The loss is the sum of -share * log_softmax(x).
    share = times(chosen * (1 - call.label_smoothing) + call.label_smoothing / x.shape[-1], call.weight)
    dx = (ops.softmax(x, -1, **_where(call)) * share.sum(-1, keepdim=True) - share) * grad[..., None]
    dx = dx / times(chosen & counted, call.weight).sum() if call.reduction == "mean" else dx
    return {"x": torch.where(counted, dx, 0).movedim(-1, dim)}


FORMULAS: dict[str, Callable[..., Gradients]] = {
    "matmul": _matmul,
    "bmm": _matmul,
    "linear": _linear,
    "grouped_matmul": _grouped_matmul,
    "softmax": _softmax,
    "log_softmax": _log_softmax,
    "layer_norm": _norm,
    "rms_norm": _norm,
    "mse_loss": _mse_loss,
    "cross_entropy": _cross_entropy,
}
# These read `call.result`. Keeping it for the others would forbid changing it in place.
NEED_RESULT = ("softmax", "log_softmax")
