// Quantisation and its inverses.
#pragma once

#include "kukri/sim/high_level/common.hpp"

namespace AscendC {

struct AscendQuantConfig {
    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m, n, calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

} // namespace AscendC

namespace kukri::sim::vec {

KUKRI_SIM_CALL void Quantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale,
                             const Input& offset, int64_t period, int64_t count);
KUKRI_SIM_CALL void Dequantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale,
                               AscendC::DequantParams params, bool foldsOneRow);
KUKRI_SIM_CALL void AntiQuantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale,
                                 const Input& offset, Extents scales, int64_t count, int64_t k, bool transposed);

template <class T>
KUKRI_SIM_CALL Extents ExtentsOfScale(const AscendC::LocalTensor<T>& scale, const AscendC::AntiQuantShapeInfo& given)
{
    if (given.scaleHeight != 0 && given.scaleWidth != 0) return {given.scaleHeight, given.scaleWidth};
    const AscendC::ShapeInfo shape = scale.GetShapeInfo();
    return shape.shapeDim > 0 ? ExtentsOf(shape.shape, shape.shapeDim) : Extents{0, scale.GetSize()};
}

template <class T>
KUKRI_SIM_CALL Extents ExtentsOfScale(const T& /*scalar*/, const AscendC::AntiQuantShapeInfo& /*given*/)
{
    return {1, 1};
}

} // namespace kukri::sim::vec

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_QUANT_TEMPLATE \
    template <class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
#define KUKRI_SIM_QUANT_BODY(TMP, period)                                                                           \
    using namespace kukri::sim::vec;                                                                                \
    const int64_t elements = config.calcCount != 0 ? config.calcCount : (count < 0 ? src.GetSize() : count);        \
    Quantize(dst, src, TMP, InputOf(scale), InputOf(offset), config.scaleCount != 0 ? config.scaleCount : (period), \
             elements)

#define KUKRI_SIM_ANTI_QUANT(Scale, TMP, ...)                                                                         \
    template <class In, class Out, bool isTranspose>                                                                  \
    KUKRI_SIM_CALL void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const Scale& offset, \
                                        const Scale& scale, __VA_ARGS__ uint32_t k,                                   \
                                        const AntiQuantShapeInfo& shape = {})                                         \
    {                                                                                                                 \
        using namespace kukri::sim::vec;                                                                              \
        AntiQuantize(dst, src, TMP, InputOf(scale), InputOf(offset), ExtentsOfScale(scale, shape), src.GetSize(), k,  \
                     isTranspose);                                                                                    \
    }

#define KUKRI_SIM_ANTI_QUANT_UNSHIFTED(Scale)                                                                         \
    template <class In, class Out, bool isTranspose>                                                                  \
    KUKRI_SIM_CALL void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const Scale& scale,  \
                                        const LocalTensor<uint8_t>& tmp, uint32_t k,                                  \
                                        const AntiQuantShapeInfo& shape = {})                                         \
    {                                                                                                                 \
        using namespace kukri::sim::vec;                                                                              \
        AntiQuantize(dst, src, tmp, InputOf(scale), {}, ExtentsOfScale(scale, shape), src.GetSize(), k, isTranspose); \
    }

#define KUKRI_SIM_DEQUANT(Argument, TMP, ...)                                                     \
    template <class T, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>      \
    KUKRI_SIM_CALL void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, \
                                      const Argument& scale, __VA_ARGS__ DequantParams params)    \
    {                                                                                             \
        kukri::sim::vec::Dequantize(dst, src, TMP, kukri::sim::vec::InputOf(scale), params,       \
                                    mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW);                \
    }

#define KUKRI_SIM_QUANTS(TMP, ...)                                                                                     \
    KUKRI_SIM_QUANT_TEMPLATE                                                                                           \
    KUKRI_SIM_CALL void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                         \
                                    __VA_ARGS__ float scale, float offset, int64_t count = -1)                         \
    {                                                                                                                  \
        KUKRI_SIM_QUANT_BODY(TMP, 0);                                                                                  \
    }                                                                                                                  \
    KUKRI_SIM_QUANT_TEMPLATE                                                                                           \
    KUKRI_SIM_CALL void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                         \
                                    __VA_ARGS__ const LocalTensor<T>& scale, PrimT<T> offset, int64_t scaleCount = -1, \
                                    int64_t count = -1)                                                                \
    {                                                                                                                  \
        KUKRI_SIM_QUANT_BODY(TMP, scaleCount < 0 ? scale.GetSize() : scaleCount);                                      \
    }                                                                                                                  \
    KUKRI_SIM_QUANT_TEMPLATE                                                                                           \
    KUKRI_SIM_CALL void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                         \
                                    __VA_ARGS__ const LocalTensor<T>& scale, const LocalTensor<T>& offset,             \
                                    int64_t scaleCount = -1, int64_t /*offsetCount*/ = -1, int64_t count = -1)         \
    {                                                                                                                  \
        KUKRI_SIM_QUANT_BODY(TMP, scaleCount < 0 ? scale.GetSize() : scaleCount);                                      \
    }                                                                                                                  \
    KUKRI_SIM_DEQUANT(LocalTensor<Scale>, TMP, __VA_ARGS__)                                                            \
    KUKRI_SIM_DEQUANT(Scale, TMP, __VA_ARGS__)                                                                         \
    KUKRI_SIM_ANTI_QUANT(LocalTensor<Out>, TMP, __VA_ARGS__)                                                           \
    KUKRI_SIM_ANTI_QUANT(PrimT<Out>, TMP, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_OPTIONAL_TMP(KUKRI_SIM_QUANTS)
KUKRI_SIM_ANTI_QUANT_UNSHIFTED(LocalTensor<Out>)
KUKRI_SIM_ANTI_QUANT_UNSHIFTED(PrimT<Out>)

} // namespace AscendC
