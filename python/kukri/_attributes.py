"""Makes the values of attributes plain, or says why not."""

from typing import Any

import numpy as np

from kukri._arrays import dtype_name

Attribute = bool | int | float | str | list[int]


def _integer(value: Any, owner: str) -> int:
    if not -(2**63) <= value < 2**63:
        raise ValueError(f"{owner} does not fit 64 bits")
    return int(value)


def plain(value: Any, owner: str) -> Attribute:
    if isinstance(value, list | tuple):
        if all(isinstance(item, int | np.integer) for item in value):
            return [_integer(item, owner) for item in value]
        raise TypeError(f"{owner} is a {type(value).__name__} of something other than integers")
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return _integer(value, owner)
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, type | np.dtype) or (type(value).__module__ == "torch" and type(value).__name__ == "dtype"):
        return dtype_name(value)
    raise TypeError(f"{owner} cannot be a {type(value).__name__}")
