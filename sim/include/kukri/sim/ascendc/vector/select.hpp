// Comparisons, and choosing lanes by their results.
#pragma once

#include "kukri/sim/ascendc/vector/shape.hpp"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    KUKRI_SIM_CALL GatherMaskParams() {}
    KUKRI_SIM_CALL GatherMaskParams(uint8_t srcBlock, uint16_t repeats, uint16_t srcRepeat, uint8_t patternRepeat)
        : src0BlockStride(srcBlock), repeatTimes(repeats), src0RepeatStride(srcRepeat), src1RepeatStride(patternRepeat)
    {
    }

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

} // namespace AscendC

namespace kukri::sim::vec {

/// An operand that is a tensor, a scalar, or the content of the CmpMask register.
struct Source {
    enum class Kind : uint8_t { Tensor, Scalar, Register };

    Kind kind = Kind::Register;
    Operand tensor;
    uint64_t scalar = 0;
};

KUKRI_SIM_CALL inline Source TensorSource(const Operand& tensor) { return {Source::Kind::Tensor, tensor, 0}; }

template <class T>
KUKRI_SIM_CALL Source ScalarSource(const T& value)
{
    return {Source::Kind::Scalar, {}, BitsOf(value)};
}

KUKRI_SIM_CALL void Compare(const Source& dst, const Operand& src0, const Source& src1, AscendC::CMPMODE mode,
                            const VectorShape& shape);
KUKRI_SIM_CALL void Select(const Operand& dst, const Source& bits, const Operand& src0, const Source& src1,
                           AscendC::SELMODE mode, const VectorShape& shape);
KUKRI_SIM_CALL void MoveCompareMask(const Operand& tensor, bool store);
KUKRI_SIM_CALL uint64_t Compact(const Operand& dst, const Operand& src, const Source& pattern, bool counted,
                                uint32_t count, const AscendC::GatherMaskParams& params);

struct Comparison {
    using IsTensorExpression = void;
    KUKRI_SIM_CALL void StoreTo(const Operand& dst) const
    {
        Compare(TensorSource(dst), a, TensorSource(b), mode, First(count));
    }

    Operand a, b;
    AscendC::CMPMODE mode;
    uint32_t count;
};

} // namespace kukri::sim::vec

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_COMPARE(Name, Second, Wrap, Params)                                                                 \
    template <class T, class U>                                                                                       \
    KUKRI_SIM_CALL void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1, CMPMODE mode, \
                             uint32_t count)                                                                          \
    {                                                                                                                 \
        using namespace kukri::sim;                                                                                   \
        vec::Compare(vec::TensorSource(dst), src0, vec::Wrap(src1), mode, First(count));                              \
    }                                                                                                                 \
    template <class T, class U, bool isSetMask = true>                                                                \
    KUKRI_SIM_CALL void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const Second& src1, CMPMODE mode, \
                             kukri::sim::Mask mask, uint8_t repeats, const Params& params)                            \
    {                                                                                                                 \
        using namespace kukri::sim;                                                                                   \
        vec::Compare(vec::TensorSource(dst), src0, vec::Wrap(src1), mode, Repeats(isSetMask, mask, repeats, params)); \
    }

#define KUKRI_SIM_SELECT(Second, Wrap)                                                                                \
    template <class T, class U>                                                                                       \
    KUKRI_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,     \
                               const Second& src1, SELMODE mode, uint32_t count)                                      \
    {                                                                                                                 \
        using namespace kukri::sim;                                                                                   \
        vec::Select(dst, vec::TensorSource(bits), src0, vec::Wrap(src1), mode, First(count));                         \
    }                                                                                                                 \
    template <class T, class U, bool isSetMask = true>                                                                \
    KUKRI_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,     \
                               const Second& src1, SELMODE mode, kukri::sim::Mask mask, uint8_t repeats,              \
                               const BinaryRepeatParams& params)                                                      \
    {                                                                                                                 \
        using namespace kukri::sim;                                                                                   \
        vec::Select(dst, vec::TensorSource(bits), src0, vec::Wrap(src1), mode, Repeats(true, mask, repeats, params)); \
    }

#define KUKRI_SIM_COMPARISON(symbol, mode)                                                                       \
    template <class T>                                                                                           \
    KUKRI_SIM_CALL kukri::sim::vec::Comparison operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) \
    {                                                                                                            \
        return {a, b, CMPMODE::mode, a.GetSize()};                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

KUKRI_SIM_COMPARE(Compare, LocalTensor<T>, TensorSource, BinaryRepeatParams)
KUKRI_SIM_COMPARE(CompareScalar, kukri::sim::Scalar<T>, ScalarSource, UnaryRepeatParams)
KUKRI_SIM_COMPARE(Compares, kukri::sim::Scalar<T>, ScalarSource, UnaryRepeatParams)
KUKRI_SIM_SELECT(LocalTensor<T>, TensorSource)
KUKRI_SIM_SELECT(kukri::sim::Scalar<T>, ScalarSource)
KUKRI_SIM_COMPARISON(<, LT)
KUKRI_SIM_COMPARISON(>, GT)
KUKRI_SIM_COMPARISON(==, EQ)
KUKRI_SIM_COMPARISON(<=, LE)
KUKRI_SIM_COMPARISON(>=, GE)
KUKRI_SIM_COMPARISON(!=, NE)

// The forms that go through the CmpMask register.

template <class T, bool isSetMask = true>
KUKRI_SIM_CALL void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, kukri::sim::Mask mask,
                            const BinaryRepeatParams& params)
{
    kukri::sim::vec::Compare({}, src0, kukri::sim::vec::TensorSource(src1), mode, Repeats(isSetMask, mask, 1, params));
}

template <class T>
KUKRI_SIM_CALL void GetCmpMask(const LocalTensor<T>& dst)
{
    kukri::sim::vec::MoveCompareMask(dst, true);
}

template <class T>
KUKRI_SIM_CALL void SetCmpMask(const LocalTensor<T>& src)
{
    kukri::sim::vec::MoveCompareMask(src, false);
}

template <class T, SELMODE mode>
KUKRI_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                           uint8_t repeats, const BinaryRepeatParams& params)
{
    using namespace kukri::sim;
    vec::Select(dst, {}, src0, vec::TensorSource(src1), mode, Repeats(false, 0, repeats, params));
}

template <class T, class U>
KUKRI_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                           uint8_t repeats, const BinaryRepeatParams& params)
{
    using namespace kukri::sim;
    vec::Select(dst, vec::TensorSource(bits), src0, {}, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                Repeats(false, 0, repeats, params));
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
KUKRI_SIM_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool reduceMode,
                               uint32_t mask, const GatherMaskParams& params, uint64_t& kept)
{
    kept = kukri::sim::vec::Compact(dst, src, kukri::sim::vec::ScalarSource(pattern), reduceMode, mask, params);
}

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
KUKRI_SIM_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                               bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& kept)
{
    kept = kukri::sim::vec::Compact(dst, src, kukri::sim::vec::TensorSource(pattern), reduceMode, mask, params);
}

} // namespace AscendC
