// NumPy arrays and torch tensors, in and out, with no copy. Whatever is unusual is left to kukri/_arrays.py.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "kukri/ops/tensor.hpp"

namespace kukri::python {

namespace nb = nanobind;

/// An input as its owner describes it.
struct Array {
    bool Present() const { return owner.is_valid(); }
    ops::TensorDesc Describe() const;

    nb::object owner;
    simd::DType type{};
    const void* data = nullptr;
    size_t rank = 0;
    const int64_t *shape = nullptr, *strides = nullptr;
    int64_t strideUnit = 1; ///< NumPy counts bytes
};

enum class Import : uint8_t {
    NumPy,
    Torch,
    Card,     ///< a tensor of torch_npu
    Dispatch, ///< a tensor whose use PyTorch must see: it needs a gradient, or is more than plain memory
};

void ImportNumPy();

/// `name` is for errors. With `dispatched`, PyTorch has seen the call already.
Import Read(nb::handle value, nb::handle name, bool dispatched, Array& array);

/// Whether PyTorch is tracing, or has a mode that must see every call.
bool TorchIsWatching();

/// A new dense array, and its memory.
std::pair<nb::object, void*> Allocate(const ops::TensorDesc& desc, bool torch);

} // namespace kukri::python
