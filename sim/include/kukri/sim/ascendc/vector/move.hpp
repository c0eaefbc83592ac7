// Filling, copying and gathering within UB.
#pragma once

#include "kukri/sim/ascendc/vector/shape.hpp"

namespace AscendC {

struct CopyRepeatParams {
    KUKRI_SIM_CALL CopyRepeatParams() {}
    KUKRI_SIM_CALL CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat)
    {
    }

    uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

struct BrcbRepeatParams {
    KUKRI_SIM_CALL BrcbRepeatParams() {}
    KUKRI_SIM_CALL BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock)
    {
    }

    uint32_t blockNumber = 8;
    uint16_t dstRepStride = 8, dstBlkStride = 1;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct GatherRepeatParams : BrcbRepeatParams {
    KUKRI_SIM_CALL GatherRepeatParams() {}
    KUKRI_SIM_CALL GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat) : BrcbRepeatParams(dstBlock, dstRepeat) {}
};

} // namespace AscendC

namespace kukri::sim::vec {
KUKRI_SIM_CALL void Duplicate(const Operand& dst, uint64_t value, const VectorShape& shape);
KUKRI_SIM_CALL void Copy(const Operand& dst, const Operand& src, const VectorShape& shape);
KUKRI_SIM_CALL void Brcb(const Operand& dst, const Operand& src, int64_t repeats, Strides strides);
KUKRI_SIM_CALL void Enumerate(const Operand& dst, uint64_t first, const VectorShape& shape);
KUKRI_SIM_CALL void Gather(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                           const VectorShape& shape);
KUKRI_SIM_CALL void GatherBlocks(const Operand& dst, const Operand& src, const Operand& offsets, int64_t repeats,
                                 Strides strides);
} // namespace kukri::sim::vec

namespace AscendC {

template <class T>
KUKRI_SIM_CALL void Duplicate(const LocalTensor<T>& dst, const kukri::sim::Scalar<T>& value, int32_t count)
{
    kukri::sim::vec::Duplicate(dst, kukri::sim::BitsOf(value), kukri::sim::First(count));
}

template <class T, bool isSetMask = true>
KUKRI_SIM_CALL void Duplicate(const LocalTensor<T>& dst, const kukri::sim::Scalar<T>& value, kukri::sim::Mask mask,
                              uint8_t repeats, uint16_t dstBlockStride, uint8_t dstRepeatStride)
{
    using namespace kukri::sim;
    vec::Duplicate(dst, BitsOf(value), Repeats(isSetMask, mask, repeats, Strides{dstBlockStride, dstRepeatStride}));
}

template <class T, bool isSetMask = true>
KUKRI_SIM_CALL void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, kukri::sim::Mask mask, uint8_t repeats,
                         const CopyRepeatParams& p)
{
    kukri::sim::vec::Copy(
        dst, src, Repeats(isSetMask, mask, repeats, {p.dstStride, p.dstRepeatSize}, {p.srcStride, p.srcRepeatSize}));
}

template <class T>
KUKRI_SIM_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats,
                         const BrcbRepeatParams& params)
{
    kukri::sim::vec::Brcb(dst, src, repeats, {params.dstBlkStride, params.dstRepStride});
}

template <class T>
KUKRI_SIM_CALL void CreateVecIndex(const LocalTensor<T>& dst, const kukri::sim::Scalar<T>& first, uint32_t count)
{
    kukri::sim::vec::Enumerate(dst, kukri::sim::BitsOf(first), kukri::sim::First(count));
}

template <class T>
KUKRI_SIM_CALL void CreateVecIndex(const LocalTensor<T>& dst, const kukri::sim::Scalar<T>& first, kukri::sim::Mask mask,
                                   uint8_t repeats, uint16_t dstBlkStride, uint8_t dstRepStride)
{
    using namespace kukri::sim;
    vec::Enumerate(dst, BitsOf(first), Repeats(true, mask, repeats, Strides{dstBlkStride, dstRepStride}));
}

template <class T>
KUKRI_SIM_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           uint32_t base, uint32_t count)
{
    kukri::sim::vec::Gather(dst, src, offsets, base, kukri::sim::First(count));
}

template <class T>
KUKRI_SIM_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           uint32_t base, kukri::sim::Mask mask, uint8_t repeats, uint16_t dstRepStride)
{
    kukri::sim::vec::Gather(dst, src, offsets, base,
                            Repeats(true, mask, repeats, kukri::sim::Strides{1, dstRepStride}));
}

template <class T>
KUKRI_SIM_CALL void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                            uint8_t repeats, const GatherRepeatParams& params)
{
    kukri::sim::vec::GatherBlocks(dst, src, offsets, repeats, {params.dstBlkStride, params.dstRepStride});
}

} // namespace AscendC
