"""Moves the batch norm, residual and activation that follow a layer into its kernel."""

import operator
import re
from dataclasses import dataclass, field
from typing import Any

import torch
import torch.nn.functional as F
from torch import fx, nn

from kukri.torch._layers import Convolution, Forward, has_hooks
from kukri.torch._linear import Linear, QuantizedLinear
from kukri.torch._references import ACTIVATIONS
from kukri.torch._tracing import trace

_FUNCTIONS = {F.relu: "relu", torch.relu: "relu", F.gelu: "gelu", F.silu: "silu", torch.tanh: "tanh"}
_IDLE = (nn.Identity, nn.Dropout, nn.Dropout1d, nn.Dropout2d)


def _activation_of(module: Any) -> str | None:
    """Libraries have their own classes for these, so they are known by their values."""
    if not re.search("elu|silu|swish|sigmoid|tanh", type(module).__name__.lower()) or module.state_dict():
        return None
    x = torch.tensor([-1e4, -30, -5, -2, -0.7, -0.01, 0, 0.3, 1, 3, 8, 1e4], dtype=torch.float64, device="cpu")
    try:
        y = module.forward(x.clone())
        return next((name for name, f in ACTIVATIONS.items() if torch.allclose(y, f(x), rtol=1e-7, atol=1e-9)), None)
    except Exception:
        return None


def _result_shape(layer: Any, x: Any) -> tuple[int, ...] | None:
    if not isinstance(layer, Convolution):
        return (*x.shape[:-1], layer.out_features)
    conv: Any = layer
    if isinstance(conv.padding, str) or x.dim() != len(conv.stride) + 2:
        return None
    axes = zip(x.shape[2:], conv.kernel_size, conv.stride, conv.padding, conv.dilation, strict=True)
    return (x.shape[0], conv.out_channels, *((n + 2 * p - d * (k - 1) - 1) // s + 1 for n, k, s, p, d in axes))


def run_fused(layer: Any, x: Any, norm: Any, residual: Any, activation: str | None) -> Any:
    """A convolution adds its residual before the activation, and a linear layer after it."""
    options = {} if norm is None else {"norm": norm}
    fits = isinstance(residual, torch.Tensor) and (residual.shape, residual.dtype) == (_result_shape(layer, x), x.dtype)
    if residual is None or fits:
        return layer.forward(x, activation, residual, **options)
    if not isinstance(layer, Convolution):
        return layer.forward(x, activation) + residual
    y = layer.forward(x, **options) + residual
    return ACTIVATIONS[activation](y) if activation else y


@dataclass
class _Chain:
    """A call of a layer, and the nodes after it that only pass its result on."""

    module: Any
    nodes: list[Any]
    norm: str | None = None
    residual: Any = None
    activation: str | None = None
    children: list[Any] = field(default_factory=list)

    def _child(self, node: Any) -> Any:
        plain = node.op == "call_module" and len(node.args) == 1 and not node.kwargs
        child = self.module._modules[node.target] if plain else None
        return None if child is None or has_hooks(child) or child.training else child

    def _takes(self, layer: Any, node: Any) -> bool:
        child, convolves = self._child(node), isinstance(layer, Convolution)
        if type(child) in _IDLE:
            return True
        if type(child) in (nn.BatchNorm1d, nn.BatchNorm2d):
            if not convolves or child.running_mean is None or self.norm or self.residual or self.activation:
                return False
            self.norm = node.target
            return True
        if node.target in (operator.add, operator.iadd) and not self.residual and not (convolves and self.activation):
            others = [argument for argument in node.args if argument is not self.nodes[-1]]
            changes_other = node.target is operator.iadd and node.args[0] is not self.nodes[-1]
            self.residual = others[0] if others and isinstance(others[0], fx.Node) and not changes_other else None
            return self.residual is not None
        if self.activation or (self.residual and not convolves):
            return False
        if child is not None:
            self.activation = _activation_of(child)
        elif node.op == "call_function" and len(node.args) == 1 and set(node.kwargs) <= {"inplace"}:
            self.activation = _FUNCTIONS.get(node.target)
        return self.activation is not None

    def _may_wait_for(self, node: Any) -> bool:
        """The layer would run there, so nothing in between may be able to change its input."""
        source = self.nodes[0].args[0]
        private = isinstance(source, fx.Node) and source.target is run_fused and len(source.users) == 1
        return bool(private or self.nodes[-1].next is node)

    def grow(self) -> bool:
        layer = self._child(self.nodes[0])
        if not isinstance(layer, Linear | QuantizedLinear | Convolution):
            return False
        while len(self.nodes[-1].users) == 1:
            (user,) = self.nodes[-1].users
            if not (self._may_wait_for(user) and self._takes(layer, user)):
                break
            self.nodes.append(user)
        self.children = [child for child in map(self._child, self.nodes) if child is not None]
        return bool(self.norm or self.residual or self.activation)

    def replace(self, graph: Any) -> None:
        first, last = self.nodes[0], self.nodes[-1]
        with graph.inserting_before(last):
            layer, norm = (name and graph.create_node("get_attr", name) for name in (first.target, self.norm))
            fused = graph.call_function(run_fused, (layer, first.args[0], norm, self.residual, self.activation))
        last.replace_all_uses_with(fused)
        for node in reversed(self.nodes):
            graph.erase_node(node)


class _Compiled:
    """A module's fused forward, if it has one, and what that rests on."""

    def __init__(self, module: Any) -> None:
        self.state, self.function = self._state_of(module), None
        self.absorbed: list[Any] = []
        graph = trace(module)
        for node in list(graph.nodes) if graph is not None else []:
            chain = _Chain(module, [node])
            if node.users and chain.grow():
                chain.replace(graph)
                self.absorbed += chain.children
        if self.absorbed:
            code = graph.python_code("self")
            names = dict(code.globals)
            exec(code.src, names)
            self.function = names["forward"]

    @staticmethod
    def _state_of(module: Any) -> list[Any]:
        tensors = (*module._parameters.values(), *module._buffers.values())
        return [*vars(module).values(), *module._modules.values(), *(tensor is None for tensor in tensors)]

    def holds(self, module: Any) -> bool:
        state = self._state_of(module)
        same = len(state) == len(self.state) and all(map(operator.is_, state, self.state))
        return same and not any(child.training or has_hooks(child) for child in self.absorbed)


class Fused(Forward):
    """The `forward` of a module whose layers may fuse. In training, and under torch.compile, it is the module's own."""

    _compiled: _Compiled | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {"module": self.module}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        module, function = self.module, None
        usual = not (torch.compiler.is_compiling() or module.training or kwargs)
        if usual and all(isinstance(argument, torch.Tensor) for argument in args):
            compiled = self._compiled
            if compiled is None or not compiled.holds(module):
                compiled = self._compiled = _Compiled(module)
            function = compiled.function
        return (function or type(module).forward)(module, *args, **kwargs)


def fuse_within(module: Any) -> None:
    has_layers = any(isinstance(child, Linear | QuantizedLinear | Convolution) for child in module.children())
    if has_layers and "forward" not in vars(module) and trace(module) is not None:
        module.forward = Fused(module)
