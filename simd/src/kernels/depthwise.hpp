// The sums of a depthwise convolution, with the channels across the lanes.
#pragma once

#include "kernels/maths.hpp"

namespace kukri::simd {

template <class Isa>
class DepthwiseLoop {
    using M = Maths<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes, kChannels = DepthwiseRow::kChannels;

public:
    static void Run(const DepthwiseRow& given)
    {
        const DepthwiseRow row = given;
        for (int64_t lane = 0; lane < row.channels; lane += kLanes) {
            int64_t pixel = 0;
            for (; pixel + 7 <= row.pixels; pixel += 7) Sum<7>(row, pixel, lane);
            for (; pixel + 2 <= row.pixels; pixel += 2) Sum<2>(row, pixel, lane);
            if (pixel < row.pixels) Sum<1>(row, pixel, lane);
        }
    }

private:
    template <int kPixels>
    static KUKRI_INLINE void Sum(const DepthwiseRow& row, int64_t pixel, int64_t lane)
    {
        typename Isa::Floats sums[kPixels];
        KUKRI_UNROLL
        for (int i = 0; i < kPixels; ++i) sums[i] = M::Load(row.start + lane, kLanes);
        for (int64_t tap = 0; tap < row.taps; ++tap) {
            const auto weights = M::Load(row.weights + tap * kChannels + lane, kLanes);
            const float* x = row.x + pixel * row.step + row.offsets[tap] + lane;
            KUKRI_UNROLL
            for (int i = 0; i < kPixels; ++i)
                sums[i] = Isa::MulAdd(sums[i], M::Load(x + i * row.step, kLanes), weights);
        }
        KUKRI_UNROLL
        for (int i = 0; i < kPixels; ++i) M::Store(row.out + (pixel + i) * kChannels + lane, sums[i], kLanes);
    }
};

} // namespace kukri::simd
