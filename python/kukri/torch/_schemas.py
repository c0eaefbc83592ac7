"""An operator's declaration as PyTorch's schemas, which have fixed types and a fixed number of results."""

import math
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from kukri._functions import Operator

_TYPES = {bool: "bool", int: "int", float: "float", str: "str", list: "int[1]"}


@dataclass(frozen=True)
class Overload:
    op: str
    name: str
    positional: tuple[str, ...]
    returns_list: bool
    schema: str

    @property
    def qualified(self) -> str:
        return self.op if self.name == "default" else f"{self.op}.{self.name}"

    def by_name(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.positional, args, strict=False)) | kwargs


def flags_of(op: Operator) -> list[str]:
    """The attributes that ask for another result."""
    return [name for name, spec in op.attributes.items() if name.startswith("return_") and spec.default is False]


def _argument(op: Operator, parameter: Parameter, as_word: str) -> str:
    name, default = parameter.name, parameter.default
    if name in op.inputs:
        kind = "Tensor?" if op.inputs[name].optional else "Tensor"
    elif name not in op.attributes or name == as_word or isinstance(op.attributes[name].default, str):
        kind, default = "str?", default if default is Parameter.empty else None
    else:
        kind = _TYPES[type(op.attributes[name].default)]
        if kind == "int[1]":
            default = default or []
        elif default is None or (isinstance(default, float) and not math.isfinite(default)):
            kind, default = "float?", None
    return f"{kind} {name}" + ("" if default is Parameter.empty else f"={default}")


def overloads_of(op: Operator) -> list[Overload]:
    """`default`; `all`, which takes the flags; and one for each attribute that may also be a word, such as "same"."""
    flags = flags_of(op)
    # Autograd sees only positional tensors.
    positional = [name for name in op.positional if name not in flags]
    positional += [name for name in op.inputs if name not in positional]

    def overload(name: str) -> Overload:
        parameters = op.signature_with(positional).parameters.values()
        arguments = [_argument(op, p, name) for p in parameters if name == "all" or p.name not in flags]
        arguments.insert(len(positional), "*")
        returns_list = name == "all" or len(op.outputs) - len(flags) > 1
        schema = f"({', '.join(arguments)}) -> {'Tensor[]' if returns_list else 'Tensor'}"
        return Overload(op.name, name, tuple(positional), returns_list, schema)

    worded = [name for name, spec in op.attributes.items() if spec.words]
    return [overload(name) for name in ["default", *["all"] * bool(flags), *worded]]
