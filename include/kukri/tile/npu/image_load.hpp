// The load that unfolds an image on its way from L1 into L0A.
#pragma once

#include "kukri/core/slide.hpp"
#include "kukri/tile/npu/copy.hpp"

namespace kukri {

/// A part of the matrix that has a row for each window of an NC1HWC0 image, and K in the order (C1, y, x, C0).
template <class T>
struct Unfolded {
    Address<T, Memory::L1> image;
    Slide down, across;
    int64_t channels; ///< a multiple of C0
    int64_t row = 0, col = 0;

    /// It starts at the corner of a fractal, and has all the rows from there on.
    KUKRI_DEVICE Unfolded Tile(const Region& region) const
    {
        return {image, down, across, channels, row + region.row, col + region.col};
    }
};

template <class T, class Layout>
KUKRI_DEVICE void Copy(const Tensor<T, Layout, Memory::L0A>& dst, const Unfolded<T>& src)
{
    if (src.down.extent == 0 || src.across.extent == 0) return Clear(dst);
    AscendC::LoadData3DParamsV2<T> params;
    params.padList[0] = src.across.padding.before;
    params.padList[1] = src.across.padding.after;
    params.padList[2] = src.down.padding.before;
    params.padList[3] = src.down.padding.after;
    params.l1H = src.down.extent;
    params.l1W = src.across.extent;
    params.channelSize = src.channels;
    params.strideH = src.down.stride;
    params.strideW = src.across.stride;
    params.filterH = src.down.taps;
    params.filterW = src.across.taps;
    params.dilationFilterH = src.down.dilation;
    params.dilationFilterW = src.across.dilation;
    params.kStartPt = src.col;
    params.kExtension = dst.Cols();
    detail::LoadWindows(dst, src.image, params, src.row);
}

} // namespace kukri
