// Element types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kukri/core/config.hpp"
#include "kukri/simd/numeric.hpp"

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

template <class T>
inline constexpr bool kIsInteger = std::is_integral_v<T> || std::is_same_v<T, Int4x2>;

/// The type in which products of T are summed.
template <class T>
using Accumulator = std::conditional_t<kIsInteger<T>, int32_t, float>;

/// The type of a product of T, unless another is asked for.
template <class T>
using DefaultOutput = std::conditional_t<kIsInteger<T>, int32_t, T>;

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
