"""Turns a call of ``kukri.NAME`` into one of ``torch.ops.kukri``, where PyTorch must see it."""

from typing import Any

import torch

from kukri import _arrays, _attributes
from kukri._functions import OPERATORS, Operator
from kukri._packed import Packed
from kukri.torch import _shapes


def _tensor(value: Any, owner: str) -> Any:
    value = value.array if isinstance(value, Packed) else value
    if isinstance(value, torch.Tensor):
        return value
    array = _arrays.plain_numpy(value, owner).copy()
    return torch.from_numpy(array.reshape(-1).view("uint8")).view(getattr(torch, array.dtype.name)).view(array.shape)


def _call(op: Operator, named: dict[str, Any]) -> Any:
    result = getattr(torch.ops.kukri, op.name)(**named)
    if not isinstance(result, list):
        return result
    return tuple(result) if len(result) > 1 else result[0]


def _traced(op: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Names the arguments in plain Python, which torch.compile can follow."""
    if len(args) > len(op.positional) or any(key in kwargs for key in op.positional[: len(args)]):
        raise TypeError(f"{op.name}: too many positional arguments, or one is also given by name")
    named = {key: value for key, value in zip(op.positional, args, strict=False)} | kwargs
    return {
        key: _attributes.plain(value, key) if isinstance(value, torch.dtype | type) else value
        for key, value in named.items()
        if value is not None
    }


def dispatch(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    op = OPERATORS[name]
    compiling = torch.compiler.is_dynamo_compiling()
    named = _traced(op, args, kwargs) if compiling else op.core.name(args, kwargs)
    for key in op.inputs:
        if key in named:
            named[key] = _tensor(named[key], f"{name}: {key}")
        elif key in op.never_left_out:
            named[key] = None
    if compiling:
        return _call(op, named)
    for key in op.inputs:
        if named.get(key) is not None:
            _arrays.require_dense(named[key], f"{name}: {key}")
            # PyTorch would drop the tangent in silence.
            if torch.autograd.forward_ad.unpack_dual(named[key]).tangent is not None:
                raise NotImplementedError(f"{name}: {key} has a tangent, and there is no forward differentiation")
    try:
        return _call(op, named)
    except RuntimeError:
        # PyTorch's words for an argument that does not fit the schema are less clear than ours.
        _shapes.infer(op, named)
        raise
