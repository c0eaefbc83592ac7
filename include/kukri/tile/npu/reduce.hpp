// Reduces each row of a tile to one value. A block reduction takes one cycle a repeat where a whole one takes seven, so
// rows shrink eightfold at a time, which also sums them pairwise.
#pragma once

#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

template <Reduction kOp, class Lanes>
KUKRI_DEVICE void ReduceBlocks(const Address<float, Memory::UB>& dst, const Address<float, Memory::UB>& src,
                               int64_t repeats, const Lanes& lanes, int64_t dstStride, int64_t blockStride,
                               int64_t repeatStride)
{
    if constexpr (kOp == Reduction::Sum) {
        AscendC::BlockReduceSum(Native(dst), Native(src), repeats, lanes, dstStride, blockStride, repeatStride);
    } else {
        AscendC::BlockReduceMax(Native(dst), Native(src), repeats, lanes, dstStride, blockStride, repeatStride);
    }
}

/// One value for each block of each row.
template <Reduction kOp>
KUKRI_DEVICE UbTile Shrink(const Address<float, Memory::UB>& to, const UbTile& src)
{
    const int64_t cols = CeilDiv(src.cols, kBlockFloats);
    const UbTile dst{to, src.rows, cols, RoundUp(cols, kBlockFloats)};
    const bool oneRun = src.cols == src.pitch && src.cols % kRepeatFloats == 0;
    const Strokes strokes(oneRun ? UbTile{src.address, 1, Flat(src), Flat(src)} : src, 0, 1);
    for (int64_t i = 0; i < strokes.Count(); ++i) {
        const Strokes::Stroke at = strokes[i];
        ReduceBlocks<kOp>(to + (at.row * dst.pitch + at.col / kBlockFloats),
                          src.address + (at.row * src.pitch + at.col), at.repeats, static_cast<int32_t>(at.lanes),
                          strokes.GoDown() ? dst.pitch / kBlockFloats : 1, 1,
                          strokes.GoDown() ? src.pitch / kBlockFloats : 8);
    }
    AwaitVectorUnit();
    return dst;
}

/// For rows of one block: a repeat finishes eight of them.
template <Reduction kOp>
KUKRI_DEVICE void FinishByBlocks(const Address<float, Memory::UB>& values, const UbTile& src)
{
    const int64_t whole = src.rows / 8;
    const uint64_t eachRow = ((uint64_t{1} << src.cols) - 1) * 0x0101010101010101U;
    const uint64_t all[] = {eachRow, 0};
    const uint64_t last[] = {eachRow & ((uint64_t{1} << src.rows % 8 * 8) - 1), 0};
    const int64_t blocks = src.pitch / kBlockFloats;
    if (whole > 0) ReduceBlocks<kOp>(values, src.address, whole, all, 1, blocks, 8 * blocks);
    if (last[0] != 0) ReduceBlocks<kOp>(values + 8 * whole, src.address + 8 * whole * src.pitch, 1, last, 1, blocks, 0);
}

/// For rows of one repeat, when they are so few that starting an instruction costs more than running it.
template <Reduction kOp>
KUKRI_DEVICE void FinishByRepeats(const Address<float, Memory::UB>& values, const UbTile& src)
{
    const auto lanes = static_cast<int32_t>(src.cols);
    if constexpr (kOp == Reduction::Sum) {
        AscendC::WholeReduceSum(Native(values), Native(src.address), lanes, src.rows, 1, 1, src.pitch / kBlockFloats);
    } else {
        AscendC::WholeReduceMax(Native(values), Native(src.address), lanes, src.rows, 1, 1, src.pitch / kBlockFloats,
                                AscendC::ReduceOrder::ORDER_ONLY_VALUE);
    }
}

/// `dst` is spread, and has room for a multiple of 8 rows.
template <Reduction kOp>
KUKRI_DEVICE void Reduce(const UbTile& dst, UbTile src, const UbTile& spare)
{
    const int64_t finishable = src.rows <= 4 ? kRepeatFloats : kBlockFloats;
    Address<float, Memory::UB> unused = spare.address;
    while (src.cols > finishable) {
        src = Shrink<kOp>(unused, src);
        unused = unused + Flat(src);
    }
    src.cols > kBlockFloats ? FinishByRepeats<kOp>(unused, src) : FinishByBlocks<kOp>(unused, src);
    AwaitVectorUnit();
    AscendC::Brcb(Native(dst.address), Native(unused), static_cast<uint8_t>(CeilDiv(src.rows, 8)), {1, 8});
    AwaitVectorUnit();
}

/// The bitwise or of rows of `words`, which it overwrites.
KUKRI_DEVICE void FoldRows(const Address<uint16_t, Memory::UB>& dst, const Address<uint16_t, Memory::UB>& src,
                           int64_t rows, int64_t words)
{
    for (; rows > 1; rows -= rows / 2) {
        AscendC::Or(Native(src), Native(src), Native(src + (rows - rows / 2) * words),
                    static_cast<int32_t>(rows / 2 * words));
        AwaitVectorUnit();
    }
    AscendC::Or(Native(dst), Native(src), Native(src), static_cast<int32_t>(words));
    AwaitVectorUnit();
}

} // namespace kukri::detail
