// The operators and functions that build an expression, such as Gelu(acc * scale + bias). All compute in float.
#pragma once

#include "kukri/epilogue/activation.hpp"
#include "kukri/epilogue/arrays.hpp"

namespace kukri {

namespace detail {

template <int kTemporaryCount, bool kTakesViews, bool kIsCondition = false, bool kWorksInPlace = true>
struct OpTraits {
    static constexpr int kTemporaries = kTemporaryCount;
    static constexpr bool kBroadcasts = kTakesViews, kCondition = kIsCondition, kInPlace = kWorksInPlace;
};

template <BinaryOp kOp>
struct Arithmetic : OpTraits<0, true> {
    template <class Tile, class Second, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& a, const Second& b, const Spare& /*spare*/) const
    {
        Binary<kOp>(y, a, b);
    }
};

template <UnaryOp kOp>
struct FunctionOp : OpTraits<TemporariesOf(kOp), TemporariesOf(kOp) == 0> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x, const Spare& spare) const
    {
        Function<kOp>(y, x, spare);
    }
};

struct SquareOp : OpTraits<0, true> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x, const Spare& /*spare*/) const
    {
        kukri::Mul(y, x, x);
    }
};

struct PowOp : OpTraits<3, false, false, false> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& z, const Tile& x, const Tile& y, const Spare& spare) const
    {
        kukri::Pow(z, x, y, spare);
    }
};

template <class T>
struct CastOp : OpTraits<1, false> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x, const Spare& spare) const
    {
        kukri::Cast<T>(y, x, spare);
    }
};

template <Relation kRelation>
struct Comparison : OpTraits<0, false, true, false> {
    template <class Tile, class Second, class Spare>
    KUKRI_DEVICE void Compute(const Tile& condition, const Tile& a, const Second& b, const Spare& /*spare*/) const
    {
        kukri::Compare<kRelation>(condition, a, b);
    }
};

template <bool kBoth>
struct Logic : OpTraits<0, false, true> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& result, const Tile& a, const Tile& b, const Spare& /*spare*/) const
    {
        Join<kBoth>(result, a, b);
    }
};

struct NotOp : OpTraits<0, false, true> {
    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& result, const Tile& condition, const Spare& /*spare*/) const
    {
        kukri::Not(result, condition);
    }
};

struct SelectOp : OpTraits<0, false> {
    template <class Tile, class Second, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& a, const Tile& condition, const Second& b,
                              const Spare& /*spare*/) const
    {
        kukri::Select(y, condition, a, b);
    }
};

struct ActivationOp : OpTraits<TemporariesOf(UnaryOp::Tanh), false> {
    Activation chosen;

    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x, const Spare& spare) const
    {
        switch (chosen.function) {
            case Activation::Relu: return kukri::Relu(y, x);
            case Activation::LeakyRelu: return kukri::LeakyRelu(y, x, chosen.slope);
            case Activation::Gelu: return kukri::Gelu(y, x, spare);
            case Activation::GeluTanh: return kukri::GeluTanh(y, x, spare);
            case Activation::Silu: return kukri::Silu(y, x, spare);
            case Activation::Sigmoid: return kukri::Sigmoid(y, x, spare);
            case Activation::Tanh: return kukri::Tanh(y, x, spare);
            case Activation::Clamp: kukri::Max(y, x, chosen.least); return kukri::Min(y, y, chosen.most);
            default:
                if (!y.IsAt(x)) kukri::Copy(y, x);
        }
    }
};

/// The instructions take a number only on the right.
template <class Op, class Mirrored = Op, class A, class B>
KUKRI_HOST_DEVICE constexpr auto NumberLast(const A& a, const B& b)
{
    if constexpr (kIsNode<A>) {
        return MakeCall(Op{}, AsTile(a), AsNumberOrTile(b));
    } else {
        return MakeCall(Mirrored{}, AsTile(b), AsNumberOrTile(a));
    }
}

template <class T>
KUKRI_HOST_DEVICE constexpr const T& AsCondition(const T& condition)
{
    static_assert(T::kCondition, "Kukri: this takes a comparison, such as x > 0");
    return condition;
}

} // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_BINARY(name, ...)                                   \
    template <class A, class B, class = detail::ForNodes<A, B>>   \
    KUKRI_HOST_DEVICE constexpr auto name(const A& a, const B& b) \
    {                                                             \
        using namespace detail;                                   \
        return __VA_ARGS__;                                       \
    }
#define KUKRI_UNARY(name, ...)                        \
    template <class X, class = detail::ForNodes<X>>   \
    KUKRI_HOST_DEVICE constexpr auto name(const X& x) \
    {                                                 \
        using namespace detail;                       \
        return __VA_ARGS__;                           \
    }
#define KUKRI_FUNCTION(Name) KUKRI_UNARY(Name, MakeCall(FunctionOp<UnaryOp::Name>{}, AsTile(x)))
#define KUKRI_RELATION(symbol, Name, Mirrored) \
    KUKRI_BINARY(operator symbol, NumberLast<Comparison<Relation::Name>, Comparison<Relation::Mirrored>>(a, b))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
