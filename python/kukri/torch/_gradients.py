"""Joins each operator to autograd."""

from collections.abc import Callable
from typing import Any

import torch

from kukri._functions import OPERATORS
from kukri.torch._formulas import FORMULAS, NEED_RESULT, through
from kukri.torch._references import REFERENCES
from kukri.torch._schemas import Overload
from kukri.torch._shapes import Call, completed


def differentiate_as(op: Callable[..., Any], reference: Callable[..., Any]) -> None:
    """Gives a loaded or fused operator the gradients of `reference`, which computes the same with PyTorch.

    It is called with the operator's inputs and attributes by name.
    """
    name = getattr(op, "__name__", "")
    if name not in OPERATORS or not callable(reference):
        raise TypeError("differentiate_as: op must be one of Kukri's functions, and reference a function")
    keys = [*OPERATORS[name].inputs, *OPERATORS[name].attributes]
    REFERENCES[name] = lambda call: reference(**{key: getattr(call, key) for key in keys})


def save(overload: Overload, /, ctx: Any, inputs: Any, keyword_only_inputs: dict[str, Any], output: Any) -> None:
    named = overload.by_name(inputs, keyword_only_inputs) | ({"result": output} if overload.op in NEED_RESULT else {})
    ctx.names = [name for name, value in named.items() if isinstance(value, torch.Tensor)]
    ctx.save_for_backward(*(named.pop(name) for name in ctx.names))
    ctx.others = named


def _refusal(name: str) -> str:
    if "quant" in name or name in ("fp8_matmul", "mx_matmul"):
        return f"kukri.{name} is quantised, and has no gradient; detach its inputs, or train before quantising"
    return f"kukri.{name} has no gradient; give it one with kukri.torch.differentiate_as"


def backward(overload: Overload, /, ctx: Any, grads: Any) -> tuple[Any, ...]:
    name = overload.op
    call: Call = completed(OPERATORS[name], ctx.others | dict(zip(ctx.names, ctx.saved_tensors, strict=True)))
    passed = overload.positional[: len(ctx.needs_input_grad)]
    wanted = [key for key, needed in zip(passed, ctx.needs_input_grad, strict=True) if needed]
    grads = grads if overload.returns_list else [grads]
    if name in FORMULAS:
        found = FORMULAS[name](call, wanted, *grads)
    elif name in REFERENCES:
        found = through(REFERENCES[name], call, wanted, *grads)
    else:
        raise NotImplementedError(_refusal(name))
    # An empty list of sizes passes for a list of tensors, and then must have a list of gradients.
    return tuple(
        found.get(key) if key in wanted else [] if need == [] else None
        for key, need in zip(passed, ctx.needs_input_grad, strict=True)
    )
