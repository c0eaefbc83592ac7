// Elementwise arithmetic.
#pragma once

#include "kukri/sim/ascendc/vector/shape.hpp"

namespace kukri::sim::vec {

// clang-format off
enum class Op : uint8_t {
    Exp, Ln, Abs, Sqrt, Rsqrt, Reciprocal, Relu, Not,
    Add, Sub, Mul, Div, Max, Min, And, Or, Xor, AddRelu, SubRelu,
    Adds, Muls, Maxs, Mins, LeakyRelu, ShiftLeft, ShiftRight, ShiftRightRounded,
    Axpy, MulAddDst, FusedMulAdd, FusedMulAddRelu, MulCast, AddReluCast, SubReluCast, AddDeqRelu,
};
// clang-format on

/// `scalar` holds a value of the source's type.
KUKRI_SIM_CALL void Compute(Op op, const Operand& dst, const Operand& src0, const Operand& src1, uint64_t scalar,
                            const VectorShape& shape);

template <Op op, class T>
struct Expression {
    using IsTensorExpression = void;
    KUKRI_SIM_CALL void StoreTo(const AscendC::LocalTensor<T>& dst) const
    {
        Compute(op, dst, a, b, 0, First(dst.GetSize()));
    }

    Operand a, b;
};

} // namespace kukri::sim::vec

namespace AscendC {

// Each macro defines a call's count shape and its repeat shapes.

#define KUKRI_SIM_UNARY(Name)                                                                             \
    template <class T>                                                                                    \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count)         \
    {                                                                                                     \
        Compute(kukri::sim::vec::Op::Name, dst, src, {}, 0, kukri::sim::First(count));                    \
    }                                                                                                     \
    template <class T, bool isSetMask = true>                                                             \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, kukri::sim::Mask mask, \
                             uint8_t repeats, const UnaryRepeatParams& params)                            \
    {                                                                                                     \
        Compute(kukri::sim::vec::Op::Name, dst, src, {}, 0, Repeats(isSetMask, mask, repeats, params));   \
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_BINARY_OF(Name, op, Source, ...)                                                       \
    template <__VA_ARGS__>                                                                               \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                 \
                             const LocalTensor<Source>& src1, int32_t count)                             \
    {                                                                                                    \
        Compute(kukri::sim::vec::Op::op, dst, src0, src1, 0, kukri::sim::First(count));                  \
    }                                                                                                    \
    template <__VA_ARGS__, bool isSetMask = true>                                                        \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0,                 \
                             const LocalTensor<Source>& src1, kukri::sim::Mask mask, uint8_t repeats,    \
                             const BinaryRepeatParams& params)                                           \
    {                                                                                                    \
        Compute(kukri::sim::vec::Op::op, dst, src0, src1, 0, Repeats(isSetMask, mask, repeats, params)); \
    }
#define KUKRI_SIM_BINARY(Name) KUKRI_SIM_BINARY_OF(Name, Name, T, class T)
#define KUKRI_SIM_CONVERTING(Name) KUKRI_SIM_BINARY_OF(Name, Name, U, class T, class U)

#define KUKRI_SIM_SCALAR_OF(Name, Source, Value, ...)                                                        \
    template <__VA_ARGS__, bool isSetMask = true>                                                            \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const Value& scalar, \
                             int32_t count)                                                                  \
    {                                                                                                        \
        using namespace kukri::sim;                                                                          \
        Compute(vec::Op::Name, dst, src, {}, BitsOf(scalar),                                                 \
                isSetMask ? First(count) : Repeats(false, 0, 1, Strides{}));                                 \
    }                                                                                                        \
    template <__VA_ARGS__, bool isSetMask = true>                                                            \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, const Value& scalar, \
                             kukri::sim::Mask mask, uint8_t repeats, const UnaryRepeatParams& params)        \
    {                                                                                                        \
        Compute(kukri::sim::vec::Op::Name, dst, src, {}, kukri::sim::BitsOf(scalar),                         \
                Repeats(isSetMask, mask, repeats, params));                                                  \
    }
