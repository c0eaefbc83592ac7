// The element types, and scalar conversions between them. Every narrowing rounds to nearest even.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// Marks software for what an NPU does in one instruction or none. A profiling build leaves it out of its counts.
#ifndef KUKRI_UNCOUNTED
#define KUKRI_UNCOUNTED
#endif

namespace kukri::simd {

/// The last three are for masks and labels. Nothing computes in them.
enum class DType : uint8_t { Float32, Float16, BFloat16, Int8, Int32, UInt8, Bool, Int64 };

constexpr int64_t SizeOf(DType type)
{
    switch (type) {
        case DType::Int8:
        case DType::UInt8:
        case DType::Bool: return 1;
        case DType::Int64: return 8;
        case DType::Float16:
        case DType::BFloat16: return 2;
        default: return 4;
    }
}

constexpr const char* NameOf(DType type)
{
    switch (type) {
        case DType::Float32: return "float32";
        case DType::Float16: return "float16";
        case DType::BFloat16: return "bfloat16";
        case DType::Int8: return "int8";
        case DType::UInt8: return "uint8";
        case DType::Bool: return "bool";
        case DType::Int64: return "int64";
        default: return "int32";
    }
}

/// The type in which products of `type` are summed.
constexpr DType AccumulatorOf(DType type)
{
    return type == DType::Int8 || type == DType::Int32 ? DType::Int32 : DType::Float32;
}

template <class To, class From>
constexpr To BitCast(const From& from)
{
    return __builtin_bit_cast(To, from);
}

/// IEEE binary16. A storage type: arithmetic happens in float.
struct Half {
    uint16_t bits;

    Half() = default;
    constexpr Half(float value) : bits(Round(value)) {}

    constexpr operator float() const { return Widen(bits); }

private:
    KUKRI_UNCOUNTED static constexpr float Widen(uint16_t bits)
    {
        const uint32_t sign = (bits & 0x8000U) << 16;
        const uint32_t magnitude = bits & 0x7FFFU;
        if (magnitude >= 0x7C00U) return BitCast<float>(sign | 0x7F800000U | magnitude << 13);
        if (magnitude >= 0x0400U) return BitCast<float>(sign | ((magnitude << 13) + (112U << 23)));
        return BitCast<float>(sign | BitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
    }

    KUKRI_UNCOUNTED static constexpr uint16_t Round(float value)
    {
        const uint32_t sign = BitCast<uint32_t>(value) >> 16 & 0x8000U;
        const uint32_t magnitude = BitCast<uint32_t>(value) & 0x7FFFFFFFU;
        uint32_t result = 0;
        if (magnitude >= 0x47800000U) {
            result = magnitude > 0x7F800000U ? 0x7E00U : 0x7C00U;
        } else if (magnitude >= 0x38800000U) {
            result = (magnitude - (112U << 23) + 0xFFFU + (magnitude >> 13 & 1U)) >> 13;
        } else {
            // Floats near 0.5 are spaced like subnormal halves, so the addition does the rounding.
            result = BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5F) - BitCast<uint32_t>(0.5F);
        }
        return static_cast<uint16_t>(sign | result);
    }
};

/// The upper half of a float. A storage type: arithmetic happens in float.
struct BFloat16 {
    uint16_t bits;

    BFloat16() = default;
    constexpr BFloat16(float value) : bits(Round(BitCast<uint32_t>(value))) {}

    constexpr operator float() const { return BitCast<float>(uint32_t{bits} << 16); }

private:
    KUKRI_UNCOUNTED static constexpr uint16_t Round(uint32_t value)
    {
        const bool nan = (value & 0x7FFFFFFFU) > 0x7F800000U;
        return static_cast<uint16_t>((nan ? value | 0x00400000U : value + 0x7FFFU + (value >> 16 & 1U)) >> 16);
    }
};

/// Calls `visit(T{})` with the C++ type that `type` names.
template <class Visitor>
decltype(auto) VisitType(DType type, Visitor&& visit)
{
    switch (type) {
        case DType::Float32: return visit(float{});
        case DType::Float16: return visit(Half{});
        case DType::BFloat16: return visit(BFloat16{});
        case DType::Int8: return visit(int8_t{});
        case DType::UInt8:
        case DType::Bool: return visit(uint8_t{});
        case DType::Int64: return visit(int64_t{});
        default: return visit(int32_t{});
    }
}

/// Converts `count` elements to their accumulator type.
void Widen(void* dst, const void* src, DType type, int64_t count);

/// Converts a matrix of accumulators to `type`. Strides count elements.
void Narrow(void* dst, int64_t dstStride, DType type, const void* src, int64_t srcStride, int64_t rows, int64_t cols);

} // namespace kukri::simd
