// The cube's multiply, with its three traps handled: one-row tiles, small tiles and unit flags.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri {
namespace detail {

template <bool kScaled, class... Arguments>
KUKRI_DEVICE void IssueMmad(const Arguments&... arguments)
{
#if KUKRI_ARCH == 3510
    if constexpr (kScaled) AscendC::MmadMx(arguments...);
#endif
    if constexpr (!kScaled) AscendC::Mmad(arguments...);
}

} // namespace detail

/// Where a multiply stands in the sum over K.
struct MmadStep {
    bool first; ///< start the sums afresh
    bool last;  ///< they are complete afterwards
};

/// sums = a * b, added to the old sums unless the step is the first, or to `bias` if one is given.
template <class Sum, class OfSums, class T, class OfA, class... BiasRow>
KUKRI_DEVICE void Mmad(const Tensor<Sum, OfSums, Memory::L0C>& sums, const Tensor<T, OfA, Memory::L0A>& a,
                       const Tensor<T, nZ<T>, Memory::L0B>& b, MmadStep step, const BiasRow&... bias)
{
    static_assert(std::is_same_v<OfA, Arch::Npu::OrderOfL0A<T>>, "Kukri: A must be in this chip's OrderOfL0A");
    constexpr int64_t kLines = Fractal<T>::kLines;
    constexpr bool kInRows = std::is_same_v<OfA, zZ<T>>;
    // The cube derives the pitches from m and n, and 8-bit tiles are padded further than it assumes.
    const int64_t m = !kInRows && a.layout.pitch > RoundUp(a.Rows(), kLines) ? a.layout.pitch : a.Rows();
    AscendC::MmadParams params;
    params.m = m == 1 ? kLines : m; // with 1, the cube would read A as a plain vector
    params.n = b.layout.pitch > RoundUp(b.Cols(), kLines) ? b.layout.pitch : b.Cols();
    params.k = a.Cols() * kValuesIn<T>;
    params.kDirectionAlign = kInRows && sizeof(T) == 4;
    params.cmatrixInitVal = step.first && sizeof...(bias) == 0;
    if constexpr (OfSums::kUnitFlag) params.unitFlag = step.last ? 3 : 2;
    detail::IssueMmad<kIsMx<T>>(detail::Native(sums.address), detail::NativeValues(a.address),
                                detail::NativeValues(b.address), detail::Native(bias.address)..., params);

    // The hardware orders successive multiplies only from ten whole fractals up.
    if (!step.last && params.m / kLines * (params.n / kLines) < 10) AscendC::PipeBarrier<PIPE_M>();
}

} // namespace kukri