// The second set, which names the scalar's type, serves TensorTrait tensors.
#define KUKRI_SIM_SCALAR(Name)                                   \
    KUKRI_SIM_SCALAR_OF(Name, T, kukri::sim::Scalar<T>, class T) \
    KUKRI_SIM_SCALAR_OF(Name, T, PrimT<U>, class T, class U)

#define KUKRI_SIM_OPERATOR(symbol, op)                                                                              \
    template <class T>                                                                                              \
    KUKRI_SIM_CALL kukri::sim::vec::Expression<kukri::sim::vec::Op::op, T> operator symbol(const LocalTensor<T>& a, \
                                                                                           const LocalTensor<T>& b) \
    {                                                                                                               \
        return {a, b};                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

KUKRI_SIM_UNARY(Exp)
KUKRI_SIM_UNARY(Ln)
KUKRI_SIM_UNARY(Abs)
KUKRI_SIM_UNARY(Sqrt)
KUKRI_SIM_UNARY(Rsqrt)
KUKRI_SIM_UNARY(Reciprocal)
KUKRI_SIM_UNARY(Relu)
KUKRI_SIM_UNARY(Not)

KUKRI_SIM_BINARY(Add)
KUKRI_SIM_BINARY(Sub)
KUKRI_SIM_BINARY(Mul)
KUKRI_SIM_BINARY(Div)
KUKRI_SIM_BINARY(Max)
KUKRI_SIM_BINARY(Min)
KUKRI_SIM_BINARY(And)
KUKRI_SIM_BINARY(Or)
KUKRI_SIM_BINARY(AddRelu)
KUKRI_SIM_BINARY(SubRelu)
KUKRI_SIM_BINARY(FusedMulAdd)
KUKRI_SIM_BINARY(FusedMulAddRelu)
KUKRI_SIM_BINARY_OF(MulAddRelu, FusedMulAddRelu, T, class T)

KUKRI_SIM_CONVERTING(MulAddDst)
KUKRI_SIM_CONVERTING(MulCast)
KUKRI_SIM_CONVERTING(AddReluCast)
KUKRI_SIM_CONVERTING(SubReluCast)
KUKRI_SIM_CONVERTING(AddDeqRelu)

KUKRI_SIM_SCALAR(Adds)
KUKRI_SIM_SCALAR(Muls)
KUKRI_SIM_SCALAR(Maxs)
KUKRI_SIM_SCALAR(Mins)
KUKRI_SIM_SCALAR(LeakyRelu)
KUKRI_SIM_SCALAR(ShiftLeft)
KUKRI_SIM_SCALAR(ShiftRight)
KUKRI_SIM_SCALAR_OF(Axpy, U, kukri::sim::Scalar<U>, class T, class U)

KUKRI_SIM_OPERATOR(+, Add)
KUKRI_SIM_OPERATOR(-, Sub)
KUKRI_SIM_OPERATOR(*, Mul)
KUKRI_SIM_OPERATOR(/, Div)
KUKRI_SIM_OPERATOR(&, And)
KUKRI_SIM_OPERATOR(|, Or)

template <class T, bool isSetMask = true>
KUKRI_SIM_CALL void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const kukri::sim::Scalar<T>& distance, kukri::sim::Mask mask, uint8_t repeats,
                               const UnaryRepeatParams& params, bool round)
{
    using kukri::sim::vec::Op;
    Compute(round ? Op::ShiftRightRounded : Op::ShiftRight, dst, src, {}, kukri::sim::BitsOf(distance),
            Repeats(isSetMask, mask, repeats, params));
}

template <bool isSetMask>
KUKRI_SIM_CALL void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                               const LocalTensor<int32_t>& src1, kukri::sim::Mask mask, uint8_t repeats,
                               const BinaryRepeatParams& params)
{
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeats, params);
}

} // namespace AscendC
