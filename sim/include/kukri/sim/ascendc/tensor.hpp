// Views of global and on-chip memory.
#pragma once

#include "kukri/sim/ascendc/position.hpp"

namespace kukri::sim {

KUKRI_SIM_CALL void CheckStaticTensor(Memory memory, uint64_t address, uint64_t bytes);
KUKRI_SIM_CALL uint64_t HostAddressOf(const Operand& tensor);

KUKRI_SIM_CALL void LoadScalar(void* value, const Operand& tensor, uint64_t index);
KUKRI_SIM_CALL void StoreScalar(const Operand& tensor, uint64_t index, const void* value);
/// An element that the kernel is about to read or write; which, is seen at its next call.
KUKRI_SIM_CALL uint64_t ReferToScalar(const Operand& tensor, uint64_t index);
KUKRI_SIM_CALL int32_t* UserTagOf(const uint8_t* block);

} // namespace kukri::sim

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

struct ShapeInfo {
    KUKRI_SIM_CALL ShapeInfo() {}
    KUKRI_SIM_CALL ShapeInfo(uint8_t rank, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, extents, rank, extents, format)
    {
    }
    KUKRI_SIM_CALL ShapeInfo(uint8_t rank, const uint32_t extents[], uint8_t originalRank,
                             const uint32_t originalExtents[], DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format)
    {
        for (int i = 0; i < rank && i < kMaxRank; ++i) shape[i] = extents[i];
        for (int i = 0; i < originalRank && i < kMaxRank; ++i) originalShape[i] = originalExtents[i];
    }

    static constexpr int kMaxRank = 8;
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[kMaxRank] = {}, originalShape[kMaxRank] = {};
    DataFormat dataFormat = DataFormat::ND;
};

KUKRI_SIM_CALL inline int GetShapeSize(const ShapeInfo& info)
{
    uint32_t size = 1;
    for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
    return static_cast<int>(size);
}

using TBufHandle = uint8_t*;
using TTagType = int32_t;

struct TBuffAddr {
    uint32_t dataLen = 0; // bytes
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
    uint32_t blockEnd = 0; ///< where the block that it lies in ends, whatever its own size becomes
    bool confined = false; ///< to a block of a TPipe, which SetSize cannot enlarge
};

template <class T>
class LocalTensor {
public:
    using PrimType = PrimT<T>;

    KUKRI_SIM_CALL LocalTensor() {}
    KUKRI_SIM_CALL LocalTensor(TPosition position, uint32_t address, uint32_t elements)
        : address_{static_cast<uint32_t>(kukri::sim::BytesOf<T>(elements)), address, nullptr,
                   static_cast<uint8_t>(position)}
    {
        address_.blockEnd = address + address_.dataLen;
        kukri::sim::CheckStaticTensor(kukri::sim::MemoryOf(position, KUKRI_SIM_ARCH == 1001), address,
                                      kukri::sim::BytesOf<T>(elements));
    }

    /// `dst = a + b` and its like, which are whole-tensor instructions.
    template <class Expression, class = typename Expression::IsTensorExpression>
    KUKRI_SIM_CALL void operator=(const Expression& expression) const
    {
        expression.StoreTo(*this);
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

    KUKRI_SIM_CALL PrimType GetValue(uint32_t index) const
    {
        PrimType value;
        kukri::sim::LoadScalar(&value, *this, index);
        return value;
    }

    template <class Value>
    KUKRI_SIM_CALL void SetValue(uint32_t index, Value value) const
    {
        const auto element = static_cast<PrimType>(value);
        kukri::sim::StoreScalar(*this, index, &element);
    }

    KUKRI_SIM_CALL PrimType& operator()(uint32_t index) const
    {
        return *reinterpret_cast<PrimType*>(kukri::sim::ReferToScalar(*this, index));
    }

    KUKRI_SIM_CALL uint32_t GetSize() const { return address_.dataLen * 2 / kukri::sim::BytesOf<T>(2); }
    KUKRI_SIM_CALL uint32_t GetLength() const { return address_.dataLen; }
    KUKRI_SIM_CALL void SetSize(uint32_t elements) { SetBufferLen(kukri::sim::BytesOf<T>(elements)); }
    KUKRI_SIM_CALL void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }

