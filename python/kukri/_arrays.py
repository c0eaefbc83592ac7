"""Makes unusual arrays plain, for the C++ side, or says why not. torch is used only if the caller has imported it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from kukri import _core


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_on_card(value: object) -> bool:
    """Whether it is a tensor of torch_npu."""
    return getattr(getattr(value, "device", None), "type", None) == "npu"


def dtype_name(dtype: Any) -> str:
    """The name of a NumPy or torch dtype, or of a scalar type such as np.float32."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


def bfloat16() -> Any:
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError("the result is bfloat16, which NumPy lacks; install ml_dtypes, or pass torch tensors") from None
    return np.dtype(ml_dtypes.bfloat16)


def plain_numpy(value: Any, owner: str) -> Any:
    """An aligned ndarray in the machine's byte order. `owner` names the argument in errors."""
    if not isinstance(value, np.ndarray | np.generic):
        if not hasattr(value, "__dlpack__"):
            raise TypeError(f"{owner} is a {type(value).__name__}; it must be a NumPy array or a torch tensor")
        try:
            value = np.from_dlpack(value)
        except Exception as error:
            raise TypeError(f"{owner} is a {type(value).__name__} that NumPy cannot read: {error}") from error
    if type(value).__name__ in ("MaskedArray", "MaskedConstant"):
        raise TypeError(f"{owner} is a masked array; choose what its holes hold with .filled()")
    name = _core.parse_dtype(dtype_name(value.dtype), owner)
    array = np.asarray(value)
    plain = array.dtype.isnative and array.flags.aligned
    return array.view(name) if plain else array.astype(name)


def require_dense(tensor: Any, owner: str) -> None:
    _core.parse_dtype(dtype_name(tensor.dtype), owner)
    if not tensor.is_cpu and not is_on_card(tensor):
        raise ValueError(f"{owner} is on device {tensor.device}; move it with .cpu()")
    if tensor.layout is not sys.modules["torch"].strided or tensor.is_nested:
        raise TypeError(f"{owner} is not a dense tensor; convert it with .to_dense()")


def plain_torch(tensor: Any, owner: str) -> Any:
    """An aligned tensor, as far as it has memory of its own."""
    require_dense(tensor, owner)
    try:
        address = tensor.data_ptr()
    except RuntimeError:
        return tensor
    if address <= tensor.storage_offset() * tensor.element_size():
        raise ValueError(f"{owner} has a shape, but no memory")
    return tensor.clone()


def torch_watcher() -> Callable[[], bool]:
    """Tells whether a tracer, a mode or forward differentiation would miss a call that bypasses the dispatcher."""
    torch = sys.modules["torch"]
    tracing, modes, forward = torch._C._is_tracing, torch._C._len_torch_dispatch_stack, torch.autograd.forward_ad
    return lambda: bool(tracing() or modes() or forward._current_level >= 0)
