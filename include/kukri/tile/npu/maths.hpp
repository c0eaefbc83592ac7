// The functions that the vector unit lacks, from those that it has. simd/series.hpp holds their approximations.
// Its own Rsqrt and Reciprocal are estimates to 8 bits, so these divide.
#pragma once

#include "kukri/simd/series.hpp"
#if KUKRI_ARCH == 1001
#include "kukri/tile/ascend_910/instructions.hpp"
#else
#include "kukri/tile/atlas_a2/instructions.hpp"
#endif

namespace kukri::detail {

class UbMaths {
    using Tile = UbTile;
    using Op = BinaryOp;
    using Phase = simd::series::Phase;

public:
    KUKRI_DEVICE static void Rsqrt(const Tile& y, const Tile& x, const Tile& t)
    {
        Unary<UnaryOp::Sqrt>(t, x);
        Divide(y, 1, t);
    }

    KUKRI_DEVICE static void Sigmoid(const Tile& y, const Tile& x, const Tile& t)
    {
        Binary<Op::Mul>(t, x, -1.0F);
        OnePlusExp(t);
        Divide(y, 1, t);
    }

    KUKRI_DEVICE static void Silu(const Tile& y, const Tile& x, const Tile& t)
    {
        Binary<Op::Mul>(t, x, -1.0F);
        Gated(y, x, t);
    }

    KUKRI_DEVICE static void GeluTanh(const Tile& y, const Tile& x, const Tile& t)
    {
        Binary<Op::Mul>(t, x, x);
        Polynomial<simd::series::GeluTanh>(t, t);
        Binary<Op::Mul>(t, t, x);
        Gated(y, x, t);
    }

    KUKRI_DEVICE static void Gelu(const Tile& y, const Tile& x, const Tile& size, const Tile& tail)
    {
        Unary<UnaryOp::Abs>(size, x);
        NormalTail(tail, size);
        Binary<Op::Mul>(tail, tail, size);
        Unary<UnaryOp::Relu>(y, x);
        Binary<Op::Sub>(y, y, tail);
    }

    KUKRI_DEVICE static void Tanh(const Tile& y, const Tile& x, const Tile& t, const Tile& near, const Tile& isNear)
    {
        using Series = simd::series::Tanh;
        Binary<Op::Mul>(t, x, x);
        Compare<Relation::Less>(isNear, t, Series::kLimit * Series::kLimit);
        OddSeries<Series>(near, x, t);
        Binary<Op::Mul>(t, x, 2.0F);
        OnePlusExp(t);
        Divide(y, -2, t);
        Binary<Op::Add>(y, y, 1.0F);
        Select(y, isNear, near, y);
    }

    KUKRI_DEVICE static void Erf(const Tile& y, const Tile& x, const Tile& size, const Tile& near, const Tile& t)
    {
        constexpr float kRootTwo = 1.41421356F;
        Binary<Op::Mul>(t, x, x);
        Polynomial<simd::series::Erf>(near, t);
        Binary<Op::Mul>(near, near, x);
        Unary<UnaryOp::Abs>(size, x);
        Binary<Op::Mul>(size, size, kRootTwo);
        NormalTail(t, size);
        Linear(t, -2, 1);
        Binary<Op::Mul>(y, x, 2.0F); // clamped, this is the sign wherever it is used
        Binary<Op::Min>(y, y, 1.0F);
        Binary<Op::Max>(y, y, -1.0F);
        Binary<Op::Mul>(y, y, t);
        Compare<Relation::Less>(t, size, simd::series::Erf::kLimit * kRootTwo);
        Select(y, t, near, y);
    }

