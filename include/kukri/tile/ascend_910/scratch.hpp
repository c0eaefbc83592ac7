// The top of the 910's UB, where the instructions that it lacks are made from those that it has.
#pragma once

#include "kukri/arch/npu/ring.hpp"
#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

/// Each user has an area of its own, as they work on different pipes.
template <int64_t kStart, int64_t kSize>
struct ScratchArea {
    static constexpr int64_t kBytes = kSize, kEnd = kStart + kSize;

    template <class T>
    KUKRI_DEVICE static Address<T, Memory::UB> At(int64_t offset = 0)
    {
        return Address<T, Memory::UB>{kStart, kEnd} + offset;
    }
};

using ScratchOfTails = ScratchArea<Arch::Ascend910::Capacity(Memory::UB), 8 << 10>;
using ScratchOfVectors = ScratchArea<ScratchOfTails::kEnd, 2 << 10>;
using ScratchOfSums = ScratchArea<ScratchOfVectors::kEnd, 20 << 10>;
using ScratchOfTurns = ScratchArea<ScratchOfSums::kEnd, 16 << 10>;
static_assert(ScratchOfTurns::kEnd <= 248 << 10, "the vendor's calls use the rest");

/// The gap between runs of `blocks` that lie `pitch` elements apart, or -1 if DataCopy's field cannot hold it.
template <class T>
KUKRI_DEVICE int64_t GapOf(int64_t pitch, int64_t blocks)
{
    const int64_t gap = pitch / Fractal<T>::kWidth - blocks;
    return pitch % Fractal<T>::kWidth == 0 && gap >= 0 && gap <= UINT16_MAX ? gap : -1;
}

/// `count` runs of whole blocks, in one instruction if their pitches allow.
template <class T, Memory kTo, class Src>
KUKRI_DEVICE void CopyBlocks(const Address<T, kTo>& dst, int64_t dstPitch, const Src& src, int64_t srcPitch,
                             int64_t count, int64_t blocks)
{
    const int64_t dstGap = GapOf<T>(dstPitch, blocks), srcGap = GapOf<T>(srcPitch, blocks);
    const bool together = dstGap >= 0 && srcGap >= 0;
    AscendC::DataCopyParams params;
    params.blockCount = together ? count : 1;
    params.blockLen = blocks;
    params.srcStride = together ? srcGap : 0;
    params.dstStride = together ? dstGap : 0;
    for (int64_t run = 0; blocks > 0 && run < count; run += params.blockCount)
        AscendC::DataCopy(Native(dst + run * dstPitch), Native(src + run * srcPitch), params);
}

} // namespace kukri::detail
