// The copies between GM and UB, on a chip that has DataCopyPad.
#pragma once

#include "kukri/tile/npu/runs.hpp"

namespace kukri::detail {

/// One instruction takes them all if their gaps in GM fit its unsigned field.
template <class T>
KUKRI_DEVICE AscendC::DataCopyExtParams ParamsOf(const Runs& runs, bool intoUb)
{
    const auto& [count, length, ubPitch, gmPitch] = runs;
    const int64_t bytes = length * int64_t{sizeof(T)};
    const int64_t gmGap = (gmPitch - length) * int64_t{sizeof(T)};
    const bool together = count > 1 && gmGap >= 0 && gmGap <= UINT32_MAX;
    const auto gm = static_cast<uint32_t>(together ? gmGap : 0);
    const auto ub = static_cast<uint32_t>(together ? (ubPitch * int64_t{sizeof(T)} - bytes) / 32 : 0);
    return {static_cast<uint16_t>(together ? count : 1), static_cast<uint32_t>(bytes), intoUb ? gm : ub,
            intoUb ? ub : gm, 0};
}

/// The rest of each run's last block is filled with zeros, or else with the run's first element.
template <class T>
KUKRI_DEVICE void FetchRuns(const Address<T, Memory::UB>& dst, const __gm__ T* src, const Runs& runs,
                            bool zeros = false)
{
    const AscendC::DataCopyExtParams params = ParamsOf<T>(runs, true);
    AscendC::DataCopyPadExtParams<T> padding;
    padding.isPad = zeros;
    padding.rightPadding = zeros ? RoundUp(runs.length, Fractal<T>::kWidth) - runs.length : 0;
    for (int64_t run = 0; run < runs.count; run += params.blockCount) {
        AscendC::DataCopyPad(Native(dst + run * runs.ubPitch),
                             Native(Address<const T, Memory::Global>{src + run * runs.gmPitch}), params, padding);
    }
}

template <class T>
KUKRI_DEVICE void StoreRuns(__gm__ T* dst, const Address<T, Memory::UB>& src, const Runs& runs)
{
    const AscendC::DataCopyExtParams params = ParamsOf<T>(runs, false);
    for (int64_t run = 0; run < runs.count; run += params.blockCount)
        AscendC::DataCopyPad(Native(Address<T, Memory::Global>{dst + run * runs.gmPitch}),
                             Native(src + run * runs.ubPitch), params);
}

} // namespace kukri::detail
