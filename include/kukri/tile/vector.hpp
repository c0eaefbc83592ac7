// Vector operations on tiles, the same on every architecture. The result comes first, and may be one of the sources
// unless a comment says otherwise. Each is complete before the next starts: there is nothing to synchronise.
//
// Arithmetic and the functions without temporaries take broadcast sources; the others take tiles like the result.
#pragma once

#include "kukri/arch/memory_plan.hpp"
#include "kukri/tile/cpu/vector_unit.hpp"
#ifdef KUKRI_ARCH
#include "kukri/tile/npu/maths.hpp"
#include "kukri/tile/npu/reduce.hpp"
#include "kukri/tile/npu/vector_unit.hpp"
#endif

namespace kukri {

/// The same on every architecture, so that what compiles for one compiles for all.
KUKRI_HOST_DEVICE constexpr int TemporariesOf(UnaryOp op)
{
    switch (op) {
        case UnaryOp::Rsqrt:
        case UnaryOp::Sigmoid:
        case UnaryOp::Silu:
        case UnaryOp::GeluTanh: return 1;
        case UnaryOp::Gelu: return 2;
        case UnaryOp::Tanh:
        case UnaryOp::Erf: return 3;
        case UnaryOp::Sin:
        case UnaryOp::Cos: return 4;
        default: return 0;
    }
}

namespace detail {

template <class A>
KUKRI_DEVICE const VectorTile<A>& Operand(const VectorTile<A>& tile)
{
    return tile;
}
KUKRI_DEVICE float Operand(float value) { return value; }

template <UnaryOp kOp, class A, int kCount>
KUKRI_DEVICE void Function(const VectorTile<A>& y, const VectorTile<A>& x,
                           [[maybe_unused]] const Temporaries<A, kCount>& spare)
{
    if constexpr (TemporariesOf(kOp) == 0) {
        Unary<kOp>(y, x);
    } else {
        Unary<kOp>(y, x, Skip<0, TemporariesOf(kOp)>(spare));
    }
}

} // namespace detail

// clang-format off
#define KUKRI_TILE_ARITHMETIC(Name)                                                    \
    template <class A, class Second>                                                   \
    KUKRI_DEVICE void Name(const VectorTile<A>& y, const VectorTile<A>& a, const Second& b) \
    {                                                                                  \
        detail::Binary<BinaryOp::Name>(y, a, detail::Operand(b));                      \
    }
#define KUKRI_TILE_INSTRUCTION(Name)                                       \
    template <class A>                                                     \
    KUKRI_DEVICE void Name(const VectorTile<A>& y, const VectorTile<A>& x) \
    {                                                                      \
        detail::Unary<UnaryOp::Name>(y, x);                                \
    }
#define KUKRI_TILE_FUNCTION(Name)                                                                               \
    template <class A, int kCount>                                                                              \
    KUKRI_DEVICE void Name(const VectorTile<A>& y, const VectorTile<A>& x, const Temporaries<A, kCount>& spare) \
    {                                                                                                           \
        detail::Function<UnaryOp::Name>(y, x, spare);                                                           \
    }

// b is a tile or a number.
KUKRI_TILE_ARITHMETIC(Add) KUKRI_TILE_ARITHMETIC(Mul) KUKRI_TILE_ARITHMETIC(Max) KUKRI_TILE_ARITHMETIC(Min)

KUKRI_TILE_INSTRUCTION(Copy) KUKRI_TILE_INSTRUCTION(Abs) KUKRI_TILE_INSTRUCTION(Round) KUKRI_TILE_INSTRUCTION(Sqrt)
KUKRI_TILE_INSTRUCTION(Exp) KUKRI_TILE_INSTRUCTION(Log) KUKRI_TILE_INSTRUCTION(Relu)

KUKRI_TILE_FUNCTION(Rsqrt) KUKRI_TILE_FUNCTION(Tanh) KUKRI_TILE_FUNCTION(Sigmoid) KUKRI_TILE_FUNCTION(Erf)
KUKRI_TILE_FUNCTION(Sin) KUKRI_TILE_FUNCTION(Cos) KUKRI_TILE_FUNCTION(Gelu) KUKRI_TILE_FUNCTION(GeluTanh)
KUKRI_TILE_FUNCTION(Silu)
// clang-format on

#undef KUKRI_TILE_ARITHMETIC
#undef KUKRI_TILE_INSTRUCTION
#undef KUKRI_TILE_FUNCTION

