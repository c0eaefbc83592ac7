"""NumPy arrays and torch tensors, in and out. torch is used only if the caller has imported it."""

import sys
from functools import cache
from typing import Any

import numpy as np

from kukri import _core


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def dtype_name(dtype: Any) -> str:
    """The name of a NumPy or torch dtype, or of a scalar type such as np.float32."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


@cache
def _checked_name(dtype: Any, owner: str) -> str:
    return _core.parse_dtype(dtype_name(dtype), owner)


def export(value: Any, owner: str) -> tuple[Any, str]:
    """A view that the C++ side can read, and its dtype. `owner` names the argument in errors."""
    if is_torch(value):
        return _export_torch(value, owner)
    if not isinstance(value, np.ndarray):
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"{owner} is a {type(value).__name__}; it must be a NumPy array or a torch tensor")
        value = np.from_dlpack(value)
    if type(value).__name__ == "MaskedArray":
        raise TypeError(f"{owner} is a masked array; choose what its holes hold with .filled()")
    name = _checked_name(value.dtype, owner)
    if not (value.dtype.isnative and value.flags.aligned):
        value = value.astype(value.dtype.newbyteorder("="))
    return _exportable(np.asarray(value)), name


def _export_torch(tensor: Any, owner: str) -> tuple[Any, str]:
    torch = sys.modules["torch"]
    name = _checked_name(tensor.dtype, owner)
    if not tensor.is_cpu:
        raise ValueError(f"{owner} is on device {tensor.device}; move it with .cpu()")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"{owner} is not a dense tensor; convert it with .to_dense()")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{owner} requires a gradient, which this call does not record; use torch.no_grad()")
    # A capsule is several times quicker than __dlpack__. Subclasses, which may have no storage, keep their say.
    plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_neg()
    return torch.to_dlpack(tensor) if plain else tensor.detach().resolve_neg(), name


def _exportable(array: Any) -> Any:
    return array.view(np.uint16) if array.dtype.kind == "V" else array


def allocate_numpy(shape: list[int], dtype: str) -> tuple[Any, Any]:
    # "bfloat16" is known to NumPy once ml_dtypes is imported, as it is if an input has that type.
    array = np.empty(shape, dtype)
    return array, _exportable(array)


def allocate_torch(shape: list[int], dtype: str) -> tuple[Any, Any]:
    torch = sys.modules["torch"]
    tensor = torch.empty(shape, dtype=getattr(torch, dtype), device="cpu")
    return tensor, torch.to_dlpack(tensor) if type(tensor) is torch.Tensor else tensor