    /// sin(x + quarters * pi / 2)
    KUKRI_DEVICE static void Sine(const Tile& y, const Tile& x, int32_t quarters, const Tile& whole, const Tile& t,
                                  const Tile& phase, const Tile& rest)
    {
        constexpr int32_t kQuarter = 1 << 30;
        Binary<Op::Mul>(rest, x, 0.0F); // NaN unless x is finite
        Fill(phase, 0);
        if (!y.IsAt(x)) Unary<UnaryOp::Copy>(y, x);
        TakeDigits<Phase::kDigits - 1>(y, whole, t, phase, rest);
        AddScaled(y, rest, Phase::kRadians);

        // `whole` becomes the nearest number of quarter turns, and y the angle from there.
        Binary<Op::Mul>(t, y, Phase::kPerRadian);
        ToIntegers<false>(whole, t);
        OnIntegers<Op::Add>(whole, whole, phase);
        OnIntegers<Op::Add>(whole, whole, kQuarter / 2);
        TopTwoBits(whole);
        OnIntegers<Op::Mul>(t, whole, kQuarter);
        OnIntegers<Op::Sub>(phase, phase, t);
        Convert(t.address, As<int32_t>(phase.address), Flat(y));
        AddScaled(y, t, Phase::kRadians);
        OnIntegers<Op::Add>(whole, whole, quarters);

        const Tile& square = phase;
        const Tile& sine = rest;
        Binary<Op::Mul>(square, y, y);
        OddSeries<simd::series::Sine>(sine, y, square);
        Polynomial<simd::series::Cosine>(y, square);
        TestBit(t, whole, INT32_MIN, square);
        Select(y, t, y, sine);
        TestBit(t, whole, kQuarter, square);
        Binary<Op::Mul>(rest, y, -1.0F);
        Select(y, t, rest, y);
    }

private:
    /// Whether the bit is set that a product with `toTop` moves to the sign's place.
    KUKRI_DEVICE static void TestBit(const Tile& condition, const Tile& integers, int32_t toTop, const Tile& t)
    {
        OnIntegers<Op::Mul>(condition, integers, toTop);
        Convert(t.address, As<int32_t>(condition.address), Flat(t));
        Compare<Relation::Less>(condition, t, 0.0F);
    }

    template <int kPlace>
    KUKRI_DEVICE static void TakeDigits(const Tile& x, const Tile& digit, const Tile& t, const Tile& phase,
                                        const Tile& rest)
    {
        constexpr float kUnit = Phase::kPlaces[kPlace];
        constexpr float kRest = Phase::kRest[kPlace];
        constexpr int32_t kWhole = Phase::kWhole[kPlace];
        Binary<Op::Mul>(t, x, 1 / kUnit);
        ToIntegers<(kPlace > 0)>(digit, t);
        Convert(t.address, As<int32_t>(digit.address), Flat(x));
        AddScaled(x, t, -kUnit);
        AddScaled(rest, t, kRest);
        OnIntegers<Op::Mul>(digit, digit, kWhole);
        OnIntegers<Op::Add>(phase, phase, digit);
        if constexpr (kPlace > 0) TakeDigits<kPlace - 1>(x, digit, t, phase, rest);
    }

    KUKRI_DEVICE static void AddScaled(const Tile& sum, const Tile& x, float factor)
    {
        AscendC::Axpy(Native(sum.address), Native(x.address), factor, Flat(sum));
        AwaitVectorUnit();
    }

    KUKRI_DEVICE static void Linear(const Tile& x, float factor, float term)
    {
        Binary<Op::Mul>(x, x, factor);
        Binary<Op::Add>(x, x, term);
    }

    KUKRI_DEVICE static void Divide(const Tile& y, float numerator, const Tile& x)
    {
        Fill(y, numerator);
        Binary<Op::Div>(y, y, x);
    }

    KUKRI_DEVICE static void OnePlusExp(const Tile& x)
    {
        Unary<UnaryOp::Exp>(x, x);
        Binary<Op::Add>(x, x, 1.0F);
    }

    /// x / (1 + e^power), which is 0 and not NaN at minus infinity.
    KUKRI_DEVICE static void Gated(const Tile& y, const Tile& x, const Tile& power)
    {
        OnePlusExp(power);
        Binary<Op::Max>(y, x, -__FLT_MAX__);
        Binary<Op::Div>(y, y, power);
    }

    /// y may be x only if the polynomial is linear.
    template <class Series, int kPower = 0>
    KUKRI_DEVICE static void Polynomial(const Tile& y, const Tile& x)
    {
        constexpr int kDegree = sizeof Series::kTerms / sizeof(float) - 1;
        constexpr float kTerm = Series::kTerms[kPower];
        constexpr float kHighest = Series::kTerms[kDegree];
        if constexpr (kPower + 1 == kDegree) {
            Binary<Op::Mul>(y, x, kHighest);
        } else {
            Polynomial<Series, kPower + 1>(y, x);
            Binary<Op::Mul>(y, y, x);
        }
        Binary<Op::Add>(y, y, kTerm);
    }

