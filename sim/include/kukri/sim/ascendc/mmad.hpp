// The cube's matrix multiply.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct MmadParams {
    KUKRI_SIM_CALL MmadParams() {}
    KUKRI_SIM_CALL MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, uint8_t flag, bool fromBiasTable, bool fromZero)
        : m(mIn), n(nIn), k(kIn), unitFlag(flag), cmatrixSource(fromBiasTable), cmatrixInitVal(fromZero)
    {
    }
    KUKRI_SIM_CALL MmadParams(uint16_t mIn, uint16_t nIn, uint16_t kIn, bool accumulate, int32_t offset, bool sparse,
                              bool winogradA, bool winogradB)
        : m(mIn),
          n(nIn),
          k(kIn),
          isBias(accumulate),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB)
    {
    }

    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false;
    bool cmatrixInitVal = true;
    bool disableGemv = false; ///< the 950's
};

} // namespace AscendC

namespace kukri::sim::cube {
KUKRI_SIM_CALL void Mmad(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                         const AscendC::MmadParams& params);
KUKRI_SIM_CALL void MmadScaled(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                               const AscendC::MmadParams& params);
KUKRI_SIM_CALL void MmadSparse(const Operand& dst, const Operand& a, const Operand& b,
                               const AscendC::MmadParams& params);
} // namespace kukri::sim::cube

namespace AscendC {

template <class T, class U, class S>
KUKRI_SIM_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const MmadParams& params)
{
    kukri::sim::cube::Mmad(dst, a, b, nullptr, params);
}

template <class T, class U, class S, class V>
KUKRI_SIM_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const LocalTensor<V>& bias, const MmadParams& params)
{
    const kukri::sim::Operand start = bias;
    kukri::sim::cube::Mmad(dst, a, b, &start, params);
}

template <class T, class U, class S>
KUKRI_SIM_CALL void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                           const MmadParams& params)
{
    kukri::sim::cube::MmadScaled(dst, a, b, nullptr, params);
}

template <class T, class U, class S, class V>
KUKRI_SIM_CALL void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                           const LocalTensor<V>& bias, const MmadParams& params)
{
    const kukri::sim::Operand start = bias;
    kukri::sim::cube::MmadScaled(dst, a, b, &start, params);
}

template <class T = int32_t, class U = int8_t>
KUKRI_SIM_CALL void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b,
                                   const MmadParams& params)
{
    kukri::sim::cube::MmadSparse(dst, a, b, params);
}

enum class HF32Mode : uint8_t { ENABLE, DISABLE };
enum class HF32TransMode : uint8_t { NEAREST_ZERO, NEAREST_EVEN };

KUKRI_SIM_CALL void SetHF32Mode(bool on);
KUKRI_SIM_CALL void SetHF32TransMode(bool tiesToZero);
KUKRI_SIM_CALL inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
KUKRI_SIM_CALL inline void SetHF32TransMode(HF32TransMode mode)
{
    SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

// The order in which fractals are computed changes no result.
KUKRI_SIM_CALL inline void SetMMLayoutTransform(bool /*alongN*/) {}
KUKRI_SIM_CALL inline void SetMMRowMajor() {}
KUKRI_SIM_CALL inline void SetMMColumnMajor() {}

} // namespace AscendC
