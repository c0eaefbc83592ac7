// From a kernel call's run-time description to C++ types.
#pragma once

#include "backend/launchers.hpp"
#include "kukri/core/types.hpp"

namespace kukri::ops {

constexpr bool kOnCpu = std::is_same_v<Arch::Target, Arch::Cpu>;
template <class T>
constexpr bool kMultiplies = Arch::Target::kMultiplies<T>;

/// Calls `launch(T{})` with the floating-point type that `type` names. The host has refused those that the chip lacks.
template <class Launch>
auto WithFloatType(DType type, const Launch& launch)
{
    if (type == DType::Float16) return launch(half{});
    if constexpr (kMultiplies<bfloat16_t>) {
        if (type == DType::BFloat16) return launch(bfloat16_t{});
    }
    return launch(float{});
}

/// The same for the operands of a product.
template <class Launch>
auto WithMultipliedType([[maybe_unused]] DType type, const Launch& launch)
{
    if constexpr (kMultiplies<float>) {
        return WithFloatType(type, launch);
    } else {
        return launch(half{});
    }
}

/// The same, or with int8_t.
template <class Launch>
auto WithOperandType(DType type, const Launch& launch)
{
    return type == DType::Int8 ? launch(int8_t{}) : WithMultipliedType(type, launch);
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
