// LayerNorm and RmsNorm.
#pragma once

#include "kukri/sim/high_level/common.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"

namespace AscendC {

struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM{};

} // namespace AscendC

namespace kukri::sim::vec {

struct NormCall {
    enum class Kind : uint8_t { Rms, WithVariance, WithRstd };

    Kind kind;
    int64_t rows, cols, pitch;
    float epsilon;
    Operand y, x, tmp, gamma, beta = {}, mean = {}, spread = {};
};

KUKRI_SIM_CALL void Normalize(const NormCall& call);

} // namespace kukri::sim::vec

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_NORMS(TMP, ...)                                                                                      \
    template <class T, bool isReuseSource = false>                                                                     \
    KUKRI_SIM_CALL void LayerNorm(const LocalTensor<T>& y, const LocalTensor<T>& mean, const LocalTensor<T>& variance, \
                                  const LocalTensor<T>& x, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,    \
                                  __VA_ARGS__ PrimT<T> epsilon, const LayerNormTiling& t)                              \
    {                                                                                                                  \
        using namespace kukri::sim::vec;                                                                               \
        Normalize({NormCall::Kind::WithVariance, t.bLength * t.sLength, t.originalHLength, t.hLength,                  \
                   InputOf(epsilon).scalar, y, x, TMP, gamma, beta, mean, variance});                                  \
    }                                                                                                                  \
    template <class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>                \
    KUKRI_SIM_CALL void LayerNorm(const LocalTensor<T>& y, const LocalTensor<float>& mean,                             \
                                  const LocalTensor<float>& rstd, const LocalTensor<T>& x,                             \
                                  const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,              \
                                  __VA_ARGS__ const LayerNormPara& p, const LayerNormSeparateTiling&)                  \
    {                                                                                                                  \
        using namespace kukri::sim::vec;                                                                               \
        Normalize({NormCall::Kind::WithRstd, p.aLength, p.rLength, p.rLengthWithPadding, epsilon, y, x, TMP,           \
                   config.isNoGamma ? LocalTensor<U>() : gamma, config.isNoBeta ? LocalTensor<U>() : beta, mean,       \
                   rstd});                                                                                             \
    }                                                                                                                  \
    template <class T, bool isBasicBlock = false>                                                                      \
    KUKRI_SIM_CALL void RmsNorm(const LocalTensor<T>& y, const LocalTensor<T>& x, const LocalTensor<T>& gamma,         \
                                __VA_ARGS__ PrimT<T> epsilon, const RmsNormTiling& t)                                  \
    {                                                                                                                  \
        using namespace kukri::sim::vec;                                                                               \
        Normalize({NormCall::Kind::Rms, t.bLength * t.sLength, t.originalHLength, t.hLength, InputOf(epsilon).scalar,  \
                   y, x, TMP, gamma});                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_OPTIONAL_TMP(KUKRI_SIM_NORMS)

} // namespace AscendC
