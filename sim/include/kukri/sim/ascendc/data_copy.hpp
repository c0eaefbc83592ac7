// DataCopy, Fill, and atomic stores.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct DataCopyParams {
    KUKRI_SIM_CALL DataCopyParams() {}
    KUKRI_SIM_CALL DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGapIn, uint16_t dstGapIn)
        : blockCount(count), blockLen(length), srcGap(srcGapIn), dstGap(dstGapIn)
    {
    }

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
};

} // namespace AscendC

namespace kukri::sim {

/// The 950 has wider fields, in which the emulator takes every chip's.
template <class Wide, class Wider>
struct ToFractals {
    KUKRI_SIM_CALL ToFractals() {}
    KUKRI_SIM_CALL ToFractals(uint16_t matrices, uint16_t rows, Wide cols, Wider srcMatrixPitch, Wider srcRowPitch,
                              uint16_t dstGroupPitch, uint16_t dstRowPitch, Wide dstMatrixPitch)
        : ndNum(matrices),
          nValue(rows),
          dValue(cols),
          srcNdMatrixStride(srcMatrixPitch),
          srcDValue(srcRowPitch),
          dstNzC0Stride(dstGroupPitch),
          dstNzNStride(dstRowPitch),
          dstNzMatrixStride(dstMatrixPitch)
    {
    }

    KUKRI_SIM_CALL ToFractals<uint32_t, uint64_t> Widened() const
    {
        return {ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride};
    }

    uint16_t ndNum = 0, nValue = 0;
    Wide dValue = 0;
    Wider srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Wide dstNzMatrixStride = 0;
};

using WideToFractals = ToFractals<uint32_t, uint64_t>;

} // namespace kukri::sim

namespace AscendC {

using Nd2NzParams =
    std::conditional_t<KUKRI_SIM_ARCH == 3510, kukri::sim::WideToFractals, kukri::sim::ToFractals<uint16_t, uint16_t>>;

struct Dn2NzParams {
    KUKRI_SIM_CALL Dn2NzParams() {}
    KUKRI_SIM_CALL Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t cols, uint64_t srcMatrixPitch,
                               uint64_t srcColumnPitch, uint16_t dstGroupPitch, uint16_t dstRowPitch,
                               uint32_t dstMatrixPitch)
        : dnNum(matrices),
          nValue(rows),
          dValue(cols),
          srcDnMatrixStride(srcMatrixPitch),
          srcDValue(srcColumnPitch),
          dstNzC0Stride(dstGroupPitch),
          dstNzNStride(dstRowPitch),
          dstNzMatrixStride(dstMatrixPitch)
    {
    }

    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    KUKRI_SIM_CALL Nz2NdParamsFull() {}
    KUKRI_SIM_CALL Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t srcMatrixPitch,
                                   uint16_t srcGroupPitch, uint16_t dstRowPitch, uint16_t dstMatrixPitch)
        : ndNum(matrices),
          nValue(rows),
          dValue(cols),
          srcNdMatrixStride(srcMatrixPitch),
          srcNStride(srcGroupPitch),
          dstDStride(dstRowPitch),
          dstNdMatrixStride(dstMatrixPitch)
    {
    }

    uint16_t ndNum = 1, nValue = 0, dValue = 0;
    uint16_t srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
};

struct SliceInfo {
    KUKRI_SIM_CALL SliceInfo() {}
    KUKRI_SIM_CALL SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t run, uint32_t extent = 0)
        : startIndex(first), endIndex(last), stride(gap), burstLen(run), shapeValue(extent)
    {
    }

    uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

/// Only the 910 reads these, between L0C and UB.
struct DataCopyEnhancedParams {
    KUKRI_SIM_CALL DataCopyEnhancedParams() {}
    KUKRI_SIM_CALL DataCopyEnhancedParams(BlockMode mode, DeqScale scaling, uint64_t scale, uint8_t storeMode,
                                          bool relu, pad_t padding, uint64_t pad)
        : blockMode(mode),
          deqScale(scaling),
          deqValue(scale),
          sidStoreMode(storeMode),
          isRelu(relu),
          padMode(padding),
          padValue(pad)
    {
    }

    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

template <class T>
struct InitConstValueParams {
    KUKRI_SIM_CALL InitConstValueParams() {}
    KUKRI_SIM_CALL InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value)
    {
    }
    KUKRI_SIM_CALL InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};
};

} // namespace AscendC

namespace kukri::sim {

enum class AtomicOp : uint8_t { None, Add, Max, Min, Unchanged };

struct Slices {
    const AscendC::SliceInfo* axes;
    const uint32_t* extents; ///< outermost first, for slices that give none
};

KUKRI_SIM_CALL void CopyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
                               const AscendC::DataCopyEnhancedParams& enhanced = {});
KUKRI_SIM_CALL void CopyElements(const Operand& dst, const Operand& src, uint32_t count);
KUKRI_SIM_CALL void CopyNdToNz(const Operand& dst, const Operand& src, const WideToFractals& params, bool fromColumns);
KUKRI_SIM_CALL void SetAtomic(AtomicOp op, Type type);

