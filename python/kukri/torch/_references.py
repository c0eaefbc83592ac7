"""Operators in PyTorch's terms, for those whose gradients come from PyTorch's own backward pass."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

from kukri.torch._shapes import Call, paddings
from kukri.torch._sharding import attention_on_shards

ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "relu": F.relu,
    "gelu": F.gelu,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "silu": F.silu,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
}


def activated(x: Any, call: Call) -> Any:
    if call.activation == "leaky_relu":
        return F.leaky_relu(x, call.negative_slope)
    if call.activation == "clamp":
        return x.clamp(call.min, call.max)
    return ACTIVATIONS[call.activation](x) if call.activation in ACTIVATIONS else x


def plus(x: Any, term: Any) -> Any:
    return x if term is None else x + term


def times(x: Any, factor: Any) -> Any:
    return x if factor is None else x * factor


def _set_bits(mask: Any, count: int) -> Any:
    if mask.dtype != torch.uint8:
        return mask
    return (mask[..., None] >> torch.arange(8, device=mask.device) & 1).flatten(-2)[..., :count].bool()


def _convolution(call: Call) -> Any:
    axes = call.w.dim() - 2
    x, w = (t.movedim(-1, -axes - 1) if call.channels_last else t for t in (call.x, call.w))
    padding = paddings(call)
    if any(before != after for before, after in padding):
        x, padding = F.pad(x, [side for sides in reversed(padding) for side in sides]), [(0, 0)] * axes
    convolve = F.conv1d if axes == 1 else F.conv2d
    y = convolve(x, w, None, call.stride, [before for before, _ in padding], call.dilation, call.groups)
    y = times(plus(y.movedim(-axes - 1, -1), call.bias), call.scale)
    return activated(plus(y if call.channels_last else y.movedim(-1, -axes - 1), call.residual), call)


def _attend(q: Any, k: Any, v: Any, mask: Any, lengths: Any, call: Call) -> tuple[Any, Any]:
    """The result, and the log-sum-exp if that is wanted."""
    grouped = bool(min(q.dim(), k.dim()) > 2 and q.shape[-3] != k.shape[-3])
    positions = call.window or call.align_end or lengths is not None or call.alibi_slopes is not None
    explicit = call.softcap or call.return_lse
    if mask is None and not positions and not explicit:
        return F.scaled_dot_product_attention(
            q, k, v, is_causal=call.is_causal, scale=call.scale, enable_gqa=grouped
        ), None

    queries, keys = (torch.arange(t.shape[-2], device=q.device) for t in (q, k))
    ends = len(keys) if lengths is None else lengths.view(*q.shape[:-3], *[1] * min(q.dim(), 3))
    ahead = keys - queries[:, None] - (ends - len(queries) if call.align_end else 0)
    before, after = call.window or (-1, -1)
    after = 0 if call.is_causal else after
    seen = (keys < ends) & ((ahead >= -before) | (before < 0)) & ((ahead <= after) | (after < 0))
    added = q.new_zeros((), dtype=torch.float32)
    if call.alibi_slopes is not None:
        added = -ahead.abs() * call.alibi_slopes.view(-1, *[1] * min(q.dim() - 1, 2))
    if mask is not None:
        seen, added = (seen, added + mask) if mask.is_floating_point() else (seen & _set_bits(mask, len(keys)), added)
    added = torch.where(seen, added, -torch.inf)
    if not explicit:
        return F.scaled_dot_product_attention(q, k, v, added.to(q.dtype), scale=call.scale, enable_gqa=grouped), None

    k, v = (t.repeat_interleave(q.shape[-3] // t.shape[-3], -3) if grouped else t for t in (k, v))
    scores = q.float() @ k.float().mT * (q.shape[-1] ** -0.5 if call.scale is None else call.scale)
    scores = call.softcap * torch.tanh(scores / call.softcap) if call.softcap else scores
    blind = added.isneginf().all(-1, keepdim=True)
    scores = (scores + added).masked_fill(blind, 0)
    return (scores.softmax(-1) @ v.float()).masked_fill(blind, 0), scores.masked_fill(blind, 0).logsumexp(-1)


def _packed_attention(call: Call) -> tuple[Any, Any]:
    def sequences(tensor: Any, starts: Any) -> list[Any]:
        return list(tensor.transpose(0, 1).tensor_split(starts[1:].tolist(), 1))

    parts = sequences(call.q, call.q_starts), sequences(call.k, call.k_starts), sequences(call.v, call.k_starts)
    outs, sums = zip(*(_attend(q, k, v, None, None, call) for q, k, v in zip(*parts, strict=True)), strict=True)
    return torch.cat(outs, 1).transpose(0, 1), torch.cat(sums, 1).T if call.return_lse else None


def rotary(x: Any, cos: Any, sin: Any) -> Any:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def _swiglu(call: Call) -> Any:
    gate, up = plus(call.x @ call.w.T, call.bias).chunk(2, -1)
    return F.silu(gate) * up


def _chain(call: Call) -> Any:
    hidden = activated(plus(call.x @ call.w1.T, call.bias1), call)
    return plus(hidden.to(call.x.dtype) @ call.w2.T, call.bias2)


def _of_x(function: Callable[[Any], Any]) -> Callable[[Call], Any]:
    return lambda call: function(call.x)


REFERENCES: dict[str, Callable[[Call], Any]] = {
    "attention": attention_on_shards(lambda c: _attend(c.q, c.k, c.v, c.attn_mask, c.kv_lengths, c)),
    "packed_attention": _packed_attention,
    "conv1d": _convolution,
    "conv2d": _convolution,
    "addmm": lambda c: torch.addmm(c.d, c.a, c.b, beta=c.beta, alpha=c.alpha),
    "masked_matmul": lambda c: torch.where(_set_bits(c.mask, c.b.shape[1]), c.a @ c.b, 0),
    "linear_swiglu": _swiglu,
    "linear_chain": _chain,
    "add": lambda c: activated(c.a + c.alpha * c.b, c),
    "rotary": lambda c: rotary(c.x, c.cos, c.sin),
    "mul": lambda c: c.a * c.b,
    "pow": lambda c: c.a**c.b,
    "scale": lambda c: c.x * c.factor,
    "leaky_relu": lambda c: F.leaky_relu(c.x, c.negative_slope),
    "gelu": lambda c: F.gelu(c.x, approximate=c.approximate),
    "clamp": lambda c: c.x.clamp(c.min, c.max),
    "sum": lambda c: c.x.sum(c.dim, c.keepdim),
    "max": lambda c: c.x.amax(c.dim, c.keepdim),
    "cast": lambda c: c.x.float(),
    "copy": lambda c: c.x,
    "transpose": lambda c: c.x.mT,
    **{name: _of_x(ACTIVATIONS[name]) for name in ("relu", "silu", "sigmoid", "tanh")},
    **{name: _of_x(getattr(torch, name)) for name in ("exp", "log", "sqrt", "rsqrt", "erf", "sin", "cos")},
}
