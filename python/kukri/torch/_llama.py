"""The attention module that transformers' Llama has, and Mistral, Qwen2, Gemma and others copy.

Its three projections become one product, and its rotary embedding one operator. That matters in decoding, where
Python's own time rivals the kernels'.
"""

import inspect
from typing import Any

import torch

import kukri
from kukri.torch import _kv_cache
from kukri.torch._attention import for_transformers
from kukri.torch._layers import Forward, has_hooks
from kukri.torch._linear import Joined

_PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj"]
_PARAMETERS = ["hidden_states", "position_embeddings", "attention_mask", "past_key_values", "kwargs"]
# All that such a forward mentions. The mask carries a sliding window.
_NAMES = {
    *_PROJECTIONS,
    *("shape", "head_dim", "view", "transpose", "reshape", "contiguous", "apply_rotary_pos_emb", "update", "layer_idx"),
    *("ALL_ATTENTION_FUNCTIONS", "get_interface", "config", "_attn_implementation", "eager_attention_forward"),
    *("training", "attention_dropout", "scaling", "getattr", "sliding_window"),
}


class FusedAttention(Forward):
    def __init__(self, module: Any) -> None:
        super().__init__(module)
        self.config = module.config
        self.children = list(module._modules.values())
        self.qkv = Joined(self.children[:3])
        self.heads = [layer.out_features // module.head_dim for layer in self.children[:3]]

    def _holds(self) -> bool:
        module = self.module
        if torch.compiler.is_compiling() or module.training or list(module._modules.values()) != self.children:
            return False
        return not any(map(has_hooks, self.qkv.layers)) and self.config._attn_implementation == "kukri"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return (
            self._attend(*args, **kwargs) if self._holds() else type(self.module).forward(self.module, *args, **kwargs)
        )

    def _attend(
        self,
        hidden_states: Any,
        position_embeddings: Any,
        attention_mask: Any = None,
        past_key_values: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, None]:
        module, (cos, sin), (queries, keys, values) = self.module, position_embeddings, self.heads
        batch, tokens, _ = hidden_states.shape
        heads = self.qkv(hidden_states).view(batch, tokens, queries + keys + values, module.head_dim).transpose(1, 2)
        qk, v = heads.split_with_sizes((queries + keys, values), 1)
        if len(cos) > 1:
            cos, sin = cos[:, None], sin[:, None]
        if cos.dtype != qk.dtype:
            cos, sin = cos.to(qk.dtype), sin.to(qk.dtype)
        q, k = module.site.run(kukri.rotary, qk, cos, sin).split_with_sizes((queries, keys), 1)
        if past_key_values is not None:
            k, v = _kv_cache.update(past_key_values, k, v, module.layer_idx)
        out, _ = for_transformers(module, q, k, v, attention_mask, scaling=module.scaling, **kwargs)
        return self.children[3](out.flatten(2)), None


def _rotates_halves(function: Any, dim: int) -> bool:
    """Some models turn neighbouring pairs, or only a part of each head."""
    q, k, cos, sin = torch.arange(4 * 3 * dim, dtype=torch.float32).sin().view(4, 1, 3, dim)
    try:
        theirs = torch.cat(function(q[None], k[None], cos, sin), 1)
    except Exception:
        return False
    return bool(torch.allclose(theirs, kukri.rotary(torch.stack([q, k], 1), cos, sin), atol=1e-6))


def fuse_attention(module: Any) -> None:
    if list(module._modules) != _PROJECTIONS or "site" not in vars(module) or "forward" in vars(module):
        return
    forward = type(module).forward
    if list(inspect.signature(forward, follow_wrapped=False).parameters)[1:] != _PARAMETERS:
        return
    whole = getattr(module.config, "partial_rotary_factor", None) in (None, 1)
    whole = whole and (getattr(module.config, "rope_parameters", None) or {}).get("partial_rotary_factor", 1) == 1
    names = set(forward.__code__.co_names)
    if not (
        whole and {"apply_rotary_pos_emb", "scaling"} <= names <= _NAMES and Joined.possible([*module.children()][:3])
    ):
        return
    if module.head_dim % 2 == 0 and _rotates_halves(forward.__globals__["apply_rotary_pos_emb"], module.head_dim):
        module.forward = FusedAttention(module)
        module.forward.qkv.share_memory()
