"""Puts Kukri's operators into a model."""

import inspect
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any, TypeVar

import torch
import torch.nn.functional as F
from torch import nn

import kukri
from kukri.torch import _attention, _fusion, _layers, _linear, _llama
from kukri.torch._layers import Layer, Site

Model = TypeVar("Model")

_METHODS = (None, "w8a8", "w8a16", "w4a16")
_DTYPES = (torch.float32, torch.float16, torch.bfloat16)
_CLASSES: dict[type, type[Layer]] = {
    nn.Linear: _linear.Linear,
    nn.LayerNorm: _layers.LayerNorm,
    nn.RMSNorm: _layers.RMSNorm,
    nn.Conv1d: _layers.Conv1d,
    nn.Conv2d: _layers.Conv2d,
    nn.MultiheadAttention: _attention.MultiheadAttention,
}


def _epsilon_as_rms_norm(module: Any) -> float | None:
    """Each model has its own class for this, and some add 1 to the weight, so it is known by its values."""
    epsilon = getattr(module, "variance_epsilon", getattr(module, "eps", None))
    takes_one = len(inspect.signature(module.forward).parameters) == 1
    if not isinstance(epsilon, float) or list(module.state_dict()) != ["weight"] or not takes_one:
        return None
    if module.weight.dim() != 1 or any(module.children()):
        return None
    weight = torch.linspace(0.5, 2, len(module.weight))
    x = (torch.arange(6 * len(weight)).view(2, 3, -1).sin() + 0.5) * torch.tensor([1, 10, epsilon**0.5])[:, None]
    try:
        y = torch.func.functional_call(module, {"weight": weight}, x)
        return epsilon if torch.allclose(y, F.rms_norm(x, weight.shape, weight, epsilon), 1e-5, 1e-6) else None
    except Exception:
        return None


def _calls(module: Any, name: str) -> bool:
    code = getattr(inspect.unwrap(type(module).forward), "__code__", None)
    return code is not None and name in code.co_names


def _swap(module: Any, site: Site) -> None:
    kind = type(module)
    if isinstance(module, Layer):
        type(module).adopt(module, site)
    elif "forward" in vars(module) and not isinstance(module.forward, _attention.Redirected):
        return
    elif kind in _CLASSES and getattr(module, "padding_mode", "zeros") == "zeros":
        _CLASSES[kind].adopt(module, site)
    elif (kind.__module__, kind.__name__) == ("transformers.pytorch_utils", "Conv1D"):
        _linear.Linear.adopt(module, site).transposed = True
        module.in_features, module.out_features = module.weight.shape
    elif kind.__name__.endswith("Norm") and (epsilon := _epsilon_as_rms_norm(module)) is not None:
        _layers.RMSNorm.adopt(module, site)
        module.eps, module.normalized_shape, module.elementwise_affine = epsilon, tuple(module.weight.shape), True
    elif not isinstance(getattr(module, "site", site), Site):
        return
    elif _calls(module, "ALL_ATTENTION_FUNCTIONS"):
        module.site = site
    elif _calls(module, "scaled_dot_product_attention"):
        module.site, module.forward = site, _attention.Redirected(module)
    elif isinstance(module, nn.TransformerEncoderLayer):
        module.activation_relu_or_gelu = 0  # or PyTorch's own fused layer would bypass ours
    elif isinstance(module, nn.TransformerEncoder):
        module.use_nested_tensor = False


def _sites(model: Any) -> dict[str, Site]:
    return {name: m.site for name, m in model.named_modules() if isinstance(vars(m).get("site"), Site)}


def _reset_times(model: Any, _: Any) -> None:
    if not torch.compiler.is_compiling():
        for site in _sites(model).values():
            site.time_us = 0


