// The copies between GM and UB on the 910, whose instructions move only whole blocks. The scalar unit does the rest.
#pragma once

#include "kukri/tile/ascend_910/scratch.hpp"
#include "kukri/tile/npu/runs.hpp"

namespace kukri::detail {

/// The rest of each run's last block is filled with zeros, or if the run is one element with that.
template <class T>
KUKRI_DEVICE void FetchRuns(const Address<T, Memory::UB>& dst, const __gm__ T* src, const Runs& runs,
                            bool zeros = false)
{
    constexpr int64_t kWidth = Fractal<T>::kWidth;
    const Address<const T, Memory::Global> from{src};
    const int64_t whole = runs.length / kWidth * kWidth;
    CopyBlocks(dst, runs.ubPitch, from, runs.gmPitch, runs.count, whole / kWidth);
    if (whole == runs.length) return;
    Order<Pipe::MTE2, Pipe::S>();
    for (int64_t run = 0; run < runs.count; ++run) {
        const auto line = Native(dst + run * runs.ubPitch);
        T value{};
        for (int64_t i = whole; i < (zeros || runs.length == 1 ? whole + kWidth : runs.length); ++i) {
            if (i < runs.length) value = Native(from + (run * runs.gmPitch + i)).GetValue(0);
            line.SetValue(i, i < runs.length || !zeros ? value : T{});
        }
    }
    Order<Pipe::S, Pipe::MTE2>();
}

/// A run's last 32 bytes go as a block of their own, which overlaps the one before. Runs shorter than that go through
/// the data cache, so no other core may store near them, and no copy may: see `VectorUnit::LeastRun`.
template <class T>
KUKRI_DEVICE void StoreRuns(__gm__ T* dst, const Address<T, Memory::UB>& src, const Runs& runs)
{
    constexpr int64_t kWidth = Fractal<T>::kWidth;
    const Address<T, Memory::Global> to{dst};
    CopyBlocks(to, runs.gmPitch, src, runs.ubPitch, runs.count, runs.length / kWidth);
    if (runs.length % kWidth == 0) return;
    const int64_t last = Max(runs.length - kWidth, 0);
    Order<Pipe::MTE3, Pipe::S>();
    for (int64_t run = 0; run < runs.count; ++run) {
        for (int64_t i = last; i < runs.length; ++i) {
            const T value = Native(src + run * runs.ubPitch).GetValue(i);
            last == 0 ? Native(to + run * runs.gmPitch).SetValue(i, value)
                      : Native(ScratchOfTails::At<T>(run * kWidth)).SetValue(i - last, value);
        }
    }
    Order<Pipe::S, Pipe::MTE3>();
    if (last > 0) CopyBlocks(to + last, runs.gmPitch, ScratchOfTails::At<T>(), kWidth, runs.count, 1);
}

} // namespace kukri::detail
