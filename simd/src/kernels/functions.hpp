// The functions and activations that are built on exp and on polynomials.
#pragma once

#include "kernels/maths.hpp"
#include "kukri/simd/series.hpp"

namespace kukri::simd {

template <class Isa>
struct Functions : Maths<Isa> {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;
    using M = Maths<Isa>;

    static KUKRI_INLINE Floats Relu(Floats x) { return x <= 0.0F ? Floats{} : x; }
    static KUKRI_INLINE Floats Sigmoid(Floats x) { return 1.0F / M::OnePlusExp(-x); }
    static KUKRI_INLINE Floats Silu(Floats x) { return Gated(x, -x); }
    static KUKRI_INLINE Floats GeluTanh(Floats x) { return Gated(x, x * Polynomial<series::GeluTanh>(x * x)); }

    static KUKRI_INLINE Floats Gelu(Floats x)
    {
        const Floats a = Isa::AtMost(M::Abs(x), M::All(series::NormalTail::kLimit));
        return Isa::AtLeast(x, Floats{}) - a * NormalTail(a);
    }

    static KUKRI_INLINE Floats Tanh(Floats x)
    {
        const Floats a = M::Abs(x);
        const Floats near = a + a * (a * a) * Polynomial<series::Tanh>(a * a);
        return M::WithSign(a < series::Tanh::kLimit ? near : 1.0F - 2.0F / M::OnePlusExp(a + a), x);
    }

    static KUKRI_INLINE Floats Erf(Floats x)
    {
        const Floats a = M::Abs(x);
        const Floats far = 1.0F - 2.0F * NormalTail(Isa::AtMost(a * 1.41421356F, M::All(series::NormalTail::kLimit)));
        return M::WithSign(a < series::Erf::kLimit ? a * Polynomial<series::Erf>(a * a) : far, x);
    }

    /// With the special cases of C's pow.
    static KUKRI_INLINE Floats Pow(Floats x, Floats y)
    {
        const Floats logarithm = M::Log(M::Abs(x));
        const Floats size = M::Exp(((logarithm == 0.0F) | (y == 0.0F)) ? Floats{} : logarithm * y);
        const Floats half = y * 0.5F;
        const Floats power = M::Abs(half - M::Round(half)) == 0.5F ? M::WithSign(size, x) : size;
        return ((M::Round(y) != y) & (x < 0.0F) & (x >= -__FLT_MAX__)) ? M::All(__builtin_nanf("")) : power;
    }

    /// sin(x + quarters * pi / 2)
    static KUKRI_INLINE Floats Sine(Floats x, uint32_t quarters)
    {
        using Phase = series::Phase;
        const Floats poison = x * 0.0F; // NaN unless x is finite
        x = poison == 0.0F ? x : Floats{};
        Words phase{};
        Floats rest{};
        const int digits = Isa::Any(M::Abs(x) >= Phase::kPlaces[1]) ? Phase::kDigits : 1;
        for (int place = digits; place-- > 0;) {
            const Floats scaled = x * (1 / Phase::kPlaces[place]);
            const Ints digit = __builtin_convertvector(place == 0 ? M::Round(scaled) : scaled, Ints);
            const Floats value = __builtin_convertvector(digit, Floats);
            x -= value * Phase::kPlaces[place];
            phase += (Words)digit * static_cast<uint32_t>(Phase::kWhole[place]);
            rest += value * Phase::kRest[place];
        }
        phase += (Words) __builtin_convertvector(M::Round(rest), Ints);
        const Words turned = (phase + (Words) __builtin_convertvector(x * Phase::kPerRadian, Ints) + (1U << 29)) >> 30;
        const Floats r = __builtin_convertvector((Ints)(phase - (turned << 30)), Floats) * Phase::kRadians + x + poison;
        const Words quadrant = turned + quarters;
        const Floats wave = (quadrant & 1U) != 0U ? Polynomial<series::Cosine>(r * r)
                                                  : r + r * (r * r) * Polynomial<series::Sine>(r * r);
        return (Floats)((Words)wave ^ (quadrant & 2U) << 30);
    }

private:
    template <class Series>
    static KUKRI_INLINE Floats Polynomial(Floats x)
    {
        constexpr int kCount = sizeof Series::kTerms / sizeof(float);
        Floats sum = M::All(Series::kTerms[kCount - 1]);
        KUKRI_UNROLL
        for (int i = kCount - 2; i >= 0; --i) sum = sum * x + Series::kTerms[i];
        return sum;
    }

    static KUKRI_INLINE Floats NormalTail(Floats a) { return M::ExpOfNegative(Polynomial<series::NormalTail>(a)); }

    /// x / (1 + e^power), which is 0 and not NaN at minus infinity.
    static KUKRI_INLINE Floats Gated(Floats x, Floats power)
    {
        return Isa::AtLeast(x, M::All(-__FLT_MAX__)) / M::OnePlusExp(power);
    }
};

} // namespace kukri::simd
