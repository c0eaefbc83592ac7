"""Records a module's own `forward` as a graph of calls to its children, if it is a plain flow of tensors.

It runs against stand-ins that have only what cannot change unnoticed. Code that needs more raises, and is left alone.
Unlike torch.fx's tracer this patches nothing, so it may run beside other threads.
"""

import dis
import inspect
import operator
from collections.abc import Callable, Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

from torch import fx, nn

# torch's functions that read or change state.
_IMPURE = ("is_", "get_", "set_", "rand", "seed", "manual_seed", "item", "tolist", "backends", "distributed", "_")


class _Tensor(fx.Proxy):  # type: ignore[misc]
    """Keeps `x += y` in place."""


def _in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, other: self.tracer.create_proxy("call_function", function, (self, other), {})


for _name in ("iadd", "isub", "imul", "itruediv", "ifloordiv", "imod", "ipow", "iand", "ior", "ixor"):
    setattr(_Tensor, f"__{_name}__", _in_place(getattr(operator, _name)))


class _Tracer(fx.proxy.GraphAppendingTracer):  # type: ignore[misc]
    def proxy(self, node: Any) -> Any:
        return _Tensor(node, self)


def _confined(function: Any) -> Any:
    """The same code, whose only globals are torch's and math's modules."""
    code = function.__code__
    impure = [name for name in code.co_names if name.startswith(_IMPURE) and name != "is_scripting"]
    statements = {instruction.opname for instruction in dis.get_instructions(code)}
    # A handler could swallow the refusal of a stand-in.
    handlers = statements & {"PUSH_EXC_INFO", "SETUP_FINALLY", "SETUP_WITH"}
    if impure or handlers or code.co_freevars or statements & {"IMPORT_NAME", "STORE_GLOBAL"}:
        raise TypeError("it is more than a flow of tensors")
    modules = {
        name: value
        for name, value in function.__globals__.items()
        if isinstance(value, ModuleType) and value.__name__.split(".")[0] in ("torch", "math")
    }
    return FunctionType(code, modules | {"__builtins__": {}}, argdefs=function.__defaults__)


def _is_constant(value: object) -> bool:
    return (
        value is None
        or isinstance(value, bool | int | float | str)
        or (type(value) is tuple and all(map(_is_constant, value)))
    )


def _stand_in(module: Any, tracer: Any) -> Any:
    def child(name: str) -> Any:
        if module._modules[name] is None:
            return None
        if not module._modules[name]:
            raise TypeError("an empty container is false, and its stand-in would be true")
        return lambda *args, **kwargs: tracer.create_proxy("call_module", name, args, kwargs)

    class StandIn:
        __slots__ = ()

        def __iter__(self) -> Iterator[Any]:
            if not isinstance(module, nn.Sequential):
                raise TypeError("it is not a sequence")
            return map(child, module._modules)

        def __getattr__(self, name: str) -> Any:
            value = getattr(module, name)
            if name in module._modules:
                return child(name)
            if value is not None and (name in module._parameters or name in module._buffers):
                return tracer.create_proxy("get_attr", name, (), {})
            if isinstance(value, MethodType) and value.__self__ is module:
                return MethodType(_confined(value.__func__), self)
            if _is_constant(value) or (
                getattr(value, "__module__", "").startswith("torch") and inspect.isroutine(value)
            ):
                return value
            raise TypeError(f"{name} may change")

    return StandIn()


def trace(module: Any) -> Any:
    """A graph, or None. It holds for arguments that are all tensors, while the module's attributes stay as they are."""
    forward = type(module).forward
    try:
        parameters = list(inspect.signature(forward, follow_wrapped=False).parameters.values())[1:]
        if any(p.kind is not p.POSITIONAL_OR_KEYWORD or p.default is not p.empty for p in parameters):
            return None
        tracer = _Tracer(fx.Graph())
        arguments = [tracer.create_proxy("placeholder", p.name, (), {}) for p in parameters]
        result = _confined(forward)(_stand_in(module, tracer), *arguments)
        tracer.graph.output(tracer.create_arg(result))
    except Exception:
        return None
    return tracer.graph
