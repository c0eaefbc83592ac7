// Transposes a matrix of 16-bit or 32-bit words within UB.
#pragma once

#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;

template <class Bits>
KUKRI_DEVICE void Zero(const Address<Bits, Memory::UB>& place, int64_t count)
{
    AscendC::Duplicate(Native(place), Bits{0}, static_cast<int32_t>(count));
    AwaitVectorUnit();
}

/// `size` is that of `src`, which has room for a multiple of 16 rows.
/// Each repeat turns 16 rows of one block's width. They go along the longer side.
template <class Bits>
KUKRI_DEVICE void Turn(const Address<Bits, Memory::UB>& dst, int64_t dstPitch, const Address<Bits, Memory::UB>& src,
                       int64_t srcPitch, const Region& size)
{
    constexpr int64_t kWidth = Fractal<Bits>::kWidth;
    if (size.rows % 16 != 0) Zero(src + size.rows * srcPitch, (16 - size.rows % 16) * srcPitch);
    const int64_t down = CeilDiv(size.rows, 16);
    const int64_t across = CeilDiv(size.cols, kWidth);
    const bool along = across >= down;
    const int64_t repeats = along ? across : down;
    const int64_t dstStride = repeats == 1 ? 0 : (along ? dstPitch : 16 / kWidth);
    const int64_t srcStride = repeats == 1 ? 0 : (along ? 1 : 16 * srcPitch / kWidth);
    for (int64_t i = 0; i < (along ? down : across); ++i) {
        const int64_t row = along ? 16 * i : 0;
        const int64_t col = along ? 0 : kWidth * i;
        AscendC::LocalTensor<Bits> to[16];
        AscendC::LocalTensor<Bits> from[16];
        for (int64_t line = 0; line < 16; ++line) {
            from[line] = Native(src + ((row + line) * srcPitch + col));
            to[line] = Native(dst + ((col + line * kWidth / 16) * dstPitch + row + line * kWidth % 16));
        }
        AscendC::TransDataTo5HD(to, from,
                                {false, false, static_cast<uint8_t>(repeats), static_cast<uint16_t>(dstStride),
                                 static_cast<uint16_t>(srcStride)});
    }
}

} // namespace kukri::detail
