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

template <class T, Memory kMemory>
KUKRI_DEVICE AscendC::LocalTensor<T> Native(const Address<T, kMemory>& address)
{
    const auto elements = static_cast<uint32_t>((address.end - address.offset) / sizeof(T));
    return AscendC::LocalTensor<T>(PositionOf(kMemory), static_cast<uint32_t>(address.offset), elements);
}

template <class T>
KUKRI_DEVICE AscendC::GlobalTensor<std::remove_const_t<T>> Native(const Address<T, Memory::Global>& address)
{
    using Element = std::remove_const_t<T>;
    AscendC::GlobalTensor<Element> tensor;
    tensor.SetGlobalBuffer(const_cast<__gm__ Element*>(address.pointer));
    return tensor;
}

} // namespace kukri::detail
