// How a convolution is cut up on an NPU. Its GEMM has a row for each output pixel, a column for each output channel,
// and K in the order in which the image load makes it: (C1, y, x, C0).
#pragma once

#include "kukri/conv/arguments.hpp"
#include "kukri/gemm/task.hpp"

namespace kukri::detail {

/// Groups of few channels would leave the cube's fractals nearly empty. So neighbours form a bundle, which is one
/// product with a block-diagonal filter. The packed filter has a row of K for each output channel.
struct Bundles {
    KUKRI_HOST_DEVICE Bundles(const ConvShape& shape, int64_t elementBytes)
        : c0(32 / elementBytes),
          taps(shape.Taps()),
          groups(Max(Min(32 / (shape.channels / shape.groups), shape.groups), 1)),
          count(CeilDiv(shape.groups, groups)),
          channels(shape.channels / shape.groups * groups),
          outChannels(shape.outChannels / shape.groups * groups),
          pitch(Depth(channels) * elementBytes <= 512 ? Depth(channels) : RoundUp(Depth(channels), 16 * c0))
    {
    }

    KUKRI_HOST_DEVICE int64_t Depth(int64_t ofChannels) const { return RoundUp(ofChannels, c0) * taps; }
    /// The packed filter's part of a workspace.
    KUKRI_HOST_DEVICE int64_t PackedBytes(const ConvShape& shape, int64_t elementBytes) const
    {
        return RoundUp(shape.outChannels * pitch * elementBytes, 512);
    }
    KUKRI_HOST_DEVICE bool HasZeros() const { return groups > 1 || channels % c0 != 0; }

    int64_t c0, taps;
    int64_t groups, count;
    int64_t channels, outChannels; ///< of each but the last, which may have fewer
    int64_t pitch;                 ///< of the packed filter
};

/// A tile is whole rows of the result or a part of one row, so its pixels are consecutive and its patch is a rectangle.
struct ConvCubePlan {
    using Chip = Arch::Npu;

    KUKRI_HOST_DEVICE ConvCubePlan(const ConvShape& given, const ConvTiling& tiling, int64_t elementBytes)
        : shape(Flattened(given)),
          bundles(shape, elementBytes),
          outHeight(shape.height.Outputs()),
          outWidth(shape.width.Outputs()),
          rows(Max(Min(tiling.pixels / outWidth, outHeight), 1)),
          cols(Min(tiling.pixels, outWidth)),
          tilesDown(CeilDiv(outHeight, rows)),
          tilesAcross(CeilDiv(outWidth, cols)),
          tilesOfChannels(CeilDiv(bundles.outChannels, tiling.channels))
    {
        const int64_t side = Max(16, bundles.c0), unit = bundles.taps * bundles.c0;
        tile = {RoundUp(rows * cols, side), RoundUp(tiling.channels, side), tiling.depth};
        slice = Min(Chip::Capacity(Memory::L0A) / 2 / elementBytes / Max(tile.m, tile.n) / side * side,
                    RoundUp(tile.k, side));
        patchPixels = Min(shape.height.Reach(rows), shape.height.extent) *
                      (cols == outWidth ? shape.width.extent : Min(shape.width.Reach(cols), shape.width.extent));
        const int64_t touched = CeilDiv(tile.k, unit) + (tile.k % unit == 0 || unit % tile.k == 0 ? 0 : 1);
        patchChannels = Min(touched * bundles.c0, RoundUp(bundles.channels, bundles.c0));
        patchBytes = patchPixels * patchChannels * elementBytes;
        bytesOfL1 = 2 * (patchBytes + tile.k * tile.n * elementBytes + RoundUp(tile.n, 32) * 4);
    }

    KUKRI_HOST_DEVICE int64_t Tasks() const
    {
        return shape.batch * tilesDown * tilesAcross * bundles.count * tilesOfChannels;
    }

    ConvShape shape;
    Bundles bundles;
    int64_t outHeight, outWidth;
    int64_t rows, cols; ///< of a tile
    int64_t tilesDown, tilesAcross, tilesOfChannels;
    GemmShape tile{};
    int64_t slice = 0;                                          ///< of K in L0
    int64_t patchPixels = 0, patchChannels = 0, patchBytes = 0; ///< the most of a step
    int64_t bytesOfL1 = 0;

private:
    /// Where each output reads one pixel of its own, the image is one long row.
    KUKRI_HOST_DEVICE static ConvShape Flattened(ConvShape shape)
    {
        if (shape.Taps() > 1 || shape.height.stride > 1 || shape.width.stride > 1 ||
            shape.OutPixels() != shape.InPixels())
            return shape;
        shape.width = {shape.InPixels()};
        shape.height = {};
        return shape;
    }
};

/// One core's tiles. Those that share a patch are neighbours, and run at the same time.
class ConvTasks {
public:
    KUKRI_DEVICE ConvTasks(const ConvCubePlan& plan, int64_t channels, int64_t core, int64_t cores)
        : plan_(plan), channels_(channels), next_(core), cores_(cores), count_(plan.Tasks())
    {
    }

    /// `offsets.a` is the first input channel, and the last outer index the image.
    KUKRI_DEVICE Task Next()
    {
        const Bundles& bundles = plan_.bundles;
        while (next_ < count_) {
            int64_t index = next_;
            next_ += cores_;
            const int64_t within = TakeDigit(index, plan_.tilesOfChannels) * channels_,
                          bundle = TakeDigit(index, bundles.count);
            const int64_t x = TakeDigit(index, plan_.tilesAcross) * plan_.cols,
                          y = TakeDigit(index, plan_.tilesDown) * plan_.rows;
            const int64_t channel = bundle * bundles.channels, out = bundle * bundles.outChannels + within;
            const int64_t cols = Min(Min(channels_, bundles.outChannels - within), plan_.shape.outChannels - out);
            if (cols <= 0) continue;
            return {{y * plan_.outWidth + x, out,
                     Min(plan_.rows, plan_.outHeight - y) * Min(plan_.cols, plan_.outWidth - x), cols},
                    0,
                    bundles.Depth(Min(bundles.channels, plan_.shape.channels - channel)),
                    {channel, 0, index * plan_.outHeight * plan_.outWidth * plan_.shape.outChannels},
                    {0, 0, 0, index}};
        }
        return {};
    }

private:
    const ConvCubePlan& plan_;
    int64_t channels_, next_, cores_, count_;
};

} // namespace kukri::detail
