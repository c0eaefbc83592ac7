// The SoftMax family. Its statistics hold one block for each row, with the value repeated across it.
#pragma once

#include "kukri/sim/high_level/common.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

} // namespace AscendC

namespace kukri::sim::vec {

struct SoftmaxCall {
    enum class Kind : uint8_t { Plain, Simple, Flash, FlashUpdate, Log, Grad, GradFront };

    Kind kind;
    Operand dst, src, tmp;
    Operand sum = {}, max = {}, expMax = {}, inSum = {}, inMax = {}, grad = {};
};

KUKRI_SIM_CALL void Softmax(const SoftmaxCall& call, AscendC::SoftMaxShapeInfo shape,
                            const AscendC::ShapeInfo& fallback, bool fractal, AscendC::SoftmaxConfig config);

} // namespace kukri::sim::vec

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_SOFTMAX_FLAGS                                                         \
    bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
         const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG

#define KUKRI_SIM_SOFTMAXES(TMP, ...)                                                                                 \
    template <class T, KUKRI_SIM_SOFTMAX_FLAGS, class U = T>                                                          \
    KUKRI_SIM_CALL void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sum, const LocalTensor<U>& max,      \
                                const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling&,                          \
                                const SoftMaxShapeInfo& shape = {})                                                   \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(Call{Call::Kind::Plain, dst, src, TMP, sum, max}, shape, src.GetShapeInfo(), isDataFormatNZ, config); \
    }                                                                                                                 \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false,                                         \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                      \
    KUKRI_SIM_CALL void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                 \
                                __VA_ARGS__ const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {})                 \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(Call{Call::Kind::Plain, dst, src, TMP}, shape, src.GetShapeInfo(), false, config);                    \
    }                                                                                                                 \
    template <class T, KUKRI_SIM_SOFTMAX_FLAGS, class U = T>                                                          \
    KUKRI_SIM_CALL void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& inSum,                         \
                                      const LocalTensor<U>& inMax, const LocalTensor<T>& src,                         \
                                      __VA_ARGS__ const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {})           \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(Call{Call::Kind::Simple, dst, src, TMP, {}, {}, {}, inSum, inMax}, shape, src.GetShapeInfo(),         \
                isDataFormatNZ, config);                                                                              \
    }                                                                                                                 \
    template <class T, bool isUpdate = false, KUKRI_SIM_SOFTMAX_FLAGS, class U = T>                                   \
    KUKRI_SIM_CALL void SoftmaxFlashV2(                                                                               \
        const LocalTensor<T>& dst, const LocalTensor<U>& sum, const LocalTensor<U>& max, const LocalTensor<T>& src,   \
        const LocalTensor<T>& expMax, const LocalTensor<U>& inSum, const LocalTensor<U>& inMax,                       \
        __VA_ARGS__ const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {})                                         \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(isUpdate ? Call{Call::Kind::FlashUpdate, dst, src, TMP, sum, max, expMax, inSum, inMax}               \
                         : Call{Call::Kind::Flash, dst, src, TMP, sum, max},                                          \
                shape, src.GetShapeInfo(), isDataFormatNZ, config);                                                   \
    }                                                                                                                 \
    template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                                       \
    KUKRI_SIM_CALL void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,   \
                                   const LocalTensor<T>& src, __VA_ARGS__ const LogSoftMaxTiling&,                    \
                                   const SoftMaxShapeInfo& shape = {})                                                \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(Call{Call::Kind::Log, dst, src, TMP, sum, max}, shape, src.GetShapeInfo(), isDataFormatNZ, {});       \
    }                                                                                                                 \
    template <class T, bool isReuseSource = false, bool isDataFormatNZ = false>                                       \
    KUKRI_SIM_CALL void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& y,   \
                                    __VA_ARGS__ const SoftMaxTiling&, bool isFront = false,                           \
                                    const SoftMaxShapeInfo& shape = {})                                               \
    {                                                                                                                 \
        using Call = kukri::sim::vec::SoftmaxCall;                                                                    \
        Softmax(Call{isFront ? Call::Kind::GradFront : Call::Kind::Grad, dst, y, TMP, {}, {}, {}, {}, {}, grad},      \
                shape, y.GetShapeInfo(), isDataFormatNZ, {});                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_OPTIONAL_TMP(KUKRI_SIM_SOFTMAXES)

} // namespace AscendC
