// The floating-point types of 8 and 4 bits, and the scale that a block of them shares. They only store values.
#pragma once

#include "kukri/simd/numeric.hpp"

namespace kukri::simd {

/// The codes of one format. Magnitudes above `kLargestCode` are NaN, but for the first if it `kHasInfinity`.
template <int kExponentBits, int kFractionBits, int kBias, uint8_t kLargestCode, bool kHasInfinity = false>
struct SmallFloat {
    static constexpr int kBits = 1 + kExponentBits + kFractionBits;
    static constexpr uint8_t kSign = 1 << (kBits - 1);

    KUKRI_UNCOUNTED static constexpr float Decode(uint8_t code)
    {
        const int magnitude = code & (kSign - 1), exponent = magnitude >> kFractionBits;
        float value = static_cast<float>(exponent == 0 ? magnitude : magnitude - (exponent - 1) * kOne) *
                      PowerOfTwo((exponent == 0 ? 1 : exponent) - kBias - kFractionBits);
        if (magnitude > kLargestCode)
            value = kHasInfinity && magnitude == kLargestCode + 1 ? __builtin_inff() : __builtin_nanf("");
        return (code & kSign) != 0 ? -value : value;
    }

    /// To nearest even. What is too large saturates; NaN gives NaN, or 0 in a format that has none.
    KUKRI_UNCOUNTED static constexpr uint8_t Encode(float value)
    {
        const uint8_t sign = BitCast<int32_t>(value) < 0 ? kSign : 0;
        const uint32_t bits = BitCast<uint32_t>(value) & 0x7FFFFFFFU;
        if (bits > 0x7F800000U) return kLargestCode == kSign - 1 ? 0 : kSign - 1;
        if (BitCast<float>(bits) >= Largest()) return sign | kLargestCode;
        const int exponent = static_cast<int>(bits >> 23) - 127 + kBias, binade = exponent < 1 ? 1 : exponent;
        // Floats near 2^23 are whole numbers, so the addition does the rounding.
        const float steps = BitCast<float>(bits) * PowerOfTwo(kFractionBits + kBias - binade) + 0x1p23F;
        return static_cast<uint8_t>(sign | ((binade - 1) * kOne + (BitCast<int32_t>(steps) & 0xFF)));
    }

    static constexpr float Largest() { return Decode(kLargestCode); }

private:
    static constexpr int kOne = 1 << kFractionBits;
    static constexpr float PowerOfTwo(int exponent) { return BitCast<float>((127 + exponent) << 23); }
};

template <class Codes>
struct Float8 {
    using Format = Codes;
    uint8_t bits;

    Float8() = default;
    constexpr Float8(float value) : bits(Format::Encode(value)) {}
    constexpr operator float() const { return Format::Decode(bits); }
};

/// Two values in a byte, the first in the low half.
template <class Codes>
struct Float4x2 {
    using Format = Codes;
    uint8_t bits;

    Float4x2() = default;
    constexpr Float4x2(float first, float second)
        : bits(static_cast<uint8_t>(Format::Encode(first) | Format::Encode(second) << 4))
    {
    }
    constexpr float operator[](int index) const { return Format::Decode(bits >> 4 * index & 0xF); }
};

// clang-format off
struct Float8E4M3 : Float8<SmallFloat<4, 3, 7, 0x7E>> { using Float8::Float8; };
struct Float8E5M2 : Float8<SmallFloat<5, 2, 15, 0x7B, true>> { using Float8::Float8; };
struct Float4x2E2M1 : Float4x2<SmallFloat<2, 1, 1, 7>> { using Float4x2::Float4x2; };
struct Float4x2E1M2 : Float4x2<SmallFloat<1, 2, 1, 7>> { using Float4x2::Float4x2; };
// clang-format on

/// 2^(bits - 127), or NaN if all bits are set.
struct Float8E8M0 {
    /// The values along K that share one scale in the MX formats.
    static constexpr int64_t kBlock = 32;
    uint8_t bits;

    constexpr operator float() const
    {
        return bits == 0xFF ? __builtin_nanf("") : BitCast<float>(bits == 0 ? 1U << 22 : uint32_t{bits} << 23);
    }
};

/// The value of each code of T, which is one of the four types above.
template <class T>
struct CodeTable {
    constexpr CodeTable()
    {
        for (int code = 0; code < 1 << T::Format::kBits; ++code) values[code] = T::Format::Decode(code);
    }

    float values[1 << T::Format::kBits] = {};
};

template <class T>
inline constexpr CodeTable<T> kCodeTable{};

/// The `count` values from `first` on, where values lie `step` apart and 4-bit ones side by side.
template <class T, class Out>
void DecodeSmallFloats(Out* dst, const T* src, int64_t first, int64_t count, float scale, int64_t step = 1)
{
    for (int64_t i = first; i < first + count; ++i) {
        const int code = T::Format::kBits == 8 ? src[i * step].bits : src[i / 2].bits >> i % 2 * 4 & 0xF;
        *dst++ = kCodeTable<T>.values[code] * scale;
    }
}

} // namespace kukri::simd
