// From a kernel call's run-time description to C++ types.
#pragma once

#include "backend/backend.hpp"
#include "kukri/core/types.hpp"

namespace kukri::ops {

/// Calls `launch(T{})` with the floating-point type that `type` names.
template <class Launch>
auto WithFloatType(DType type, const Launch& launch)
{
    if (type == DType::Float16) return launch(half{});
    if (type == DType::BFloat16) return launch(bfloat16_t{});
    return launch(float{});
}

/// The same, or with int8_t.
template <class Launch>
auto WithOperandType(DType type, const Launch& launch)
{
    return type == DType::Int8 ? launch(int8_t{}) : WithFloatType(type, launch);
}

template <class T>
const T* In(const KernelCall& call, int index)
{
    return static_cast<const T*>(call.inputs[index]);
}

template <class T>
T* Out(const KernelCall& call, int index = 0)
{
    return static_cast<T*>(call.outputs[index]);
}

template <class Data>
const Data& TilingOf(const KernelCall& call)
{
    return *static_cast<const Data*>(call.tilingData);
}

} // namespace kukri::ops
