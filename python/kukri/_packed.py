"""Weights that are packed once, for any number of calls."""

from typing import Any

from kukri import _arrays


class Packed:
    """An array that does not change, and what the CPU's kernels have made of it. Make one with `pack`."""

    __slots__ = ("_forms", "array")

    def __init__(self, array: Any) -> None:
        self.array = array
        self._forms: dict[str, object] = {}

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape)

    @property
    def dtype(self) -> Any:
        return self.array.dtype

    def __repr__(self) -> str:
        return f"Packed(shape={self.shape}, dtype={self.dtype})"

    def __reduce__(self) -> tuple[Any, ...]:
        # The packed order belongs to this machine.
        return Packed, (self.array,)


def pack(w: Any) -> Packed:
    """A copy of `w` that any operator takes in its place. It has no gradient.

    On the CPU, `linear`, `linear_swiglu`, the convolutions and `quant_matmul` with `quantize_x` put it in their own
    order at its first use, and later calls skip that work.
    """
    if isinstance(w, Packed):
        return w
    if _arrays.is_torch(w):
        _arrays.require_dense(w, "pack: w")
        return Packed(w.detach().clone().contiguous())
    return Packed(_arrays.plain_numpy(w, "pack: w").copy())
