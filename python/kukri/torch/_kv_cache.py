"""Appends to transformers' usual KV cache in place. Its own way copies every earlier token for each new one."""

from typing import Any

import torch

_SPARE_TOKENS = 64


class _Room:
    """Memory for a layer's keys and values, and the views of its start that the layer was last given."""

    def __init__(self, keys: Any, values: Any) -> None:
        self.tokens = keys.shape[2]
        self.capacity = self.tokens + max(_SPARE_TOKENS, self.tokens // 8)
        self.all_keys, self.all_values = (t.new_empty(*t.shape[:2], self.capacity, t.shape[3]) for t in (keys, values))
        self.all_keys[:, :, : self.tokens], self.all_values[:, :, : self.tokens] = keys, values
        self.keys, self.values, self.inference = keys, values, torch.is_inference_mode_enabled()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copy of the cache makes its own

    def takes_one_more(self, layer: Any) -> bool:
        """Only the holder of the latest views may append, so no view that anyone has ever changes."""
        latest = layer.keys is self.keys and layer.values is self.values
        return latest and self.tokens < self.capacity and self.inference == torch.is_inference_mode_enabled()

    def append(self, k: Any, v: Any) -> tuple[Any, Any]:
        self.all_keys.narrow(2, self.tokens, 1).copy_(k)
        self.all_values.narrow(2, self.tokens, 1).copy_(v)
        self.tokens += 1
        self.keys, self.values = self.all_keys.narrow(2, 0, self.tokens), self.all_values.narrow(2, 0, self.tokens)
        return self.keys, self.values


def _is(value: object, name: str) -> bool:
    return type(value).__name__ == name and type(value).__module__ == "transformers.cache_utils"


def update(cache: Any, k: Any, v: Any, index: int) -> Any:
    """As `cache.update(k, v, index)`."""
    layers = cache.layers if _is(cache, "DynamicCache") and not cache.offloading else ()
    if k.shape[2] != 1 or index >= len(layers) or not _is(layers[index], "DynamicLayer") or torch.is_grad_enabled():
        return cache.update(k, v, index)
    layer = layers[index]
    room = vars(layer).get("kukri_room")
    if room is not None and room.takes_one_more(layer) and k.shape[0] == room.keys.shape[0]:
        layer.keys, layer.values = room.append(k, v)
        return layer.keys, layer.values
    # Beam search replaces the tensors at each step, and would never use the room.
    replaced = room is not None and layer.keys is not room.keys
    keys, values = cache.update(k, v, index)
    layer.kukri_room = None if replaced else _Room(keys, values)
    return keys, values