namespace cube {
KUKRI_SIM_CALL void Fill(const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, uint64_t value);
KUKRI_SIM_CALL void CopyToVectorCore(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
                                     int subBlock);
} // namespace cube

namespace vec {
KUKRI_SIM_CALL void CopyNzToNd(const Operand& dst, const Operand& src, const AscendC::Nz2NdParamsFull& params);
KUKRI_SIM_CALL void CopySlices(const Operand& dst, const Operand& src, const Slices& to, const Slices& from,
                               uint32_t rank);
KUKRI_SIM_CALL void FillGlobal(const Operand& dst, uint64_t count, uint64_t value);
} // namespace vec

} // namespace kukri::sim

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_COPIES(To, From, ...)                                                            \
    template <__VA_ARGS__>                                                                         \
    KUKRI_SIM_CALL void DataCopy(const To& dst, const From& src, const DataCopyParams& params,     \
                                 const DataCopyEnhancedParams& enhanced = {})                      \
    {                                                                                              \
        kukri::sim::CopyBursts(dst, src, params, enhanced);                                        \
    }                                                                                              \
    template <__VA_ARGS__>                                                                         \
    KUKRI_SIM_CALL void DataCopy(const To& dst, const From& src, uint32_t count)                   \
    {                                                                                              \
        kukri::sim::CopyElements(dst, src, count);                                                 \
    }                                                                                              \
    template <__VA_ARGS__>                                                                         \
    KUKRI_SIM_CALL void DataCopy(const To& dst, const From& src, const SliceInfo dstSlice[],       \
                                 const SliceInfo srcSlice[], uint32_t rank = 1)                    \
    {                                                                                              \
        const ShapeInfo to = dst.GetShapeInfo(), from = src.GetShapeInfo();                        \
        kukri::sim::vec::CopySlices(dst, src, {dstSlice, to.shape}, {srcSlice, from.shape}, rank); \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_COPIES(LocalTensor<T>, GlobalTensor<T>, class T)
KUKRI_SIM_COPIES(GlobalTensor<T>, LocalTensor<T>, class T)
KUKRI_SIM_COPIES(LocalTensor<T>, LocalTensor<U>, class T, class U = T)
#undef KUKRI_SIM_COPIES

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params)
{
    kukri::sim::CopyNdToNz(dst, src, params.Widened(), false);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params)
{
    kukri::sim::CopyNdToNz(dst, src, params.Widened(), false);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params)
{
    kukri::sim::CopyNdToNz(dst, src,
                           {params.dnNum, params.nValue, params.dValue, params.srcDnMatrixStride, params.srcDValue,
                            params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride},
                           true);
}

template <class T, uint8_t subBlockId = 0>
KUKRI_SIM_CALL void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    kukri::sim::cube::CopyToVectorCore(dst, src, params, subBlockId);
}

template <class T, uint8_t subBlockId = 0>
KUKRI_SIM_CALL void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    DataCopyL1ToUB<T, subBlockId>(dst, src, {1, static_cast<uint16_t>(kukri::sim::BytesOf<T>(count) / 32), 0, 0});
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params)
{
    kukri::sim::vec::CopyNzToNd(dst, src, params);
}

#define KUKRI_SIM_ATOMIC(Name, op)                                               \
    template <class T>                                                           \
    KUKRI_SIM_CALL void Name()                                                   \
    {                                                                            \
        kukri::sim::SetAtomic(kukri::sim::AtomicOp::op, kukri::sim::kTypeOf<T>); \
    }
KUKRI_SIM_ATOMIC(SetAtomicAdd, Add)
KUKRI_SIM_ATOMIC(SetAtomicMax, Max)
KUKRI_SIM_ATOMIC(SetAtomicMin, Min)
KUKRI_SIM_ATOMIC(SetAtomicType, Unchanged)
#undef KUKRI_SIM_ATOMIC

KUKRI_SIM_CALL inline void DisableDmaAtomic()
{
    kukri::sim::SetAtomic(kukri::sim::AtomicOp::None, kukri::sim::Type::Float);
}
KUKRI_SIM_CALL inline void SetAtomicNone() { DisableDmaAtomic(); }

template <class T>
KUKRI_SIM_CALL void InitOutput(const GlobalTensor<T>& dst, uint32_t count, PrimT<T> value = {})
{
    kukri::sim::vec::FillGlobal(dst, count, kukri::sim::BitsOf(value));
}

template <class T>
KUKRI_SIM_CALL void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value)
{
    kukri::sim::vec::FillGlobal(dst, count, kukri::sim::BitsOf(value));
}

template <class T>
KUKRI_SIM_CALL void Fill(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value)
{
    InitGlobalMemory(dst, count, value);
}

template <class T, class U = PrimT<T>>
KUKRI_SIM_CALL void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    kukri::sim::cube::Fill(dst, params.repeatTimes, params.blockNum, params.dstGap,
                           kukri::sim::BitsOf(params.initValue));
}

template <class T, class U = PrimT<T>>
KUKRI_SIM_CALL void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    Fill(dst, params);
}

} // namespace AscendC
