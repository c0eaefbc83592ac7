// Functions of a vector of floats.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Isa>
struct Maths {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;

    static KUKRI_INLINE Floats All(float value) { return value - Floats{}; }
    static KUKRI_INLINE Floats Abs(Floats x) { return (Floats)((Words)x & 0x7FFFFFFFU); }
    static KUKRI_INLINE Ints IsNan(Floats x) { return (Ints)Abs(x) > 0x7F800000; }

    // The two choices differ only for zeros of unlike sign, and for NaN.
    static KUKRI_INLINE Floats Max(Floats a, Floats b)
    {
        return IsNan(a) | IsNan(b) ? a + b : (Floats)((Words)(a > b ? a : b) & (Words)(b > a ? b : a));
    }
    static KUKRI_INLINE Floats Min(Floats a, Floats b)
    {
        return (Floats)((Words)(a < b ? a : b) | (Words)(b < a ? b : a));
    }

    static KUKRI_INLINE Floats Sqrt(Floats x)
    {
        KUKRI_UNROLL
        for (int i = 0; i < Isa::kLanes; ++i) x[i] = __builtin_sqrtf(x[i]);
        return x;
    }

    /// e^x = 2^n e^r with |r| <= ln(2) / 2.
    static KUKRI_INLINE Floats Exp(Floats x)
    {
        constexpr float kRounder = 0x1.8p23F; // adding it leaves the nearest integer in the low bits
        x = x > 89.0F ? All(89.0F) : (x < -104.0F ? All(-104.0F) : x);
        const Floats shifted = x * 1.44269504F + kRounder;
        const Floats n = shifted - kRounder;
        const Floats r = x - n * kLn2High - n * kLn2Low;
        Floats series = All(1.0F / 5040);
        series = series * r + 1.0F / 720;
        series = series * r + 1.0F / 120;
        series = series * r + 1.0F / 24;
        series = series * r + 1.0F / 6;
        series = series * r + 0.5F;
        // In two factors, since 2^n alone may be out of range.
        const auto power = (Ints)((Words)shifted - (Words)All(kRounder));
        const Ints half = power >> 1;
        return (series * r * r + r + 1.0F) * PowerOfTwo(half) * PowerOfTwo(power - half);
    }

    /// ln(2^n (1 + f)) = n ln(2) + 2 atanh(f / (2 + f)), with 1 + f between sqrt(1/2) and sqrt(2).
    static KUKRI_INLINE Floats Log(Floats x)
    {
        constexpr uint32_t kRootHalf = 0x3F3504F3;
        const Ints subnormal = x < 0x1p-126F;
        const Words offset = (Words)(subnormal ? x * 0x1p23F : x) - kRootHalf;
        const Floats n = __builtin_convertvector(((Ints)offset >> 23) - (subnormal & 23), Floats);
        const Floats f = (Floats)((offset & 0x7FFFFFU) + kRootHalf) - 1.0F;
        const Floats s = f / (f + 2.0F);
        const Floats z = s * s;
        const Floats series = z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
        const Floats finite = n * kLn2High + (f + (n * kLn2Low - s * (f - series)));
        const Floats special = x == 0.0F ? All(-__builtin_inff()) : (x < 0.0F ? All(__builtin_nanf("")) : x);
        return ((x > 0.0F) & (x < __builtin_inff())) ? finite : special;
    }

private:
    // The high part has few bits, so that its multiples are exact.
    static constexpr float kLn2High = 0.693359375F;
    static constexpr float kLn2Low = -2.12194440e-4F;

    static KUKRI_INLINE Floats PowerOfTwo(Ints n) { return (Floats)((Words)(n + 127) << 23); }
};

} // namespace kukri::simd
