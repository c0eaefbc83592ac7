// The cube's multiply, with its three traps handled: one-row tiles, small tiles and unit flags.
#pragma once

#include "kukri/tile/atlas_a2/native.hpp"

namespace kukri {

/// Where a multiply stands in the sum over K.
struct MmadStep {
    bool first; ///< start the sums afresh
    bool last;  ///< they are complete afterwards
};

/// sums = a * b, added to the old sums unless the step is the first, or to `bias` if one is given.
template <class Sum, bool kUnitFlag, class T, class... BiasRow>
KUKRI_DEVICE void Mmad(const Tensor<Sum, Sums<kUnitFlag>, Memory::L0C>& sums, const Tensor<T, zZ<T>, Memory::L0A>& a,
                       const Tensor<T, nZ<T>, Memory::L0B>& b, MmadStep step, const BiasRow&... bias)
{
    constexpr int64_t kLines = Fractal<T>::kLines;
    AscendC::MmadParams params;
    // With m = 1 the cube would read A as a plain vector.
    params.m = a.Rows() == 1 ? kLines : a.Rows();
    // The cube derives B's pitch from n, and 8-bit tiles are padded further than it assumes.
    params.n = b.layout.pitch > RoundUp(b.Cols(), kLines) ? b.layout.pitch : b.Cols();
    params.k = a.Cols() * (std::is_same_v<T, Int4x2> ? 2 : 1);
    params.kDirectionAlign = sizeof(T) == 4;
    params.cmatrixInitVal = step.first && sizeof...(bias) == 0;
    if constexpr (kUnitFlag) params.unitFlag = step.last ? 3 : 2;
    AscendC::Mmad(detail::Native(sums.address), detail::NativeValues(a.address), detail::NativeValues(b.address),
                  detail::Native(bias.address)..., params);

    // The hardware orders successive multiplies only from ten whole fractals up.
    if (!step.last && params.m / kLines * (params.n / kLines) < 10) AscendC::PipeBarrier<PIPE_M>();
}

} // namespace kukri
