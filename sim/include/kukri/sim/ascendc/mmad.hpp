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
};

} // namespace AscendC

namespace kukri::sim {
KUKRI_SIM_ENTRY void Mmad(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                          const AscendC::MmadParams& params);
}

namespace AscendC {

template <class T, class U, class S>
KUKRI_SIM_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const MmadParams& params)
{
    kukri::sim::Mmad(dst, a, b, nullptr, params);
}

template <class T, class U, class S, class V>
KUKRI_SIM_CALL void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<S>& b,
                         const LocalTensor<V>& bias, const MmadParams& params)
{
    const kukri::sim::Operand start = bias;
    kukri::sim::Mmad(dst, a, b, &start, params);
}

} // namespace AscendC
