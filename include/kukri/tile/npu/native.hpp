// Our tensors as Ascend C's.
#pragma once

#include "kukri/arch/arch.hpp"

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

/// Copies move the types that only a cube knows as bytes.
template <class T, class Bare = std::remove_const_t<T>>
using NativeElement = std::conditional_t<kIsOneOf<Bare, Int4x2, Float8E8M0> || kIsSmallFloat<Bare>, int8_t, Bare>;

// clang-format off
template <class T> struct NativeValue { using Type = T; };
template <class T> struct NativeValue<Mx<T>> : NativeValue<T> {};
template <> struct NativeValue<Int4x2> { using Type = AscendC::int4b_t; };
template <> struct NativeValue<Float8E4M3> { using Type = fp8_e4m3fn_t; };
template <> struct NativeValue<Float8E5M2> { using Type = fp8_e5m2_t; };
template <> struct NativeValue<Float8E8M0> { using Type = fp8_e8m0_t; };
template <> struct NativeValue<Float4x2E2M1> { using Type = fp4x2_e2m1_t; };
template <> struct NativeValue<Float4x2E1M2> { using Type = fp4x2_e1m2_t; };
// clang-format on

template <class T, Memory kMemory>
KUKRI_DEVICE AscendC::LocalTensor<NativeElement<T>> Native(const Address<T, kMemory>& address)
{
    const auto offset = static_cast<uint32_t>(address.offset),
               bytes = static_cast<uint32_t>(address.end - address.offset);
    if constexpr (Arch::Npu::kCoupled) { // which lacks the constructor below
        AscendC::TBuffAddr place;
        place.dataLen = bytes;
        place.bufferAddr = offset;
        place.logicPos = static_cast<uint8_t>(PositionOf(kMemory));
        AscendC::LocalTensor<NativeElement<T>> tensor;
        tensor.SetAddr(place);
        return tensor;
    } else {
        return AscendC::LocalTensor<NativeElement<T>>(PositionOf(kMemory), offset, bytes / sizeof(T));
    }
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
    if constexpr (std::is_same_v<NativeElement<T>, T>) {
        return Native(address);
    } else {
        return Native(address).template ReinterpretCast<typename NativeValue<T>::Type>();
    }
}

template <class To, class From, Memory kMemory>
KUKRI_DEVICE Address<To, kMemory> As(const Address<From, kMemory>& address)
{
    return {address.offset, address.end};
}

} // namespace kukri::detail
