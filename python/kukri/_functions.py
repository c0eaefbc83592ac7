"""Makes a Python function from an operator's declaration."""

import keyword
import math
import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from kukri import _core

_COMMON = {"target": "cpu, sim for the virtual NPU, or npu", "chip": "the chip that sim is, such as 910B3"}


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in _COMMON else name


def _default(spec: _core.AttributeSpec) -> Any:
    unset = spec.default in ("", []) or (isinstance(spec.default, float) and math.isnan(spec.default))
    return Parameter.empty if spec.required else None if unset else spec.default


class Operator:
    """An operator's declaration under Python's names, and its function."""

    def __init__(self, op: _core.Operator) -> None:
        self.name, self.summary, self.outputs = op.name, op.summary, op.outputs
        self.inputs = {_python_name(spec.name): spec for spec in op.inputs}
        self.attributes = {_python_name(spec.name): spec for spec in op.attributes}
        self.positional = [_python_name(name) for name in op.positional] or list(self.inputs)
        self.target = "cpu" if op.on_cpu else "sim"
        self.defaults: dict[str, Any] = {
            **{name: None if spec.optional else Parameter.empty for name, spec in self.inputs.items()},
            **{name: _default(spec) for name, spec in self.attributes.items()},
            "target": self.target,
            "chip": None,
        }
        names = list(self.defaults)
        if len(names) != len(op.inputs) + len(op.attributes) + len(_COMMON) or not set(self.positional) <= set(names):
            raise ValueError(f"{op.name} has two arguments of one name, or a positional one that it does not declare")
        self.core = _core.Function(op, names, [names.index(name) for name in self.positional], self.target)
        self.signature = self.signature_with(self.positional)
        self.never_left_out = [name for name in self.inputs if self.signature.parameters[name].default is not None]
        self.function = self._make_function()

    def signature_with(self, positional: list[str]) -> Signature:
        defaults = dict(self.defaults)
        # What comes before a required argument can be None, but cannot be left out.
        needed = max((i + 1 for i, name in enumerate(positional) if defaults[name] is Parameter.empty), default=0)
        defaults |= dict.fromkeys(positional[:needed], Parameter.empty)
        first = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=defaults.pop(name)) for name in positional]
        return Signature(first + [Parameter(name, Parameter.KEYWORD_ONLY, default=d) for name, d in defaults.items()])

    def _make_function(self) -> Callable[..., Any]:
        name, run = self.name, self.core.run

        def function(*args: Any, **kwargs: Any) -> Any:
            torch = sys.modules.get("torch")
            if torch is None or not torch.compiler.is_dynamo_compiling():
                result = run(args, kwargs, False)
                if result is not NotImplemented:
                    return result
            from kukri.torch._dispatch import dispatch

            return dispatch(name, args, kwargs)

        options = {key: spec.help for key, spec in self.attributes.items()} | _COMMON
        lines = [self.summary, "", "Returns a torch tensor if any input is one, and otherwise a NumPy array.", ""]
        function.__doc__ = "\n".join(lines + [f"{key}: {text}" for key, text in options.items()])
        function.__name__ = function.__qualname__ = name
        function.__module__ = "kukri"
        function.__signature__ = self.signature  # type: ignore[attr-defined]
        return function


OPERATORS: dict[str, Operator] = {}
# Each is told of an operator before it is registered, and may refuse it.
LISTENERS: list[Callable[[Operator], None]] = []


def register(op: _core.Operator) -> Operator:
    operator = Operator(op)
    for listener in LISTENERS:
        listener(operator)
    OPERATORS[op.name] = operator
    return operator


def operators() -> list[str]:
    """The names of the operators: the catalogue's, and then those that have been loaded."""
    return list(OPERATORS)
