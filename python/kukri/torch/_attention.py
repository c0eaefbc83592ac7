"""Three ways into a model's attention: transformers' interface, nn.MultiheadAttention, and the function itself."""

import sys
from contextlib import nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

import kukri
from kukri.torch._layers import Forward, Layer, Prepared, Site

_LARGEST_HEAD = 512


def _suits(q: Any, k: Any, v: Any, dropout: float) -> bool:
    plain = not q.is_nested and q.dtype == k.dtype == v.dtype != torch.float64 and q.shape[:-3] == k.shape[:-3]
    return bool(plain and not dropout and 0 < max(q.shape[-1], v.shape[-1]) <= _LARGEST_HEAD)


def _attend(site: Site, q: Any, k: Any, v: Any, mask: Any, causal: bool, scale: float | None) -> Any:
    if (mask is not None and mask.shape[:-3] != q.shape[:-3]) or (mask is not None and mask.shape[-1] != k.shape[-2]):
        mask = mask.expand(*q.shape[:-1], k.shape[-2])
    return site.run(kukri.attention, q, k, v, mask, bool(causal), scale)


def for_transformers(module: Any, q: Any, k: Any, v: Any, mask: Any, **options: Any) -> tuple[Any, None]:
    site = getattr(module, "site", None)
    if (
        not isinstance(site, Site)
        or options.get("position_bias") is not None
        or not _suits(q, k, v, options.get("dropout", 0))
    ):
        return sys.modules["transformers"].AttentionInterface()["sdpa"](module, q, k, v, mask, **options)  # type: ignore[no-any-return]
    causal = options.get("is_causal")
    causal = getattr(module, "is_causal", True) if causal is None else causal
    # A mask has causality in it, and one query that decodes sees every key.
    out = _attend(site, q, k, v, mask, q.shape[2] > 1 and mask is None and causal, options.get("scaling"))
    return out.transpose(1, 2).contiguous(), None


def register_with_transformers() -> None:
    transformers = sys.modules.get("transformers")
    if transformers is not None and hasattr(transformers, "AttentionMaskInterface"):
        transformers.AttentionInterface.register("kukri", for_transformers)
        transformers.AttentionMaskInterface.register("kukri", transformers.AttentionMaskInterface()["sdpa"])


class _Redirect(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return (self._attention if func is F.scaled_dot_product_attention else func)(*args, **(kwargs or {}))

    def _attention(
        self,
        query: Any,
        key: Any,
        value: Any,
        attn_mask: Any = None,
        dropout_p: float = 0,
        is_causal: bool = False,
        **options: Any,
    ) -> Any:
        same_heads = query.shape[:-2] == key.shape[:-2] == value.shape[:-2]
        grouped = options.get("enable_gqa") and key.shape[:-2] == value.shape[:-2]
        if _suits(query, key, value, dropout_p) and (same_heads or grouped):
            return _attend(self.site, query, key, value, attn_mask, is_causal, options.get("scale"))
        return F.scaled_dot_product_attention(query, key, value, attn_mask, dropout_p, is_causal, **options)


class Redirected(Forward):
    """The `forward` of a module that calls scaled_dot_product_attention."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # torch.compile cannot follow every method of a tensor under a mode.
        with nullcontext() if torch.compiler.is_compiling() else _Redirect(self.module.site):
            return type(self.module).forward(self.module, *args, **kwargs)


def _added(mask: Any, like: Any) -> Any:
    """Here True hides a key."""
    return mask if mask.is_floating_point() else like.new_zeros(mask.shape).masked_fill(mask, -torch.inf)


class MultiheadAttention(Layer, nn.MultiheadAttention):  # type: ignore[misc]
    """Calls that want the weights, which never exist in flash attention, are left to PyTorch."""

    @classmethod
    def adopt(cls, module: Any, site: Site) -> Any:
        module.projections = [Prepared() for _ in range(4)]
        return super().adopt(module, site)

    def _project(self, index: int, x: Any) -> Any:
        weight, bias, rows = self.out_proj.weight, self.out_proj.bias, slice(None)
        if index < 3:
            weight, bias = self.in_proj_weight, self.in_proj_bias
            rows = slice(index * self.embed_dim, (index + 1) * self.embed_dim)
        (packed,) = self.projections[index].get(lambda: (weight[rows],), weight)
        return self.site.run(kukri.linear, x, packed, None if bias is None else bias[rows])

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> Any:
        unusual = self.in_proj_weight is None or self.bias_k is not None or self.add_zero_attn or query.is_nested
        unusual = (
            unusual or query.dim() != 3 or query.dtype != self.out_proj.weight.dtype or self.head_dim > _LARGEST_HEAD
        )
        if need_weights or unusual or (self.training and self.dropout) or (is_causal and attn_mask is None):
            options = key_padding_mask, need_weights, attn_mask, average_attn_weights, is_causal
            return super().forward(query, key, value, *options)
        order = (0, 2, 1, 3) if self.batch_first else (1, 2, 0, 3)
        q, k, v = (
            self._project(index, x).unflatten(-1, (self.num_heads, -1)).permute(order)
            for index, x in enumerate((query, key, value))
        )
        mask = None if attn_mask is None else _added(attn_mask, q)
        mask = mask.unflatten(0, (-1, self.num_heads)) if mask is not None and mask.dim() == 3 else mask
        if key_padding_mask is not None:
            mask = _added(key_padding_mask, q)[:, None, None] + (0 if mask is None else mask)
        out = self.site.run(kukri.attention, q, k, v, mask)
        return self._project(3, out.permute((0, 2, 1, 3) if self.batch_first else (2, 0, 1, 3)).flatten(2)), None


register_with_transformers()  # for a model that is unpickled
