// How a filter slides along one axis of an image.
#pragma once

#include "kukri/core/shape.hpp"

namespace kukri {

/// The zeros at the two ends of an axis. One number serves for both.
struct Padding {
    KUKRI_HOST_DEVICE constexpr Padding(int64_t both = 0) : before(both), after(both) {}
    KUKRI_HOST_DEVICE constexpr Padding(int64_t atStart, int64_t atEnd) : before(atStart), after(atEnd) {}

    int64_t before, after;
};

struct Slide {
    int64_t extent = 1; ///< of the image
    int64_t taps = 1;   ///< of the filter
    int64_t stride = 1;
    Padding padding{};
    int64_t dilation = 1;

    KUKRI_HOST_DEVICE constexpr int64_t Padded() const { return padding.before + extent + padding.after; }
    /// How much of the padded axis so many outputs read.
    KUKRI_HOST_DEVICE constexpr int64_t Reach(int64_t outputs = 1) const
    {
        return (outputs - 1) * stride + (taps - 1) * dilation + 1;
    }
    KUKRI_HOST_DEVICE constexpr int64_t Outputs() const { return (Padded() - Reach()) / stride + 1; }

    /// The first place in the image that the outputs from `first` on read.
    KUKRI_HOST_DEVICE constexpr int64_t Start(int64_t first) const { return Max(first * stride - padding.before, 0); }

    /// The slide from there that gives just `count` outputs. Its extent is 0 if they read only padding.
    KUKRI_HOST_DEVICE constexpr Slide Part(int64_t first, int64_t count) const
    {
        const int64_t before = Max(padding.before - first * stride, 0);
        const int64_t inside = Max(Min(Reach(count) - before, extent - Start(first)), 0);
        return {inside, taps, stride, {before, Reach(count) - before - inside}, dilation};
    }
};

} // namespace kukri
