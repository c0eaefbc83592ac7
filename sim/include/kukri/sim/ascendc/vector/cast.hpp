// Conversions between element types.
#pragma once

#include "kukri/sim/ascendc/scalar.hpp"
#include "kukri/sim/ascendc/vector/shape.hpp"

namespace AscendC {

struct VdeqInfo {
    KUKRI_SIM_CALL VdeqInfo() {}
    KUKRI_SIM_CALL VdeqInfo(const float scales[16], const int16_t offsets[16], const bool signs[16])
    {
        for (int i = 0; i < 16; ++i) {
            vdeqScale[i] = scales[i];
            vdeqOffset[i] = offsets[i];
            vdeqSignMode[i] = signs[i];
        }
    }

    float vdeqScale[16] = {};
    int16_t vdeqOffset[16] = {};
    bool vdeqSignMode[16] = {};
};

} // namespace AscendC

namespace kukri::sim::vec {
KUKRI_SIM_CALL void Cast(const Operand& dst, const Operand& src, AscendC::RoundMode mode, const VectorShape& shape);
KUKRI_SIM_CALL void CastScaled(const Operand& dst, const Operand& src, bool perLane, bool upperHalf,
                               const VectorShape& shape);
KUKRI_SIM_CALL void SetScaleTable(const Operand& table, const AscendC::VdeqInfo& info);
} // namespace kukri::sim::vec

namespace AscendC {

template <class T, class U>
KUKRI_SIM_CALL void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count)
{
    kukri::sim::vec::Cast(dst, src, mode, kukri::sim::First(count));
}

template <class T, class U, bool isSetMask = true>
KUKRI_SIM_CALL void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, kukri::sim::Mask mask,
                         uint8_t repeats, const UnaryRepeatParams& params)
{
    kukri::sim::vec::Cast(dst, src, mode, Repeats(isSetMask, mask, repeats, params));
}

KUKRI_SIM_CALL void SetDeqScale(half scale);
KUKRI_SIM_CALL void SetDeqScale(float scale, int16_t offset, bool isSigned);

template <class T>
KUKRI_SIM_CALL void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info)
{
    kukri::sim::vec::SetScaleTable(table, info);
}

#define KUKRI_SIM_CAST_SCALED(Name)                                                                            \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                   \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count)             \
    {                                                                                                          \
        kukri::sim::vec::CastScaled(dst, src, isVecDeq, halfBlock, kukri::sim::First(count));                  \
    }                                                                                                          \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>            \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, kukri::sim::Mask mask,      \
                             uint8_t repeats, const UnaryRepeatParams& params)                                 \
    {                                                                                                          \
        kukri::sim::vec::CastScaled(dst, src, isVecDeq, halfBlock, Repeats(isSetMask, mask, repeats, params)); \
    }
KUKRI_SIM_CAST_SCALED(CastDeq)
KUKRI_SIM_CAST_SCALED(CastDequant)

} // namespace AscendC
