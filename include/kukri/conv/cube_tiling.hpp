// Chooses a convolution's tiles for Atlas A2 and lays out its workspace, on the host.
#pragma once

#include <algorithm>
#include <cmath>

#include "kukri/conv/cube_plan.hpp"
#include "kukri/core/status.hpp"

namespace kukri {

/// A call, as far as it bears on its tiling and its workspace.
struct ConvWork {
    ConvShape shape;
    int64_t elementBytes = 2;
    bool prepacked = false;
    bool handsOver = false; ///< vector cores finish the tiles
};

struct ConvChoice {
    ConvTiling tiling{};
    int cores = 0;
    /// Bytes from the start of the workspace, where the packed filter is: of the images in NHWC, and of the rings.
    int64_t images = 0, rings = 0;
    size_t workspaceBytes = 0;
};

class ConvTiler {
    using Plan = detail::ConvCubePlan;

public:
    /// The shape must be valid, and not empty.
    ConvTiler(const ConvWork& work, int cores) : work_(work), cores_(cores), bundles_(work.shape, work.elementBytes) {}

    /// The image load's fields are narrow.
    Status CheckShape() const
    {
        for (const Slide& slide : {work_.shape.height, work_.shape.width}) {
            if (slide.stride > 63 ||
                Max(Max(slide.taps, slide.dilation), Max(slide.padding.before, slide.padding.after)) > 255)
                return Status::Error(
                    "Atlas A2 takes strides up to 63, and filter sides, dilations and padding up to 255");
        }
        if (bundles_.taps > 1024)
            return Status::Error("the filter has ", bundles_.taps, " taps, and Atlas A2 takes up to 1024");
        if (Check({1, 1, bundles_.c0}).Ok()) return {};
        return Status::Error("one window spans ", work_.shape.height.Reach(), 'x', work_.shape.width.Reach(),
                             " pixels, which is more than L1 holds");
    }

    Status Check(const ConvTiling& tiling) const
    {
        const auto refuse = [&](const auto&... reason) {
            return Status::Error("the tiling of ", tiling.pixels, " pixels, ", tiling.channels,
                                 " channels and a depth of ", tiling.depth, " is refused: ", reason...);
        };
        if (!InRange(tiling))
            return refuse("they must be 1 to 512, 1 to 256, and a multiple of ", bundles_.c0, " up to 8192");
        const Plan plan(work_.shape, tiling, work_.elementBytes);
        return Fits(plan)
                   ? Status{}
                   : refuse("it needs ", plan.tile.m * plan.tile.n * 4, " bytes of L0C and ", plan.bytesOfL1, " of L1");
    }

    /// Calls `visit(tiling, cycles)` for some legal tilings, with a rough estimate that only ranks them.
    template <class Visit>
    void ForEachCandidate(const Visit& visit) const
    {
        const Plan whole(work_.shape, {1, 1, bundles_.c0}, work_.elementBytes);
        for (const int64_t mostPixels : {512, 384, 256, 192, 128, 96, 64, 32, 16, 1}) {
            const int64_t pixels = mostPixels < whole.outWidth
                                       ? Even(whole.outWidth, mostPixels, Min(mostPixels, 16))
                                       : Even(whole.outHeight, mostPixels / whole.outWidth, 1) * whole.outWidth;
            for (const int64_t mostChannels : {256, 128, 64, 32, 16}) {
                const int64_t channels = Even(bundles_.outChannels, mostChannels, 16);
                for (const int64_t blocks : {64, 32, 16, 8, 4, 2, 1, 0}) {
                    const int64_t depth =
                        blocks == 0 ? bundles_.c0 * Min(bundles_.taps, pixels == 1 ? 1 : 16)
                                    : Min(blocks * bundles_.c0 * bundles_.taps, bundles_.Depth(bundles_.channels));
                    const ConvTiling tiling{pixels, channels, depth};
                    if (!InRange(tiling)) continue;
                    if (const Plan plan(work_.shape, tiling, work_.elementBytes); Fits(plan))
                        visit(tiling, Cycles(plan));
                }
            }
        }
    }

    /// For a legal tiling, or all zeros.
    ConvChoice Choose(ConvTiling tiling = {}) const
    {
        double best = HUGE_VAL;
        if (tiling.pixels == 0) {
            ForEachCandidate([&](const ConvTiling& candidate, double cycles) {
                if (cycles < best) best = cycles, tiling = candidate;
            });
        }
        const Plan plan(work_.shape, tiling, work_.elementBytes);
        const ConvShape& shape = work_.shape;
        const int64_t cores = Min(cores_, plan.Tasks());
        const int64_t images = work_.prepacked ? 0 : bundles_.PackedBytes(shape, work_.elementBytes);
        const int64_t rings =
            images +
            RoundUp(shape.ChannelsLast() ? 0 : shape.batch * shape.channels * shape.InPixels() * work_.elementBytes,
                    512);
        const int64_t slots = work_.handsOver ? cores * Arch::Npu::kHandOffStages : 0;
        return {tiling, static_cast<int>(cores), images, rings,
                static_cast<size_t>(rings + slots * plan.tile.m * plan.tile.n * 4)};
    }

private:
    /// The least multiple of `unit` that cuts `extent` into as few parts as `most` does.
    static int64_t Even(int64_t extent, int64_t most, int64_t unit)
    {
        return RoundUp(CeilDiv(extent, CeilDiv(extent, most)), unit);
    }

    bool InRange(const ConvTiling& tiling) const
    {
        return Min(Min(tiling.pixels, tiling.channels), tiling.depth) > 0 && tiling.pixels <= 512 &&
               tiling.channels <= 256 && tiling.depth <= 8192 && tiling.depth % bundles_.c0 == 0;
    }

    static bool Fits(const Plan& plan)
    {
        return plan.tile.m * plan.tile.n * 4 <= Plan::Chip::Capacity(Memory::L0C) &&
               plan.bytesOfL1 <= Plan::Chip::Capacity(Memory::L1);
    }

    /// A copy has only so many rows in flight, so a short one takes as long as 400 bytes.
    double Cycles(const Plan& plan) const
    {
        const auto real = [](int64_t value) { return static_cast<double>(value); };
        const auto fetch = [&](int64_t rows, int64_t elements) {
            return real(rows * Max(elements * work_.elementBytes, 400)) / 110;
        };
        const int64_t depth = bundles_.Depth(bundles_.channels);
        const double steps = real(CeilDiv(depth, plan.tile.k)), slices = steps * real(CeilDiv(plan.tile.k, plan.slice));
        const double m = real(CeilDiv(plan.rows * plan.cols, 16)), n = real(plan.tile.n / 16),
                     k = real(depth / bundles_.c0);
        const double multiplying = m * n * k * (work_.elementBytes == 4 ? 2 : 1) + 20 * slices;
        const double loading = k * (m * (plan.shape.width.stride > 1 ? 16 : 3) + 4 * n) + 20 * slices;
        const double fetching =
            steps * (fetch(plan.patchPixels, plan.patchChannels) + fetch(plan.tile.n, plan.tile.k) + 200);
        const double storing = 16 * m * real(Max(plan.tile.n * (work_.handsOver ? 4 : 2), 256)) / 86;
        const double all[] = {multiplying, loading, fetching};
        const double each = *std::max_element(all, all + 3) + (multiplying + loading + fetching) / 20 + storing + 300;
        return real(CeilDiv(plan.Tasks(), cores_)) * each + fetching / steps;
    }

    ConvWork work_;
    int64_t cores_;
    detail::Bundles bundles_;
};

} // namespace kukri
