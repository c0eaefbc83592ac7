"""Defines ``torch.ops.kukri``, through torch.library alone, so that any build of PyTorch serves."""

from functools import partial
from typing import Any

import torch

from kukri._functions import LISTENERS, OPERATORS, Operator
from kukri.torch import _gradients, _shapes, _sharding
from kukri.torch._schemas import Overload, overloads_of

_LIBRARY = torch.library.Library("kukri", "DEF")
_DEFINED: dict[str, list[Overload]] = {}


def _run(overload: Overload, /, *args: Any, **kwargs: Any) -> Any:
    result = OPERATORS[overload.op].core.run((), overload.by_name(args, kwargs), True)
    if not overload.returns_list:
        return result
    return list(result) if isinstance(result, tuple) else [result]


def _infer(overload: Overload, /, *args: Any, **kwargs: Any) -> Any:
    results = _shapes.empty_results(OPERATORS[overload.op], overload.by_name(args, kwargs))
    return results if overload.returns_list else results[0]


def _define(op: Operator) -> None:
    overloads = overloads_of(op)
    if op.name in _DEFINED:
        if overloads != _DEFINED[op.name]:
            raise ValueError(f"the arguments of {op.name} have changed, and PyTorch has the old ones; restart Python")
        return
    for overload in overloads:
        name = f"kukri::{overload.qualified}"
        _LIBRARY.define(overload.qualified + overload.schema, tags=[torch.Tag.pt2_compliant_tag])
        _LIBRARY.impl(overload.qualified, partial(_run, overload), "CompositeExplicitAutograd")
        torch.library.register_fake(name, partial(_infer, overload), lib=_LIBRARY)
        save, backward = partial(_gradients.save, overload), partial(_gradients.backward, overload)
        torch.library.register_autograd(name, backward, setup_context=save, lib=_LIBRARY)
    _sharding.register(overloads[0])
    _DEFINED[op.name] = overloads


for _op in list(OPERATORS.values()):
    _define(_op)
LISTENERS.append(_define)
