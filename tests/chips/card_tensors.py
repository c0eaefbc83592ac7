"""Calls an operator with stand-ins for torch_npu's tensors and streams, which the virtual NPU's ACL backs."""

import contextlib
import ctypes
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kukri

acl = ctypes.CDLL(str(Path(kukri.cmake_prefix_path, "lib/libkukri_sim.so")))
Pointer, Size = ctypes.c_void_p, ctypes.c_size_t
assert acl.aclrtSetDevice(0) == 0
stream = Pointer()
assert acl.aclrtCreateStream(ctypes.byref(stream)) == 0


class Tensor:
    device = SimpleNamespace(type="npu")

    def __init__(self, shape, dtype, values=None):
        self.shape, self.dtype, self.memory = tuple(shape), np.dtype(dtype), Pointer()
        self.bytes = Size(int(np.prod(shape)) * self.dtype.itemsize)
        assert self.bytes.value == 0 or acl.aclrtMalloc(ctypes.byref(self.memory), self.bytes, 0) == 0
        if values is not None:
            assert acl.aclrtMemcpy(self.memory, self.bytes, Pointer(values.ctypes.data), self.bytes, 1) == 0

    def numpy(self):
        # Only this stream is awaited, so the checker reports a kernel that ran on another.
        assert acl.aclrtSynchronizeStream(stream) == 0
        values = np.empty(self.shape, self.dtype)
        assert acl.aclrtMemcpy(Pointer(values.ctypes.data), self.bytes, self.memory, self.bytes, 2) == 0
        return values

    def cpu(self):
        values = self.numpy()
        return SimpleNamespace(data_ptr=lambda: values.ctypes.data)

    def stride(self):
        return [int(np.prod(self.shape[axis + 1 :])) for axis in range(len(self.shape))]

    def data_ptr(self):
        return self.memory.value or 0

    def contiguous(self):
        return self

    def to(self, dtype):
        return on_card(self.numpy().astype(dtype))

    def new_empty(self, shape, dtype):
        return Tensor(shape, dtype)


def on_card(values):
    return Tensor(values.shape, values.dtype, values)


import torch  # noqa: E402

npu = SimpleNamespace(
    device=lambda device: contextlib.nullcontext(), current_stream=lambda: SimpleNamespace(npu_stream=stream.value)
)
kukri.add(torch.ones(1), torch.ones(1))  # the extension keeps the real torch
dtypes = {name: name for name in ("float16", "float32", "uint8")}
sys.modules["torch"] = SimpleNamespace(npu=npu, compiler=torch.compiler, Tensor=torch.Tensor, **dtypes)

random = np.random.default_rng(0)
a, b, bias = (random.integers(-3, 4, shape).astype(np.float16) for shape in ((50, 40), (2, 40, 30), (2, 30)))
sizes = np.array([20, 30], np.int32)
c = kukri.grouped_matmul(*map(on_card, (a, b, sizes, bias)))
np.testing.assert_array_equal(c.numpy(), np.vstack([a[:20] @ b[0] + bias[0], a[20:] @ b[1] + bias[1]]))
with pytest.raises(ValueError, match="group"):
    kukri.grouped_matmul(*map(on_card, (a, b, -sizes)))
with pytest.raises(ValueError, match="b is not on"):
    kukri.grouped_matmul(on_card(a), b, on_card(sizes))
sys.modules["torch"] = torch