    KUKRI_SIM_CALL void SetAddr(const TBuffAddr& address) { address_ = address; }
    template <class U>
    KUKRI_SIM_CALL void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset)
    {
        SetAddr(source[offset].address_);
    }
    KUKRI_SIM_CALL void InitBuffer(uint32_t address, uint32_t elements)
    {
        address_ = {static_cast<uint32_t>(kukri::sim::BytesOf<T>(elements)), address, nullptr, address_.logicPos};
    }

    /// A pointer that a kernel may use, whose low 32 bits are the offset in the buffer.
    KUKRI_SIM_CALL uint64_t GetPhyAddr(uint32_t offset = 0) const { return kukri::sim::HostAddressOf((*this)[offset]); }
    KUKRI_SIM_CALL int32_t GetPosition() const { return address_.logicPos; }
    KUKRI_SIM_CALL TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    KUKRI_SIM_CALL TTagType GetUserTag() const { return *kukri::sim::UserTagOf(address_.bufferHandle); }
    KUKRI_SIM_CALL void SetUserTag(TTagType tag) { *kukri::sim::UserTagOf(address_.bufferHandle) = tag; }
    KUKRI_SIM_CALL ShapeInfo GetShapeInfo() const { return shape_; }
    KUKRI_SIM_CALL void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }

    KUKRI_SIM_CALL KUKRI_UNCOUNTED operator kukri::sim::Operand() const
    {
        const uint64_t own = address_.dataLen == 0 ? 0 : uint64_t{address_.bufferAddr} + address_.dataLen;
        const uint64_t end = own > address_.blockEnd && !address_.confined ? own : address_.blockEnd;
        // One that was put together by hand may have no size at all.
        return {kukri::sim::MemoryOf(static_cast<TPosition>(address_.logicPos), KUKRI_SIM_ARCH == 1001),
                kukri::sim::kTypeOf<T>, sizeof(PrimType), address_.bufferAddr,
                end == 0 ? UINT32_MAX : (end + 31) / 32 * 32};
    }

    TBuffAddr address_;

private:
    ShapeInfo shape_;
};

template <class T>
class GlobalTensor {
public:
    using PrimType = PrimT<T>;

    KUKRI_SIM_CALL GlobalTensor() {}

    KUKRI_SIM_CALL void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t elements = 0)
    {
        address_ = origin_ = reinterpret_cast<uint64_t>(buffer);
        size_ = elements;
        bypass_ = 0; // on a card the hint is part of the address
    }

    KUKRI_SIM_CALL GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor view = *this;
        view.address_ += kukri::sim::BytesOf<T>(offset);
        return view;
    }

    KUKRI_SIM_CALL PrimType GetValue(uint64_t index) const
    {
        std::remove_const_t<PrimType> value;
        kukri::sim::LoadScalar(&value, *this, index);
        return value;
    }

    KUKRI_SIM_CALL void SetValue(uint64_t index, PrimType value) { kukri::sim::StoreScalar(*this, index, &value); }

    KUKRI_SIM_CALL __gm__ PrimType& operator()(uint64_t index) const
    {
        return *reinterpret_cast<__gm__ PrimType*>(kukri::sim::ReferToScalar(*this, index));
    }

    KUKRI_SIM_CALL const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
    KUKRI_SIM_CALL __gm__ PrimType* GetPhyAddr(uint64_t offset) const
    {
        return reinterpret_cast<__gm__ PrimType*>(address_ + kukri::sim::BytesOf<T>(offset));
    }

    KUKRI_SIM_CALL uint64_t GetSize() const { return size_; }
    KUKRI_SIM_CALL ShapeInfo GetShapeInfo() const { return shape_; }
    KUKRI_SIM_CALL void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }

    /// Changes no result.
    template <CacheRwMode accesses = CacheRwMode::RW>
    KUKRI_SIM_CALL void SetL2CacheHint(CacheMode mode)
    {
        constexpr auto kBits = static_cast<uint8_t>(accesses);
        bypass_ = mode == CacheMode::CACHE_MODE_DISABLE ? bypass_ | kBits : bypass_ & ~kBits;
    }

    KUKRI_SIM_CALL operator kukri::sim::Operand() const
    {
        return {kukri::sim::Memory::GM, kukri::sim::kTypeOf<T>, sizeof(PrimType), address_, origin_, false, bypass_};
    }

private:
    uint64_t address_ = 0, origin_ = 0, size_ = 0;
    uint8_t bypass_ = 0;
    ShapeInfo shape_;
};

/// Hands out one memory from address 0, with no rounding and no way back.
template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                                TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition kDefault = kPositions[static_cast<int>(hardware)];

public:
    template <TPosition position, class T>
    KUKRI_SIM_CALL LocalTensor<T> Alloc(uint32_t elements)
    {
        static_assert(kukri::sim::MemoryOf(position, KUKRI_SIM_ARCH == 1001) ==
                          kukri::sim::MemoryOf(kDefault, KUKRI_SIM_ARCH == 1001),
                      "the position is not in this allocator's memory");
        const LocalTensor<T> tensor(position, cursor_, elements);
        cursor_ += tensor.GetLength();
        return tensor;
    }
    template <TPosition position, class T, uint32_t elements>
    KUKRI_SIM_CALL LocalTensor<T> Alloc()
    {
        return Alloc<position, T>(elements);
    }
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> Alloc(uint32_t elements)
    {
        return Alloc<kDefault, T>(elements);
    }
    template <class T, uint32_t elements>
    KUKRI_SIM_CALL LocalTensor<T> Alloc()
    {
        return Alloc<kDefault, T>(elements);
    }

    KUKRI_SIM_CALL uint32_t GetCurAddr() const { return cursor_; }

private:
    uint32_t cursor_ = 0;
};

} // namespace AscendC