KUKRI_BINARY(operator+, NumberLast<Arithmetic<BinaryOp::Add>>(a, b))
KUKRI_BINARY(operator*, NumberLast<Arithmetic<BinaryOp::Mul>>(a, b))
KUKRI_BINARY(operator/, MakeCall(Arithmetic<BinaryOp::Div>{}, AsTile(a), AsTile(b)))
KUKRI_BINARY(Max, NumberLast<Arithmetic<BinaryOp::Max>>(a, b))
KUKRI_BINARY(Min, NumberLast<Arithmetic<BinaryOp::Min>>(a, b))
KUKRI_BINARY(Pow, MakeCall(PowOp{}, AsTile(a), AsTile(b)))
KUKRI_UNARY(operator-, x * -1)
KUKRI_UNARY(Square, MakeCall(SquareOp{}, AsTile(x)))

KUKRI_FUNCTION(Abs) KUKRI_FUNCTION(Round) KUKRI_FUNCTION(Sqrt) KUKRI_FUNCTION(Rsqrt) KUKRI_FUNCTION(Exp)
KUKRI_FUNCTION(Log) KUKRI_FUNCTION(Tanh) KUKRI_FUNCTION(Sigmoid) KUKRI_FUNCTION(Erf) KUKRI_FUNCTION(Sin)
KUKRI_FUNCTION(Cos) KUKRI_FUNCTION(Relu) KUKRI_FUNCTION(Gelu) KUKRI_FUNCTION(GeluTanh) KUKRI_FUNCTION(Silu)

KUKRI_RELATION(<, Less, Greater) KUKRI_RELATION(<=, LessEqual, GreaterEqual) KUKRI_RELATION(==, Equal, Equal)
KUKRI_RELATION(>, Greater, Less) KUKRI_RELATION(>=, GreaterEqual, LessEqual) KUKRI_RELATION(!=, NotEqual, NotEqual)
KUKRI_BINARY(operator&&, MakeCall(Logic<true>{}, AsCondition(a), AsCondition(b)))
KUKRI_BINARY(operator||, MakeCall(Logic<false>{}, AsCondition(a), AsCondition(b)))
KUKRI_UNARY(operator!, MakeCall(NotOp{}, AsCondition(x)))
// clang-format on

#undef KUKRI_BINARY
#undef KUKRI_UNARY
#undef KUKRI_FUNCTION
#undef KUKRI_RELATION

                                    template <class A, class B, class = detail::ForNodes<A, B>>
                                    KUKRI_HOST_DEVICE constexpr auto operator-(const A& a, const B& b)
{
    if constexpr (!detail::kIsNode<B>) {
        return a + -static_cast<float>(b);
    } else if constexpr (!detail::kIsNode<A>) {
        return -b + a;
    } else {
        return detail::MakeCall(detail::Arithmetic<BinaryOp::Sub>{}, detail::AsTile(a), detail::AsTile(b));
    }
}

template <class A, class B>
KUKRI_HOST_DEVICE constexpr auto operator+(const A& a, const detail::Conditional<B>& b)
{
    return detail::Perhaps<BinaryOp::Add, detail::TileNode<A>, decltype(detail::AsNumberOrTile(b.value))>{
        detail::AsTile(a), {b.present, detail::AsNumberOrTile(b.value)}};
}

template <class A, class B>
KUKRI_HOST_DEVICE constexpr auto operator*(const A& a, const detail::Conditional<B>& b)
{
    return detail::Perhaps<BinaryOp::Mul, detail::TileNode<A>, decltype(detail::AsNumberOrTile(b.value))>{
        detail::AsTile(a), {b.present, detail::AsNumberOrTile(b.value)}};
}

/// condition ? a : b. Both are computed.
template <class Condition, class A, class B, class = detail::ForNodes<Condition, A, B>>
KUKRI_HOST_DEVICE constexpr auto Select(const Condition& condition, const A& a, const B& b)
{
    return detail::MakeCall(detail::SelectOp{}, detail::AsTile(a), detail::AsCondition(condition),
                            detail::AsNumberOrTile(b));
}

template <class X, class = detail::ForNodes<X>>
KUKRI_HOST_DEVICE constexpr auto LeakyRelu(const X& x, float slope = 0.01F)
{
    return detail::MakeCall(detail::Arithmetic<BinaryOp::LeakyRelu>{}, detail::AsTile(x), detail::Number{slope});
}

template <class X, class Least, class Most, class = detail::ForNodes<X, Least, Most>>
KUKRI_HOST_DEVICE constexpr auto Clamp(const X& x, const Least& least, const Most& most)
{
    return Min(Max(x, least), most);
}

/// Rounds to the precision of half or bfloat16_t, as a round trip through memory would.
template <class T, class X, class = detail::ForNodes<X>>
KUKRI_HOST_DEVICE constexpr auto Cast(const X& x)
{
    if constexpr (std::is_same_v<T, float>) {
        return x;
    } else {
        return detail::MakeCall(detail::CastOp<T>{}, detail::AsTile(x));
    }
}

template <class X, class = detail::ForNodes<X>>
KUKRI_HOST_DEVICE constexpr auto Activate(const X& x, const Activation& activation)
{
    return detail::MakeCall(detail::ActivationOp{{}, activation}, detail::AsTile(x));
}

/// alpha * x + beta * d. If beta is 0, d is neither read nor checked.
template <class X, class D, class = detail::ForNodes<X, D>>
KUKRI_HOST_DEVICE constexpr auto LinearCombination(float alpha, const X& x, float beta, const D& d)
{
    return x * When(alpha != 1, alpha) + When(beta != 0, d * beta);
}

} // namespace kukri
