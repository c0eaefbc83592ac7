// Packs a filter for Atlas A2, on the vector cores: see `Bundles`.
#pragma once

#include "kukri/conv/cube_plan.hpp"
#include "kukri/elementwise/elementwise.hpp"

namespace kukri::detail {

template <class ArchTag, class T>
struct PackFilterKernel {
    struct Params {
        ConvShape shape;
        const __gm__ T* filter;
        __gm__ T* packed;
    };

    /// It moves one block of C0 channels at a time, for all taps of an output channel or for one tap of many.
    KUKRI_DEVICE void operator()(const Params& params) const
    {
        using Unit = VectorUnit<ArchTag, Beside<>>;
        constexpr int64_t kRows = 128;
        const ConvShape& shape = params.shape;
        const Bundles bundles(shape, sizeof(T));
        const int64_t in = shape.channels / shape.groups, out = shape.outChannels / shape.groups, taps = bundles.taps,
                      c0 = bundles.c0;
        const bool channelsLast = shape.ChannelsLast() || taps == 1;
        const Axis ofTaps{taps, channelsLast ? in : 1, c0}, ofOutputs{out, in * taps, bundles.pitch};
        const Axis rows = channelsLast && out > taps ? ofOutputs : ofTaps,
                   others = channelsLast && out > taps ? ofTaps : ofOutputs;
        const int64_t blocks = CeilDiv(in, c0) + (bundles.groups > 1 ? 1 : 0), step = channelsLast ? 1 : taps;

        Unit unit(VectorNeeds::ToMove<T>(false) | VectorNeeds::ToMove<T>(true), 2 * kRows * 32);
        for (int64_t i = ThisCore<ArchTag>::VectorIndex(); i < shape.groups * others.count * blocks;
             i += ThisCore<ArchTag>::VectorCount()) {
            int64_t group = i;
            const int64_t block = TakeDigit(group, blocks), other = TakeDigit(group, others.count);
            const int64_t start = group % bundles.groups * in, c1 = start / c0 + block;
            const int64_t first = Max(c1 * c0, start), cols = Min((c1 + 1) * c0, start + in) - first;
            const __gm__ T* from =
                params.filter + group * out * in * taps + other * others.from + (first - start) * step;
            __gm__ T* to =
                params.packed + group * out * bundles.pitch + other * others.to + c1 * taps * c0 + (first - c1 * c0);
            for (int64_t row = 0; row < rows.count && cols > 0; row += kRows) {
                const auto room = unit.Result(Min(kRows, rows.count - row), cols);
                unit.Store(Strided<T>{to + row * rows.to, rows.to, 1},
                           unit.Load(room, Strided<const T>{from + row * rows.from, rows.from, step}));
            }
        }
    }

private:
    /// With its stride in the filter and in the packed one.
    struct Axis {
        int64_t count, from, to;
    };
};

template <class ArchTag, class T>
Status PackOnVectorCores(T* packed, const T* filter, const ConvShape& shape, int cores, Stream stream)
{
    const Bundles bundles(shape, sizeof(T));
    if (bundles.HasZeros())
        KUKRI_TRY((Elementwise<ArchTag>{stream, cores}(Output(packed, {shape.outChannels * bundles.pitch}), 0.0F)));
    return LaunchOnVectorCores<ArchTag, PackFilterKernel<ArchTag, T>>(
        CeilDiv(shape.FilterElements(), 256), cores, stream, {shape, (const __gm__ T*)filter, (__gm__ T*)packed});
}

} // namespace kukri::detail