    /// x + x^3 P(x^2)
    template <class Series>
    KUKRI_DEVICE static void OddSeries(const Tile& y, const Tile& x, const Tile& square)
    {
        Polynomial<Series>(y, square);
        Binary<Op::Mul>(y, y, square);
        Binary<Op::Add>(y, y, 1.0F);
        Binary<Op::Mul>(y, y, x);
    }

    /// Also clamps `size`.
    KUKRI_DEVICE static void NormalTail(const Tile& y, const Tile& size)
    {
        Binary<Op::Min>(size, size, simd::series::NormalTail::kLimit);
        Polynomial<simd::series::NormalTail>(y, size);
        Unary<UnaryOp::Exp>(y, y);
    }
};

template <UnaryOp kOp, class Spare>
KUKRI_DEVICE void Unary(const UbTile& y, const UbTile& x, const Spare& t)
{
    if constexpr (kOp == UnaryOp::Rsqrt) UbMaths::Rsqrt(y, x, Get<0>(t));
    if constexpr (kOp == UnaryOp::Sigmoid) UbMaths::Sigmoid(y, x, Get<0>(t));
    if constexpr (kOp == UnaryOp::Silu) UbMaths::Silu(y, x, Get<0>(t));
    if constexpr (kOp == UnaryOp::GeluTanh) UbMaths::GeluTanh(y, x, Get<0>(t));
    if constexpr (kOp == UnaryOp::Gelu) UbMaths::Gelu(y, x, Get<0>(t), Get<1>(t));
    if constexpr (kOp == UnaryOp::Tanh) UbMaths::Tanh(y, x, Get<0>(t), Get<1>(t), Get<2>(t));
    if constexpr (kOp == UnaryOp::Erf) UbMaths::Erf(y, x, Get<0>(t), Get<1>(t), Get<2>(t));
    if constexpr (kOp == UnaryOp::Sin || kOp == UnaryOp::Cos)
        UbMaths::Sine(y, x, kOp == UnaryOp::Cos ? 1 : 0, Get<0>(t), Get<1>(t), Get<2>(t), Get<3>(t));
}

KUKRI_DEVICE void Power(const UbTile& z, const UbTile& x, const UbTile& y, const UbTile& t, const UbTile& test,
                        const UbTile& also)
{
    Unary<UnaryOp::Abs>(t, x);
    Unary<UnaryOp::Log>(t, t);
    Binary<BinaryOp::Mul>(z, t, y);
    // A zero factor wins over an infinite or undefined one.
    Compare<Relation::NotEqual>(test, t, 0.0F);
    Compare<Relation::NotEqual>(also, y, 0.0F);
    Join<true>(test, test, also);
    Select(z, test, z, 0.0F);
    Unary<UnaryOp::Exp>(z, z);

    // An odd power keeps the sign, which for -0 shows only in its reciprocal.
    Binary<BinaryOp::Mul>(t, y, 0.5F);
    Unary<UnaryOp::Round>(also, t);
    Binary<BinaryOp::Sub>(t, t, also);
    Unary<UnaryOp::Abs>(t, t);
    Compare<Relation::Equal>(test, t, 0.5F);
    Fill(t, 1);
    Binary<BinaryOp::Div>(t, t, x);
    Binary<BinaryOp::Add>(t, t, x);
    Compare<Relation::Less>(also, t, 0.0F);
    Join<true>(test, test, also);
    Binary<BinaryOp::Mul>(t, z, -1.0F);
    Select(z, test, t, z);

    // A finite negative number has only whole powers.
    Unary<UnaryOp::Round>(t, y);
    Compare<Relation::NotEqual>(test, t, y);
    Compare<Relation::Less>(also, x, 0.0F);
    Join<true>(test, test, also);
    Compare<Relation::GreaterEqual>(also, x, -__FLT_MAX__);
    Join<true>(test, test, also);
    Negate(test, test);
    Select(z, test, z, __builtin_nanf(""));
}

} // namespace kukri::detail