                        template <class A>
                        KUKRI_DEVICE void Fill(const VectorTile<A>& y, float value)
{
    detail::Fill(y, value);
}

template <class A>
KUKRI_DEVICE void Sub(const VectorTile<A>& y, const VectorTile<A>& a, const VectorTile<A>& b)
{
    detail::Binary<BinaryOp::Sub>(y, a, b);
}

template <class A>
KUKRI_DEVICE void Div(const VectorTile<A>& y, const VectorTile<A>& a, const VectorTile<A>& b)
{
    detail::Binary<BinaryOp::Div>(y, a, b);
}

template <class A>
KUKRI_DEVICE void LeakyRelu(const VectorTile<A>& y, const VectorTile<A>& x, float slope)
{
    detail::Binary<BinaryOp::LeakyRelu>(y, x, slope);
}

/// Rounds to the precision of half or bfloat16_t.
template <class T, class A, int kCount>
KUKRI_DEVICE void Cast(const VectorTile<A>& y, const VectorTile<A>& x, const Temporaries<A, kCount>& spare)
{
    static_assert(kIsOneOf<T, half, bfloat16_t>, "Kukri: Cast rounds to half or bfloat16_t; Round gives integers");
    detail::RoundTo<T>(y, x, Get<0>(spare));
}

// A condition takes a tile of its own, which only the operations below may read.

template <class A>
KUKRI_DEVICE void Not(const VectorTile<A>& result, const VectorTile<A>& condition)
{
    detail::Negate(result, condition);
}

template <class A>
KUKRI_DEVICE void And(const VectorTile<A>& result, const VectorTile<A>& a, const VectorTile<A>& b)
{
    detail::Join<true>(result, a, b);
}

template <class A>
KUKRI_DEVICE void Or(const VectorTile<A>& result, const VectorTile<A>& a, const VectorTile<A>& b)
{
    detail::Join<false>(result, a, b);
}

/// b is a tile or a number, and `condition` is neither source. With a NaN, only NotEqual holds.
template <Relation kRelation, class A, class Second>
KUKRI_DEVICE void Compare(const VectorTile<A>& condition, const VectorTile<A>& a, const Second& b)
{
    detail::Compare<kRelation>(condition, a, detail::Operand(b));
}

/// y = condition ? a : b, where b is a tile or a number, and y is not the condition.
template <class A, class Second>
KUKRI_DEVICE void Select(const VectorTile<A>& y, const VectorTile<A>& condition, const VectorTile<A>& a,
                         const Second& b)
{
    detail::Select(y, condition, a, detail::Operand(b));
}

/// Reduces each row of x, and returns the results as a spread view of `room`, which is not x.
template <Reduction kOp, class A, int kCount>
KUKRI_DEVICE VectorTile<A> ReduceRows(const VectorTile<A>& room, const VectorTile<A>& x,
                                      const Temporaries<A, kCount>& spare)
{
    const VectorTile<A> results{room.address, x.rows, x.cols, VectorTile<A>::kSpreadPitch, true};
    detail::Reduce<kOp>(results, x, Get<0>(spare));
    return results;
}

/// `first` in the first column and one more in each, as a broadcast view of `room`.
template <class A>
KUKRI_DEVICE VectorTile<A> NumberColumns(const VectorTile<A>& room, float first)
{
    detail::Enumerate(room, first, room.cols);
    return {room.address, room.rows, room.cols, room.rows == 1 ? room.pitch : 0};
}

/// The same down the rows, as a spread view.
template <class A, int kCount>
KUKRI_DEVICE VectorTile<A> NumberRows(const VectorTile<A>& room, float first, const Temporaries<A, kCount>& spare)
{
    const VectorTile<A> numbers{room.address, room.rows, room.cols, VectorTile<A>::kSpreadPitch, true};
    detail::EnumerateRows(numbers, first, Get<0>(spare));
    return numbers;
}

/// z = x^y with the special cases of C's pow. z is neither source. Takes three temporaries.
template <class A, int kCount>
KUKRI_DEVICE void Pow(const VectorTile<A>& z, const VectorTile<A>& x, const VectorTile<A>& y,
                      const Temporaries<A, kCount>& spare)
{
    detail::Power(z, x, y, Get<0>(spare), Get<1>(spare), Get<2>(spare));
}

} // namespace kukri
