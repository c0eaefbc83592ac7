"""Runs an operator on tensors of torch_npu: where they lie, on their current stream, and without waiting."""

import sys
from typing import Any

from kukri import _core
from kukri._arrays import dtype_name, is_on_card
from kukri._functions import OPERATORS
from kukri._packed import Packed


def _is_list(tensor: Any) -> bool:
    return dtype_name(tensor.dtype) in ("int32", "int64")


def _addresses(names: list[str], tensors: dict[str, Any]) -> list[int]:
    return [tensors[name].data_ptr() if name in tensors else 0 for name in names]


def _staged(call: _core.Call, index: int, tensor: Any, owner: str) -> Any:
    """The tensor as the kernel reads it."""
    copy = call.copy_for(index)
    if copy is None:
        return tensor
    dtype, shape = copy
    if shape != list(tensor.shape):
        raise ValueError(f"{owner} is on a card, so it must already be {dtype} of shape {tuple(shape)}")
    return tensor.to(getattr(sys.modules["torch"], dtype)).contiguous()


def run(name: str, named: dict[str, Any]) -> Any:
    torch, op = sys.modules["torch"], OPERATORS[name]
    inputs = list(op.inputs)
    given = {key: named[key].array if isinstance(named[key], Packed) else named[key] for key in inputs if key in named}
    first = next(tensor for tensor in given.values() if is_on_card(tensor))
    for key, tensor in given.items():
        if not is_on_card(tensor) or tensor.device != first.device:
            raise ValueError(f"{name}: {key} is not on {first.device}, where another input is")
    if named.get("target") == "sim":
        raise ValueError(f"{name}: target is sim, and the tensors are on {first.device}; move them with .cpu()")

    with torch.npu.device(first.device):
        tensors = {key: tensor.contiguous() if _is_list(tensor) else tensor for key, tensor in given.items()}
        described = {key: (dtype_name(t.dtype), list(t.shape), list(t.stride())) for key, t in tensors.items()}
        call = op.core.on_card(named | described)
        if call.checks_values:
            # This waits for the stream, but a bad index would bring the card down.
            lists = {key: tensor.cpu() for key, tensor in tensors.items() if _is_list(tensor)}
            call.check_values(_addresses(inputs, lists))
        tensors = {key: _staged(call, inputs.index(key), tensor, f"{name}: {key}") for key, tensor in tensors.items()}
        results = [first.new_empty(shape, dtype=getattr(torch, dtype)) for dtype, shape in call.outputs]
        # PyTorch's allocator reuses memory in the order of the stream, so these may be freed before the kernel runs.
        workspace = first.new_empty([call.workspace_bytes], dtype=torch.uint8)
        # Last, since asking for the stream drains torch_npu's own queue into it.
        stream = torch.npu.current_stream().npu_stream
        call.enqueue(_addresses(inputs, tensors), [one.data_ptr() for one in results], workspace.data_ptr(), stream)
    return results[0] if len(results) == 1 else tuple(results)
