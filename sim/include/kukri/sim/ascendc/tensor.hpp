// Views of global and on-chip memory.
#pragma once

#include "kukri/sim/operand.hpp"

namespace AscendC {

using ::int4b_t;

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

} // namespace AscendC

namespace kukri::sim {

KUKRI_SIM_CALL constexpr Memory MemoryOf(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    switch (position) {
        case P::GM:
        case P::CO2: return Memory::GM;
        case P::VECIN:
        case P::VECOUT:
        case P::VECCALC: return Memory::UB;
        case P::A1:
        case P::B1:
        case P::C1:
        case P::SPM:
        case P::TSCM: return Memory::L1;
        case P::A2: return Memory::L0A;
        case P::B2: return Memory::L0B;
        case P::CO1: return Memory::L0C;
        case P::C2: return Memory::BT;
        case P::C2PIPE2GM: return Memory::FB;
        default: return Memory::None;
    }
}

KUKRI_SIM_ENTRY void CheckStaticTensor(Memory memory, uint64_t address, uint64_t bytes);
KUKRI_SIM_ENTRY uint64_t HostAddressOf(const Operand& tensor);

} // namespace kukri::sim

namespace AscendC {

using TBufHandle = uint8_t*;

struct TBuffAddr {
    uint32_t dataLen = 0; // bytes
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
};

template <class T>
class LocalTensor {
public:
    using PrimType = T;

    KUKRI_SIM_CALL LocalTensor() {}
    KUKRI_SIM_CALL LocalTensor(TPosition position, uint32_t address, uint32_t elements)
        : address_{static_cast<uint32_t>(kukri::sim::BytesOf<T>(elements)), address, nullptr,
                   static_cast<uint8_t>(position)}
    {
        kukri::sim::CheckStaticTensor(kukri::sim::MemoryOf(position), address, kukri::sim::BytesOf<T>(elements));
    }

    KUKRI_SIM_CALL LocalTensor operator[](uint32_t offset) const
    {
        const auto bytes = static_cast<uint32_t>(kukri::sim::BytesOf<T>(offset));
        LocalTensor view = *this;
        view.address_.bufferAddr += bytes;
        view.address_.dataLen -= bytes < address_.dataLen ? bytes : address_.dataLen;
        return view;
    }

    template <class U>
    KUKRI_SIM_CALL LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> view;
        view.SetAddr(address_);
        return view;
    }

    KUKRI_SIM_CALL void SetAddr(const TBuffAddr& address) { address_ = address; }
    KUKRI_SIM_CALL uint32_t GetSize() const { return address_.dataLen * 2 / kukri::sim::BytesOf<T>(2); }
    /// A pointer that a kernel may use, whose low 32 bits are the offset in the buffer.
    KUKRI_SIM_CALL uint64_t GetPhyAddr(uint32_t offset = 0) const { return kukri::sim::HostAddressOf((*this)[offset]); }
    KUKRI_SIM_CALL int32_t GetPosition() const { return address_.logicPos; }

    KUKRI_SIM_CALL operator kukri::sim::Operand() const
    {
        return {kukri::sim::MemoryOf(static_cast<TPosition>(address_.logicPos)), kukri::sim::kTypeOf<T>, sizeof(T),
                address_.bufferAddr, uint64_t{address_.bufferAddr} + address_.dataLen};
    }

    TBuffAddr address_;
};

template <class T>
class GlobalTensor {
public:
    using PrimType = T;

    KUKRI_SIM_CALL GlobalTensor() {}

    KUKRI_SIM_CALL void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements = 0)
    {
        address_ = origin_ = reinterpret_cast<uint64_t>(buffer);
        size_ = elements;
    }

    KUKRI_SIM_CALL GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor view = *this;
        view.address_ += kukri::sim::BytesOf<T>(offset);
        return view;
    }

    KUKRI_SIM_CALL uint64_t GetSize() const { return size_; }

    KUKRI_SIM_CALL operator kukri::sim::Operand() const
    {
        return {kukri::sim::Memory::GM, kukri::sim::kTypeOf<T>, sizeof(T), address_, origin_};
    }

private:
    uint64_t address_ = 0, origin_ = 0, size_ = 0;
};

} // namespace AscendC