def _check_options(model: Any, quantize: Any, target: Any, chip: Any, group_size: Any, exclude: Any) -> None:
    if not isinstance(model, nn.Module):
        raise TypeError(f"optimize: model is a {type(model).__name__}; it must be a torch.nn.Module")
    if quantize not in _METHODS:
        raise ValueError(f"optimize: quantize is {quantize!r}; it must be None, 'w8a8', 'w8a16' or 'w4a16'")
    if not isinstance(group_size, int) or not 0 < group_size <= 2**20 or group_size % 32:
        raise ValueError(f"optimize: group_size is {group_size!r}; it must be a positive multiple of 32")
    if isinstance(exclude, str) or not isinstance(exclude, Collection) or not all(isinstance(p, str) for p in exclude):
        raise TypeError("optimize: exclude must be a list of the names of modules, or of patterns for them")
    for pattern in exclude:
        if not any(fnmatchcase(name, pattern) for name, _ in model.named_modules()):
            raise ValueError(f"optimize: exclude has {pattern!r}, which matches no module")
    for name, tensor in model.named_parameters():
        if nn.parameter.is_lazy(tensor) or not tensor.is_cpu:
            raise ValueError(f"optimize: the model's {name} has no values on the CPU")
        if tensor.is_floating_point() and tensor.dtype not in _DTYPES:
            raise TypeError(f"optimize: the model's {name} is {tensor.dtype}; convert the model with .float()")
    kukri.copy(torch.empty(0, dtype=torch.float32, device="cpu"), target=target, chip=chip)  # refuses a wrong name


def optimize(
    model: Model,
    quantize: str | None = None,
    *,
    target: str = "cpu",
    chip: str | None = None,
    group_size: int = 64,
    exclude: Collection[str] = (),
    fuse: bool = True,
) -> Model:
    """Swaps in Kukri's linear layers, norms, convolutions and attention, in place, and returns the model.

    quantize: "w8a8", "w8a16" or "w4a16" replaces the weights of the linear layers.
    target: "sim" runs the layers on the virtual NPU `chip`, and `layer_times` then has their modelled times.
    group_size: the most weights that share a scale in "w4a16".
    exclude: names of modules to leave alone with their children, or patterns such as "*.router".
    fuse: in evaluation mode, a layer takes over the batch norm, residual and activation that follow it.
    """
    _check_options(model, quantize, target, chip, group_size, exclude)
    root: Any = model
    patterns = [pattern + suffix for pattern in exclude for suffix in ("", ".*")]
    chosen = [module for name, module in root.named_modules() if not any(fnmatchcase(name, p) for p in patterns)]
    for module in chosen:
        _swap(module, Site(target, chip))
        if quantize and type(module) is _linear.Linear:
            _linear.QuantizedLinear.quantize(module, quantize, group_size)
    _attention.register_with_transformers()
    for module in chosen:  # parents first, so that an attention module finds its model's setting
        if fuse:
            _fusion.fuse_within(module)
            _llama.fuse_attention(module)
        if getattr(module, "_supports_attention_backend", False) and module.config._attn_implementation == "sdpa":
            module.set_attn_implementation("kukri")
    if target == "sim" and _reset_times not in root._forward_pre_hooks.values():
        root.register_forward_pre_hook(_reset_times)
    return model


class LayerTimes(dict[str, float]):
    """Modelled microseconds by the name of the layer. It prints as a table."""

    @property
    def time_us(self) -> float:
        return sum(self.values(), 0.0)

    def __str__(self) -> str:
        rows = [*self.items(), ("total", self.time_us)]
        width = max(len(name) for name, _ in rows)
        lines = [f"{name:{width}}  {time:12.1f}  {time / (self.time_us or 1):6.1%}" for name, time in rows]
        return "\n".join([f"{'layer':{width}}  {'modelled us':>12}  {'share':>6}", *lines])


def layer_times(model: Any) -> LayerTimes:
    """Of the last call of a model that `optimize` put on `sim`. What stayed in PyTorch is not counted."""
    sites = {name: site for name, site in _sites(model).items() if site.target == "sim"}
    if not sites:
        raise ValueError("layer_times: model has no layer on the virtual NPU; use optimize(model, target='sim')")
    return LayerTimes({name or type(model).__name__: site.time_us for name, site in sites.items() if site.time_us})
