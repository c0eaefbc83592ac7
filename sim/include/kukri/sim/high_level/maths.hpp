// The maths library and the activations.
#pragma once

#include "kukri/sim/ascendc/vector/arithmetic.hpp"
#include "kukri/sim/high_level/common.hpp"

namespace kukri::sim::vec {

/// dst = function(a, b, parameter), with the function looked up by its name.
KUKRI_SIM_CALL void Map(const char* function, const Operand& dst, const Input& a, const Input& b, float parameter,
                        const Operand& tmp, int64_t count);
KUKRI_SIM_CALL void IntegerPower(const Operand& dst, const Operand& a, const Operand& b, int32_t scalar, int64_t count);
KUKRI_SIM_CALL void Arange(const Operand& dst, uint64_t first, uint64_t step, int64_t count);

template <class T, class A, class B>
KUKRI_SIM_CALL void Map(const char* function, const AscendC::LocalTensor<T>& dst, const A& a, const B& b,
                        float parameter, const Extras& extras, int64_t whole)
{
    Map(function, dst, InputOf(a), InputOf(b), parameter, extras.tmp, extras.CountOr(whole));
}

} // namespace kukri::sim::vec

namespace AscendC {

// In these, `rest` is a scratch tensor, a count, both or neither.

#define KUKRI_SIM_FUNCTION(Name)                                                                        \
    template <class T, bool = false, bool = false, class... Rest>                                       \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Rest&... rest) \
    {                                                                                                   \
        Map(#Name, dst, src, 0.0F, 0, kukri::sim::vec::Extras(rest...), src.GetSize());                 \
    }

#define KUKRI_SIM_FUNCTION_OF_TWO(Name)                                                                   \
    template <class T, bool isReuseSource = false, class... Rest>                                         \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, \
                             const Rest&... rest)                                                         \
    {                                                                                                     \
        Map(#Name, dst, a, b, 0, kukri::sim::vec::Extras(rest...), a.GetSize());                          \
    }

KUKRI_SIM_FUNCTION(Sin)
KUKRI_SIM_FUNCTION(Cos)
KUKRI_SIM_FUNCTION(Tan)
KUKRI_SIM_FUNCTION(Asin)
KUKRI_SIM_FUNCTION(Acos)
KUKRI_SIM_FUNCTION(Atan)
KUKRI_SIM_FUNCTION(Sinh)
KUKRI_SIM_FUNCTION(Cosh)
KUKRI_SIM_FUNCTION(Tanh)
KUKRI_SIM_FUNCTION(Asinh)
KUKRI_SIM_FUNCTION(Acosh)
KUKRI_SIM_FUNCTION(Atanh)
KUKRI_SIM_FUNCTION(Erf)
KUKRI_SIM_FUNCTION(Erfc)
KUKRI_SIM_FUNCTION(Lgamma)
KUKRI_SIM_FUNCTION(Digamma)
KUKRI_SIM_FUNCTION(Log)
KUKRI_SIM_FUNCTION(Log2)
KUKRI_SIM_FUNCTION(Log10)
KUKRI_SIM_FUNCTION(Trunc)
KUKRI_SIM_FUNCTION(Frac)
KUKRI_SIM_FUNCTION(Sign)
KUKRI_SIM_FUNCTION(Floor)
KUKRI_SIM_FUNCTION(Ceil)
KUKRI_SIM_FUNCTION(Round)
KUKRI_SIM_FUNCTION(Sigmoid)
KUKRI_SIM_FUNCTION(Silu)
KUKRI_SIM_FUNCTION(Gelu)
KUKRI_SIM_FUNCTION(FasterGelu)
KUKRI_SIM_FUNCTION(FasterGeluV2)
KUKRI_SIM_FUNCTION_OF_TWO(Fmod)
KUKRI_SIM_FUNCTION_OF_TWO(GeGLU)
KUKRI_SIM_FUNCTION_OF_TWO(ReGlu)

template <class T, bool isReuseSource = false>
KUKRI_SIM_CALL void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, PrimT<T> beta)
{
    kukri::sim::vec::Map("Swish", dst, {src}, kukri::sim::vec::InputOf(beta), 0, {}, count);
}

template <class T, bool isReuseSource = false, class... Rest>
KUKRI_SIM_CALL void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, float beta,
                           const Rest&... rest)
{
    Map("SwiGLU", dst, a, b, beta, kukri::sim::vec::Extras(rest...), a.GetSize());
}

template <class T, bool isReuseSource = false, class... Rest>
KUKRI_SIM_CALL void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                        const Rest&... rest)
{
    using namespace kukri::sim;
    Compute(vec::Op::Xor, dst, a, b, 0, First(vec::Extras(rest...).CountOr(a.GetSize())));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_POWER(A, B, tensor, ...)                                                            \
    template <class T, bool isReuseSource = false, class... Rest>                                     \
    KUKRI_SIM_CALL void Power(const LocalTensor<T>& dst, const A& a, const B& b, const Rest&... rest) \
    {                                                                                                 \
        const kukri::sim::vec::Extras extras(rest...);                                                \
        if constexpr (std::is_same_v<T, int32_t>) {                                                   \
            kukri::sim::vec::IntegerPower(dst, __VA_ARGS__, extras.CountOr(tensor.GetSize()));        \
        } else {                                                                                      \
            Map("Power", dst, a, b, 0, extras, tensor.GetSize());                                     \
        }                                                                                             \
    }
KUKRI_SIM_POWER(LocalTensor<T>, LocalTensor<T>, a, a, b, 0)
KUKRI_SIM_POWER(LocalTensor<T>, PrimT<T>, a, a, {}, b)
KUKRI_SIM_POWER(PrimT<T>, LocalTensor<T>, b, {}, b, a)

#define KUKRI_SIM_MATHS(TMP, ...)                                                                                  \
    template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false>                                      \
    KUKRI_SIM_CALL void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count)      \
    {                                                                                                              \
        kukri::sim::vec::Map("Exp", dst, {src}, {}, taylorExpandLevel, TMP, count);                                \
    }                                                                                                              \
    template <class T, bool isReuseSource = false>                                                                 \
    KUKRI_SIM_CALL void ClampMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ PrimT<T> limit, \
                                 uint32_t count)                                                                   \
    {                                                                                                              \
        kukri::sim::vec::Map("ClampMax", dst, {src}, kukri::sim::vec::InputOf(limit), 0, TMP, count);              \
    }                                                                                                              \
    template <class T, bool isReuseSource = false>                                                                 \
    KUKRI_SIM_CALL void ClampMin(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ PrimT<T> limit, \
                                 uint32_t count)                                                                   \
    {                                                                                                              \
        kukri::sim::vec::Map("ClampMin", dst, {src}, kukri::sim::vec::InputOf(limit), 0, TMP, count);              \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_OPTIONAL_TMP(KUKRI_SIM_MATHS)

template <class T>
KUKRI_SIM_CALL void Arange(const LocalTensor<T>& dst, PrimT<T> first, PrimT<T> step, int32_t count)
{
    kukri::sim::vec::Arange(dst, kukri::sim::BitsOf(first), kukri::sim::BitsOf(step), count);
}

template <class T>
KUKRI_SIM_CALL void ArithProgression(const LocalTensor<T>& dst, PrimT<T> first, PrimT<T> step, int32_t count)
{
    Arange(dst, first, step, count);
}

} // namespace AscendC
