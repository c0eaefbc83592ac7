// Broadcasts, reductions and running sums along an axis of a matrix.
#pragma once

#include "kukri/sim/high_level/common.hpp"

namespace AscendC {

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
using MeanParams = SumParams;

struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

namespace Pattern::Reduce {
struct AR {
    static constexpr bool kAlongRows = true;
};
struct RA {
    static constexpr bool kAlongRows = false;
};
} // namespace Pattern::Reduce

} // namespace AscendC

namespace kukri::sim::vec {

enum class Fold : uint8_t { Sum, Mean, Prod, Max, Min, Any, All };

KUKRI_SIM_CALL void Broadcast(const Operand& dst, const Operand& src, const Operand& tmp, Extents to, Extents from);
KUKRI_SIM_CALL void SumRows(bool mean, Type accumulator, const Operand& dst, const Operand& src, const Operand& tmp,
                            const AscendC::SumParams& params);
KUKRI_SIM_CALL void FoldAxis(Fold fold, bool alongRows, const Operand& dst, const Operand& src, const Operand& tmp,
                             Extents extents, bool padded);
KUKRI_SIM_CALL void RunningSums(const AscendC::CumSumConfig& config, const Operand& dst, const Operand& lastRow,
                                const Operand& src, const Operand& tmp, const AscendC::CumSumInfo& shape);

} // namespace kukri::sim::vec

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_BROADCAST(Name)                                                                            \
    template <class T, int32_t dim, int32_t axis, bool isReuseSource = false, class... Tmp>                  \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, \
                             const uint32_t* srcShape, const Tmp&... tmp)                                    \
    {                                                                                                        \
        static_assert(dim == 1 || dim == 2, "this chip broadcasts in one or two dimensions");                \
        using namespace kukri::sim;                                                                          \
        vec::Broadcast(dst, src, vec::Extras(tmp...).tmp, vec::ExtentsOf(dstShape, dim),                     \
                       vec::ExtentsOf(srcShape, dim));                                                       \
    }
KUKRI_SIM_BROADCAST(Broadcast)
KUKRI_SIM_BROADCAST(BroadCast)

#define KUKRI_SIM_FOLD(fold, TMP, ...)                                                                                \
    template <class T, class Pattern, bool isReuseSource = false>                                                     \
    KUKRI_SIM_CALL void Reduce##fold(const LocalTensor<T>& dst, const LocalTensor<T>& src,                            \
                                     __VA_ARGS__ const uint32_t shape[], bool srcInnerPad)                            \
    {                                                                                                                 \
        FoldAxis(kukri::sim::vec::Fold::fold, Pattern::kAlongRows, dst, src, TMP, {shape[0], shape[1]}, srcInnerPad); \
    }

#define KUKRI_SIM_AXES(TMP, ...)                                                                                       \
    KUKRI_SIM_FOLD(Sum, TMP, __VA_ARGS__)                                                                              \
    KUKRI_SIM_FOLD(Mean, TMP, __VA_ARGS__)                                                                             \
    KUKRI_SIM_FOLD(Prod, TMP, __VA_ARGS__)                                                                             \
    KUKRI_SIM_FOLD(Max, TMP, __VA_ARGS__)                                                                              \
    KUKRI_SIM_FOLD(Min, TMP, __VA_ARGS__)                                                                              \
    KUKRI_SIM_FOLD(Any, TMP, __VA_ARGS__)                                                                              \
    KUKRI_SIM_FOLD(All, TMP, __VA_ARGS__)                                                                              \
    template <class T, const CumSumConfig& config = defaultCumSumConfig>                                               \
    KUKRI_SIM_CALL void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,    \
                               __VA_ARGS__ const CumSumInfo& shape)                                                    \
    {                                                                                                                  \
        kukri::sim::vec::RunningSums(config, dst, lastRow, src, TMP, shape);                                           \
    }                                                                                                                  \
    template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>                  \
    KUKRI_SIM_CALL void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SumParams& params) \
    {                                                                                                                  \
        kukri::sim::vec::SumRows(false, kukri::sim::kTypeOf<T>, dst, src, TMP, params);                                \
    }                                                                                                                  \
    template <class T, class Accumulator = T, bool isReuseSource = false, bool isBasicBlock = false,                   \
              int32_t reduceDim = -1>                                                                                  \
    KUKRI_SIM_CALL void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                     \
                             __VA_ARGS__ const MeanParams& params)                                                     \
    {                                                                                                                  \
        kukri::sim::vec::SumRows(true, kukri::sim::kTypeOf<Accumulator>, dst, src, TMP, params);                       \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_OPTIONAL_TMP(KUKRI_SIM_AXES)

} // namespace AscendC
