"""PyTorch's layers with Kukri's operators in them.

A layer becomes one of these by a change of class, so it keeps its name, parameters, hooks and tied weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import MethodType
from typing import Any

import torch
from torch import nn

import kukri
from kukri._packed import Packed


@dataclass
class Site:
    """Where a layer runs, and on `sim` its modelled time since the model was last called."""

    target: str
    chip: str | None
    time_us: float = 0

    def run(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if self.target == "cpu":
            return function(*args, **kwargs)
        if torch.compiler.is_compiling():
            return function(*args, **kwargs, target=self.target, chip=self.chip)
        with kukri.profile(timeline=False) as profile:
            result = function(*args, **kwargs, target=self.target, chip=self.chip)
        self.time_us += profile.time_us
        return result


class Prepared:
    """Weights as an operator wants them, made again whenever the tensors that they come from change."""

    def __init__(self) -> None:
        self._kept: tuple[Any, ...] = ((), None, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Prepared, ()

    def get(self, make: Callable[[], tuple[Any, ...]], *sources: Any, form: object = None) -> tuple[Any, ...]:
        """`make` gives the weight, which is packed, and whatever goes with it."""
        if torch.compiler.is_compiling() or (torch.is_grad_enabled() and any(t.requires_grad for t in sources)):
            return make()
        try:
            stamp = form, [(t.data_ptr(), 0 if t.is_inference() else t._version) for t in sources]
        except RuntimeError:  # it has no memory of its own, as under vmap
            return make()
        if stamp != self._kept[0]:
            with torch.inference_mode(False), torch.no_grad():
                weight, *rest = make()
            if type(weight) not in (torch.Tensor, nn.Parameter):
                return weight, *rest
            # While the sources are held, no other tensor can take their addresses.
            self._kept = stamp, (Packed(weight), *rest), [t.detach() for t in sources]
        return self._kept[1]  # type: ignore[no-any-return]


class Layer:
    site: Site
    prepared: Prepared

    @classmethod
    def adopt(cls, module: Any, site: Site) -> Any:
        module.__class__ = cls
        module.site, module.prepared = site, Prepared()
        return module


class Forward:
    """Stands as one module's `forward`, and looks like the class's own to whatever inspects it."""

    def __init__(self, module: Any) -> None:
        self.module = module

    @property
    def __wrapped__(self) -> Any:
        return MethodType(type(self.module).forward, self.module)

    @property
    def __code__(self) -> Any:
        return type(self.module).forward.__code__


def has_hooks(module: Any) -> bool:
    return bool(
        module._forward_hooks or module._forward_pre_hooks or module._backward_hooks or module._backward_pre_hooks
    )


def autocast(x: Any, like: Any) -> Any:
    """Under autocast, PyTorch's own layers may hand over a narrower type."""
    return x.to(like.dtype) if x.dtype != like.dtype and torch.is_autocast_enabled("cpu") else x


class LayerNorm(Layer, nn.LayerNorm):  # type: ignore[misc]
    def forward(self, input: Any) -> Any:
        return self.site.run(kukri.layer_norm, input, self.normalized_shape, self.weight, self.bias, self.eps)


class RMSNorm(Layer, nn.RMSNorm):  # type: ignore[misc]
    def forward(self, x: Any) -> Any:
        if self.eps is None:
            return self.site.run(kukri.rms_norm, x, self.normalized_shape, self.weight)
        return self.site.run(kukri.rms_norm, x, self.normalized_shape, self.weight, self.eps)


class Convolution(Layer):
    """Like PyTorch's, its result has its channels last in memory if the input or the weight has."""

    def _filter(self: Any, norm: Any, last: bool) -> tuple[Any, Any]:
        weight, bias = self.weight, self.bias
        if norm is not None:
            scale = (norm.running_var.float() + norm.eps).rsqrt() * (1 if norm.weight is None else norm.weight)
            shift = (0 if bias is None else bias.float()) - norm.running_mean.float()
            bias = shift * scale + (0 if norm.bias is None else norm.bias)
            weight = (weight * scale.view(-1, *[1] * (weight.dim() - 1))).to(weight.dtype)
        return (weight.movedim(1, -1) if last else weight).contiguous(), bias

    def forward(self: Any, input: Any, activation: str | None = None, residual: Any = None, norm: Any = None) -> Any:
        """`norm` is a batch norm that follows, in evaluation mode."""
        weight = self.weight
        x, dim = autocast(input, weight), 1 - weight.dim()
        last = x.dim() == 4 and any(
            t.is_contiguous(memory_format=torch.channels_last) and not t.is_contiguous() for t in (x, weight)
        )
        sources = [weight, self.bias]
        sources += [] if norm is None else [norm.running_mean, norm.running_var, norm.weight, norm.bias]
        packed, bias = self.prepared.get(
            lambda: self._filter(norm, last), *(t for t in sources if t is not None), form=last
        )
        if last:
            x, residual = x.movedim(dim, -1), None if residual is None else residual.movedim(dim, -1).contiguous()
        y = self.site.run(
            kukri.conv1d if weight.dim() == 3 else kukri.conv2d,
            *(x.contiguous(), packed, bias, self.stride, self.padding, self.dilation, self.groups),
            residual=residual,
            activation=activation,
            channels_last=last,
        )
        return y.movedim(-1, dim) if last else y


class Conv1d(Convolution, nn.Conv1d):  # type: ignore[misc]
    pass


class Conv2d(Convolution, nn.Conv2d):  # type: ignore[misc]
    pass
