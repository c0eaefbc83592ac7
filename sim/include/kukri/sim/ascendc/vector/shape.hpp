// Masks, repeats and strides: which lanes a vector instruction works on.
#pragma once

#include "kukri/sim/ascendc/constants.hpp"
#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct UnaryRepeatParams {
    KUKRI_SIM_CALL UnaryRepeatParams() {}
    KUKRI_SIM_CALL UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                                     bool halves = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(halves)
    {
    }

    uint32_t blockNumber = 8;
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false, halfBlock = false;
};

struct BinaryRepeatParams {
    KUKRI_SIM_CALL BinaryRepeatParams() {}
    KUKRI_SIM_CALL BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat,
                                      uint8_t src0Repeat, uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat)
    {
    }

    uint32_t blockNumber = 8;
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};

} // namespace AscendC

namespace kukri::sim {

/// A call's mask argument in either form: a number of lanes, or two words of bits.
struct Mask {
    template <class Integer, class = decltype(static_cast<uint64_t>(std::declval<Integer>()))>
    KUKRI_SIM_CALL Mask(Integer lanes) : low(static_cast<uint64_t>(lanes))
    {
    }
    KUKRI_SIM_CALL Mask(const uint64_t* words) : low(words[0]), high(words[1]), bitwise(true) {}

    uint64_t low, high = 0;
    bool bitwise = false;
};

/// In blocks, start to start.
struct Strides {
    int64_t block = 1, repeat = 8;
};

struct VectorShape {
    enum class Form : uint8_t { Count, SetsMask, UsesRegister };

    Form form;
    Mask mask;
    int64_t count; ///< of elements in the count form, otherwise of repeats
    Strides dst, src0, src1;
};

KUKRI_SIM_CALL inline VectorShape First(int64_t count) { return {VectorShape::Form::Count, 0, count, {}, {}, {}}; }

KUKRI_SIM_CALL inline VectorShape Repeats(bool setsMask, Mask mask, int64_t repeats, Strides dst, Strides src0 = {},
                                          Strides src1 = {})
{
    return {setsMask ? VectorShape::Form::SetsMask : VectorShape::Form::UsesRegister, mask, repeats, dst, src0, src1};
}

KUKRI_SIM_CALL inline VectorShape Repeats(bool setsMask, Mask mask, int64_t repeats,
                                          const AscendC::UnaryRepeatParams& p)
{
    return Repeats(setsMask, mask, repeats, Strides{p.dstBlkStride, p.dstRepStride}, {p.srcBlkStride, p.srcRepStride});
}

KUKRI_SIM_CALL inline VectorShape Repeats(bool setsMask, Mask mask, int64_t repeats,
                                          const AscendC::BinaryRepeatParams& p)
{
    return Repeats(setsMask, mask, repeats, {p.dstBlkStride, p.dstRepStride}, {p.src0BlkStride, p.src0RepStride},
                   {p.src1BlkStride, p.src1RepStride});
}

KUKRI_SIM_CALL void SetMaskBits(uint64_t high, uint64_t low);
KUKRI_SIM_CALL void SetMaskLanes(int64_t count, int64_t lanesPerRepeat);

} // namespace kukri::sim

namespace AscendC {

KUKRI_SIM_CALL void SetMaskCount();
KUKRI_SIM_CALL void SetMaskNorm();
KUKRI_SIM_CALL inline void ResetMask() { kukri::sim::SetMaskBits(~uint64_t{0}, ~uint64_t{0}); }

template <class T, MaskMode mode = MaskMode::NORMAL>
KUKRI_SIM_CALL void SetVectorMask(uint64_t high, uint64_t low)
{
    kukri::sim::SetMaskBits(high, low);
}

/// `mode` picks the encoding. It does not switch the mode.
template <class T, MaskMode mode = MaskMode::NORMAL>
KUKRI_SIM_CALL void SetVectorMask(int32_t count)
{
    if (mode == MaskMode::COUNTER) return kukri::sim::SetMaskBits(0, count);
    kukri::sim::SetMaskLanes(count, 256 / sizeof(T));
}

} // namespace AscendC
