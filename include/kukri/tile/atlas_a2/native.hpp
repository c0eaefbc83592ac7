// Our tensors as Ascend C's.
#pragma once

#include "kukri/core/tensor.hpp"

namespace kukri::detail {

KUKRI_DEVICE constexpr AscendC::TPosition PositionOf(Memory memory)
{
    switch (memory) {
        case Memory::L1: return AscendC::TPosition::A1;
        case Memory::L0A: return AscendC::TPosition::A2;
        case Memory::L0B: return AscendC::TPosition::B2;
        case Memory::L0C: return AscendC::TPosition::CO1;
        case Memory::UB: return AscendC::TPosition::VECCALC;
        default: return AscendC::TPosition::C2;
    }
}

/// Copies move pairs of int4 as bytes.
template <class T>
using NativeElement = std::conditional_t<std::is_same_v<const T, const Int4x2>, int8_t, std::remove_const_t<T>>;

template <class T, Memory kMemory>
KUKRI_DEVICE AscendC::LocalTensor<NativeElement<T>> Native(const Address<T, kMemory>& address)
{
    const auto elements = static_cast<uint32_t>((address.end - address.offset) / sizeof(T));
    return AscendC::LocalTensor<NativeElement<T>>(PositionOf(kMemory), static_cast<uint32_t>(address.offset), elements);
}

template <class T>
KUKRI_DEVICE AscendC::GlobalTensor<NativeElement<T>> Native(const Address<T, Memory::Global>& address)
{
    AscendC::GlobalTensor<NativeElement<T>> tensor;
    tensor.SetGlobalBuffer((__gm__ NativeElement<T>*)address.pointer);
    return tensor;
}

/// As arithmetic takes it.
template <class T, Memory kMemory>
KUKRI_DEVICE auto NativeValues(const Address<T, kMemory>& address)
{
    if constexpr (std::is_same_v<T, Int4x2>) {
        return Native(address).template ReinterpretCast<AscendC::int4b_t>();
    } else {
        return Native(address);
    }
}

} // namespace kukri::detail
