// Functions of a vector of floats.
#pragma once

#include <utility>

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Isa>
struct Maths {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;
    static constexpr int64_t kFoldCols = 4 * Isa::kLanes;

    static KUKRI_INLINE Floats All(float value) { return value - Floats{}; }
    static KUKRI_INLINE Floats Abs(Floats x) { return (Floats)((Words)x & 0x7FFFFFFFU); }
    static KUKRI_INLINE Ints IsNan(Floats x) { return (Ints)Abs(x) > 0x7F800000; }
    static KUKRI_INLINE Floats WithSign(Floats a, Floats x) { return (Floats)((Words)a | ((Words)x & 0x80000000U)); }

    static KUKRI_INLINE Ints LaneNumbers()
    {
        Ints numbers{};
        KUKRI_UNROLL
        for (int i = 0; i < Isa::kLanes; ++i) numbers[i] = i;
        return numbers;
    }

    static KUKRI_INLINE Floats Load(const float* src, int64_t lanes)
    {
        const auto* at = reinterpret_cast<const char*>(src);
        return lanes == Isa::kLanes ? Isa::template Load<Floats>(at) : Isa::template LoadFirst<Floats>(at, lanes * 4);
    }

    static KUKRI_INLINE void Store(float* dst, Floats x, int64_t lanes)
    {
        auto* at = reinterpret_cast<char*>(dst);
        lanes == Isa::kLanes ? Isa::Store(at, x) : Isa::StoreFirst(at, (Words)x, lanes * 4);
    }

    /// Combines value(col, lanes) over a row, in several chains, which is both quicker and more accurate than one.
    /// It calls meanwhile(col) once for each kFoldCols.
    template <class Value, class Combine, class... Meanwhile>
    static KUKRI_INLINE float Fold(int64_t count, float identity, const Value& value, const Combine& combine,
                                   const Meanwhile&... meanwhile)
    {
        constexpr int64_t kLanes = Isa::kLanes;
        constexpr int64_t kPiece = 64 * kFoldCols; // a longer chain would lose digits
        Floats total = All(identity);
        int64_t col = 0;
        while (col + kFoldCols <= count) {
            Floats chains[4] = {All(identity), All(identity), All(identity), All(identity)};
            for (const int64_t end = Isa::Min(count, col + kPiece); col + kFoldCols <= end; col += kFoldCols) {
                (meanwhile(col), ...);
                KUKRI_UNROLL
                for (int i = 0; i < 4; ++i) chains[i] = combine(chains[i], value(col + i * kLanes, kLanes));
            }
            total = combine(total, combine(combine(chains[0], chains[1]), combine(chains[2], chains[3])));
        }
        for (; col < count; col += kLanes) {
            const int64_t lanes = Isa::Min(kLanes, count - col);
            total = combine(total, LaneNumbers() < static_cast<int>(lanes) ? value(col, lanes) : All(identity));
        }
        return Across<kLanes / 2>(total, combine, std::make_integer_sequence<int, kLanes>{});
    }

    /// Max without its care for the sign of zero.
    static KUKRI_INLINE Floats Larger(Floats a, Floats b) { return IsNan(b) ? b : Isa::AtLeast(a, b); }

    // The two choices differ only for zeros of unlike sign, and for NaN.
    static KUKRI_INLINE Floats Max(Floats a, Floats b)
    {
        return IsNan(a) | IsNan(b) ? a + b : (Floats)((Words)(a > b ? a : b) & (Words)(b > a ? b : a));
    }
    static KUKRI_INLINE Floats Min(Floats a, Floats b)
    {
        return (Floats)((Words)(a < b ? a : b) | (Words)(b < a ? b : a));
    }

    /// To the nearest integer, ties to even.
    static KUKRI_INLINE Floats Round(Floats x)
    {
        const Floats a = Abs(x);
        return a < 0x1p23F ? WithSign(a + 0x1p23F - 0x1p23F, x) : x;
    }

    // Intel's processors take over a hundred cycles for a result that underflows, so these avoid computing one.

    static KUKRI_INLINE Floats Exp(Floats x)
    {
        const Ints vanishes = x < -104.0F;
        return vanishes ? Floats{} : ExpUnchecked(vanishes ? Floats{} : x);
    }

    static KUKRI_INLINE Floats OnePlusExp(Floats x) { return 1.0F + ExpUnchecked(Isa::AtLeast(x, All(kLowestNormal))); }

    /// For an x of at most 0. It is 0 where it would be subnormal.
    static KUKRI_INLINE Floats ExpOfNegative(Floats x)
    {
        const Floats shifted = x * kLog2E + kRounder;
        const Words power = (Words)ExpOfRest(x, shifted - kRounder) + ((Words)shifted << 23);
        return x >= kLowestNormal ? (Floats)power : Isa::AtLeast(x, Floats{}); // which keeps a NaN
    }

    /// The same for attention. It is less exact where it matters less, and 0 where its products would be subnormal.
    static KUKRI_INLINE Floats Weight(Floats x)
    {
        constexpr float kBiased = kRounder + 127; // the low bits are then those of an exponent
        const Floats shifted = x * kLog2E + kBiased;
        const Floats series = ExpNearZero(x - (shifted - kBiased) * (kLn2High + kLn2Low));
        return x < -64.0F ? Floats{} : series * (Floats)((Words)shifted << 23);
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
    /// For an x of at least -104.
    static KUKRI_INLINE Floats ExpUnchecked(Floats x)
    {
        x = Isa::AtMost(x, All(89.0F));
        const Floats n = (x * kLog2E + kRounder) - kRounder;
        return Isa::TimesPowerOfTwo(ExpOfRest(x, n), n);
    }

    /// e^x = 2^n e^r with |r| <= ln(2) / 2. This is e^r.
    static KUKRI_INLINE Floats ExpOfRest(Floats x, Floats n) { return ExpNearZero(x - n * kLn2High - n * kLn2Low); }

    static KUKRI_INLINE Floats ExpNearZero(Floats r)
    {
        Floats series = All(0.00138142298F); // a minimax fit
        series = series * r + 0.00836890098F;
        series = series * r + 0.0416684076F;
        series = series * r + 0.166665196F;
        series = series * r + 0.49999994F;
        return (series * r + 1.0F) * r + 1.0F;
    }

    template <int kDistance, class Combine, int... kLane>
    static KUKRI_INLINE float Across(Floats x, const Combine& combine, std::integer_sequence<int, kLane...> lanes)
    {
        x = combine(x, __builtin_shufflevector(x, x, (kLane ^ kDistance)...));
        if constexpr (kDistance > 1) return Across<kDistance / 2>(x, combine, lanes);
        return x[0];
    }

    static constexpr float kLowestNormal = -87; // e to this power is still a normal number
    static constexpr float kLog2E = 1.44269504F;
    static constexpr float kRounder = 0x1.8p23F; // adding it leaves the nearest integer in the low bits
    // The high part has few bits, so that its multiples are exact.
    static constexpr float kLn2High = 0.693359375F;
    static constexpr float kLn2Low = -2.12194440e-4F;
};

} // namespace kukri::simd
