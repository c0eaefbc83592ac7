// Element types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kukri/core/config.hpp"
#include "kukri/simd/small_floats.hpp"

namespace kukri {

#ifdef KUKRI_ARCH
using ::bfloat16_t;
using ::half;
#else
using half = simd::Half;
using bfloat16_t = simd::BFloat16;
#endif

using simd::DType;

template <class T, class... Choices>
inline constexpr bool kIsOneOf = (std::is_same_v<T, Choices> || ...);

/// Two integers from -8 to 7 in a byte, the first in the low half. Sizes and pitches count these pairs.
enum class Int4x2 : int8_t {};

using simd::Float4x2E1M2;
using simd::Float4x2E2M1;
using simd::Float8E4M3;
using simd::Float8E5M2;
using simd::Float8E8M0;

/// One of the four small floating-point types, in blocks of 32 values along K that each have a Float8E8M0 scale.
template <class T>
struct Mx {
    T value;
};

template <class T>
inline constexpr bool kIsMx = kIsOneOf<T, Mx<Float8E4M3>, Mx<Float8E5M2>, Mx<Float4x2E2M1>, Mx<Float4x2E1M2>>;
template <class T>
inline constexpr bool kIsSmallFloat = kIsMx<T> || kIsOneOf<T, Float8E4M3, Float8E5M2>;
template <class T>
inline constexpr bool kIsInteger = std::is_integral_v<T> || std::is_same_v<T, Int4x2>;

/// Sizes and pitches count elements, and an element of a 4-bit type is a pair of values.
template <class T>
inline constexpr int64_t kValuesIn = kIsOneOf<T, Int4x2, Mx<Float4x2E2M1>, Mx<Float4x2E1M2>> ? 2 : 1;
/// The elements of an Mx type that two scales cover. K is a multiple of this.
template <class T>
inline constexpr int64_t kMxStep = 2 * Float8E8M0::kBlock / kValuesIn<T>;

/// The type in which products of T are summed.
template <class T>
using Accumulator = std::conditional_t<kIsInteger<T>, int32_t, float>;

/// The type of a product of T, unless another is asked for.
template <class T>
using DefaultOutput = std::conditional_t<kIsInteger<T>, int32_t, std::conditional_t<kIsSmallFloat<T>, bfloat16_t, T>>;

template <class T>
inline constexpr bool kIsElement = kIsOneOf<T, float, half, bfloat16_t, int8_t, int32_t>;

template <class T>
constexpr DType DTypeOf()
{
    static_assert(kIsElement<T>, "Kukri: this is not an element type");
    if (std::is_same_v<T, half>) return DType::Float16;
    if (std::is_same_v<T, bfloat16_t>) return DType::BFloat16;
    if (std::is_same_v<T, int8_t>) return DType::Int8;
    return std::is_same_v<T, float> ? DType::Float32 : DType::Int32;
}

} // namespace kukri
