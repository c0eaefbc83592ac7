"""Linear layers: plain, quantised, and several of one input as a single product."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

import kukri
from kukri.torch._layers import Layer, Prepared, Site, autocast


class Linear(Layer, nn.Linear):  # type: ignore[misc]
    method = None
    transposed = False  # the weight is (in, out), as in GPT-2

    def tensors(self) -> tuple[Any, ...]:
        """Each has a row for each output, or is None."""
        return self.weight.T if self.transposed else self.weight, self.bias

    def multiply(self, site: Site, x: Any, tensors: Sequence[Any], activation: str | None, residual: Any) -> Any:
        weight, bias = tensors
        return site.run(kukri.linear, autocast(x, weight), weight, bias, activation, residual=residual)

    def forward(self, input: Any, activation: str | None = None, residual: Any = None) -> Any:
        (weight,) = self.prepared.get(lambda: self.tensors()[:1], self.weight)
        return self.multiply(self.site, input, (weight, self.bias), activation, residual)


class QuantizedLinear(Layer, nn.Module):  # type: ignore[misc]
    """Its buffers are `values`, `scale` and `zero_point`, as `kukri.quantize_weights` gives them."""

    transposed = False

    @classmethod
    def quantize(cls, linear: Any, method: str, group_size: int) -> None:
        weight = linear.tensors()[0].detach()
        options: dict[str, Any] = {}
        if method == "w4a16":
            sizes = [size for size in range(group_size, 0, -32) if weight.shape[1] % size == 0]
            options = {"bits": 4, "group_size": sizes[0] if sizes else 0, "zero_point": True}
        tensors = kukri.quantize_weights(weight.contiguous(), **options)
        del linear.weight
        cls.adopt(linear, linear.site)
        linear.method, linear.transposed = method, False
        for name, tensor in zip(("values", "scale", "zero_point"), (*tensors, None), strict=False):
            linear.register_buffer(name, tensor)

    @property
    def weight(self) -> Any:
        """Widened again, for code that reads it."""
        values = self.values
        if values.dtype == torch.uint8:
            values = (torch.stack([values & 15, values >> 4], -1).flatten(1)[:, : self.in_features].char() ^ 8) - 8
        groups = values.unflatten(1, (self.scale.shape[1], -1)).to(self.scale.dtype)
        groups = groups if self.zero_point is None else groups - self.zero_point[..., None]
        return (groups * self.scale[..., None]).flatten(1)

    def tensors(self) -> tuple[Any, ...]:
        return *self._buffers.values(), self._parameters["bias"]

    def multiply(self, site: Site, x: Any, tensors: Sequence[Any], activation: str | None, residual: Any) -> Any:
        values, scale, zero_point, bias = tensors
        inputs = autocast(x, scale), values, scale, None, zero_point, bias
        y = site.run(kukri.quant_matmul, *inputs, activation=activation, quantize_x=self.method == "w8a8")
        return y if residual is None else y + residual

    def forward(self, input: Any, activation: str | None = None, residual: Any = None) -> Any:
        values, *rest = self.tensors()
        if self.method == "w8a8":
            (values,) = self.prepared.get(lambda: self.tensors()[:1], values)
        return self.multiply(self.site, input, (values, *rest), activation, residual)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, {self.method}"


def _stacked(parts: Sequence[Any]) -> Any:
    """With no copy, if they already follow one another in memory."""
    first, end = parts[0], parts[0].storage_offset()
    for part in parts:
        shares = part.untyped_storage().data_ptr() == first.untyped_storage().data_ptr()
        if not (shares and part.is_contiguous() and part.storage_offset() == end):
            return torch.cat(parts)
        end += part.numel()
    return first.as_strided((sum(map(len, parts)), *first.shape[1:]), first.stride())


class Joined:
    """Layers that take one input. Their results lie side by side, and their time counts as the first one's."""

    def __init__(self, layers: Sequence[Any]) -> None:
        self.layers, self.prepared = layers, Prepared()

    @staticmethod
    def possible(layers: Sequence[Any]) -> bool:
        if not all(isinstance(layer, Linear | QuantizedLinear) and not layer.transposed for layer in layers):
            return False
        kinds = [[t is not None and (type(t), t.dtype, t.shape[1:]) for t in layer.tensors()] for layer in layers]
        plain = all(kind[0] in (torch.Tensor, nn.Parameter) for kind in kinds[0] if kind)
        alike = len({(layer.method, layer.site.target, layer.site.chip) for layer in layers}) == 1
        return plain and alike and kinds.count(kinds[0]) == len(kinds)

    def share_memory(self) -> None:
        """So that the joined weights need none of their own."""
        for parts in zip(*(layer.tensors() for layer in self.layers), strict=True):
            if parts[0] is not None and not any(part.is_inference() for part in parts):
                with torch.no_grad():
                    views = _stacked(parts).split([len(part) for part in parts])
                for part, view in zip(parts, views, strict=True):
                    part.data = view

    def _tensors(self) -> tuple[Any, ...]:
        columns = zip(*(layer.tensors() for layer in self.layers), strict=True)
        return tuple(None if parts[0] is None else _stacked(parts) for parts in columns)

    def __call__(self, x: Any) -> Any:
        sources = [tensor for layer in self.layers for tensor in layer.tensors() if tensor is not None]
        first = self.layers[0]
        if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in sources):
            return torch.cat([layer.forward(x) for layer in self.layers], -1)
        return first.multiply(first.site, x, self.prepared.get(self._tensors, *sources), None, None)
