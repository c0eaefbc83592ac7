"""Each operator as a MindSpore cell, through ``ops.Custom`` on the CPU.

MindSpore calls the same built library as every other front end: see docs/mindspore.md.
"""

from typing import Any

import mindspore
import numpy as np
from mindspore import nn, ops

from kukri import _loading
from kukri._functions import OPERATORS

__all__ = ["Operator"]

_DTYPES = {
    name: getattr(mindspore, "bool_" if name == "bool" else name)
    for name in ("float32", "float16", "bfloat16", "int8", "int32", "int64", "uint8", "bool")
}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


def _text(value: Any) -> str:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    if "\n" in text:
        raise ValueError(f"the setting {value!r} has a line break")
    return text


class Operator(nn.Cell):  # type: ignore[misc]
    """The operator `name`, of the catalogue or loaded, for tensors with the types of `examples`.

    The examples and options are a call as `kukri.NAME` takes it. The cell takes its tensors alone, in the order of the
    operator's inputs.
    """

    def __init__(self, name: str, /, *examples: Any, **options: Any) -> None:
        super().__init__()
        if name not in OPERATORS:
            raise ValueError(f"there is no operator {name!r}; load its project with kukri.load")
        op = OPERATORS[name]
        named = op.core.name(examples, options)
        for key in named.keys() & op.inputs.keys():
            if not isinstance(named[key], mindspore.Tensor):
                raise TypeError(f"{name}: {key} is a {type(named[key]).__name__}; it must be a MindSpore tensor")
            named[key] = _NAMES.get(named[key].dtype, str(named[key].dtype).lower()), named[key].shape
        outputs = op.core.infer(named)

        present = "".join("01"[key in named] for key in op.inputs)
        lines = ["kukri 1", name, named.get("target", ""), named.get("chip", ""), present]
        lines += [f"{spec.name}={_text(named[key])}" for key, spec in op.attributes.items() if key in named]
        self.settings = mindspore.Tensor(np.frombuffer("\n".join(map(_text, lines)).encode(), np.uint8).copy())

        library = _loading.SOURCES.get(name)
        entry = f"{library}:{name}_aot" if library else f"{_loading.cmake_prefix_path}/lib/libkukri_ops.so:kukri_aot"
        dtypes, pick = tuple(_DTYPES[dtype] for dtype, _ in outputs), slice(None) if len(outputs) > 1 else 0

        def shapes_for(_: Any, *shapes: Any) -> Any:
            keys = [key for key in op.inputs if key in named]
            if len(shapes) != len(keys):
                raise TypeError(f"{name}: this cell takes {', '.join(keys)}")
            given = {key: (named[key][0], shape) for key, shape in zip(keys, shapes, strict=True)}
            return tuple(tuple(shape) for _, shape in op.core.infer(named | given))[pick]

        self.custom = ops.Custom(entry, shapes_for, lambda *_: dtypes[pick], "aot")
        self.custom.set_device("CPU")

    def construct(self, *tensors: Any) -> Any:
        return self.custom(self.settings, *tensors)
