"""Makes a Python function from an operator's declaration."""

import math
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from kukri import _arrays, _core

_COMMON = {
    "target": ("cpu", "cpu, or sim for the virtual NPU"),
    "chip": (None, "the chip that sim is, such as 910B3"),
}


def _means_unset(default: object) -> bool:
    return default in ("", []) or (isinstance(default, float) and math.isnan(default))


def _signature(op: _core.Operator) -> Signature:
    defaults: dict[str, object] = {spec.name: None if spec.optional else Parameter.empty for spec in op.inputs}
    positional = op.positional or list(defaults)
    defaults |= {spec.name: None if _means_unset(spec.default) else spec.default for spec in op.attributes}
    defaults |= {name: default for name, (default, _) in _COMMON.items()}
    first = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=defaults.pop(name)) for name in positional]
    return Signature(first + [Parameter(name, Parameter.KEYWORD_ONLY, default=d) for name, d in defaults.items()])


def _docstring(op: _core.Operator) -> str:
    options = {spec.name: spec.help for spec in op.attributes} | {name: text for name, (_, text) in _COMMON.items()}
    lines = [op.summary, "", "Returns a torch tensor if any input is one, and otherwise a NumPy array.", ""]
    return "\n".join(lines + [f"{name}: {text}" for name, text in options.items()])


def _attribute(value: Any, owner: str) -> bool | int | float | str | list[int]:
    if isinstance(value, list | tuple) and all(isinstance(item, int | np.integer) for item in value):
        return [int(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, type | np.dtype) or type(value).__name__ == "dtype":
        return _arrays.dtype_name(value)
    raise TypeError(f"{owner} cannot be a {type(value).__name__}")


def _bind(positional: list[str], args: tuple[Any, ...], kwargs: dict[str, Any], owner: str) -> dict[str, Any]:
    """Much quicker than Signature.bind. The registry itself finds what is missing."""
    if len(args) > len(positional):
        raise TypeError(f"{owner}: too many positional arguments; it takes {', '.join(positional)}")
    given = dict(zip(positional, args, strict=False))
    if twice := given.keys() & kwargs.keys():
        raise TypeError(f"{owner}: multiple values for argument {min(twice)!r}")
    return given | kwargs


def make_function(op: _core.Operator) -> Callable[..., Any]:
    name = op.name
    signature = _signature(op)
    owners = {key: f"{name}: {key}" for key in signature.parameters}
    input_names = [spec.name for spec in op.inputs]
    positional = op.positional or input_names

    def function(*args: Any, target: str = "cpu", chip: str | None = None, **kwargs: Any) -> Any:
        if not isinstance(target, str) or not (chip is None or isinstance(chip, str)):
            raise TypeError(f"{name}: target and chip must be strings")
        if unknown := kwargs.keys() - owners.keys():
            raise TypeError(f"{name}: got an unexpected keyword argument {min(unknown)!r}")
        given = _bind(positional, args, kwargs, name)
        values = [given.pop(key, None) for key in input_names]
        inputs = [
            None if value is None else _arrays.export(value, owners[key])
            for key, value in zip(input_names, values, strict=True)
        ]
        attributes = {key: _attribute(value, owners[key]) for key, value in given.items() if value is not None}
        allocate = _arrays.allocate_torch if any(map(_arrays.is_torch, values)) else _arrays.allocate_numpy
        results = op.run(inputs, attributes, target, chip or "", allocate)
        return results[0] if len(results) == 1 else tuple(results)

    function.__name__ = function.__qualname__ = name
    function.__module__ = "kukri"
    function.__doc__ = _docstring(op)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
