// Makes and packs quantised weights, on the host. docs/quantization.md has the formats.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kukri/core/shape.hpp"
#include "kukri/core/status.hpp"
#include "kukri/core/types.hpp"

namespace kukri {

/// Packs `rows` dense rows of `cols` values from -8 to 7. A row of odd length ends with a 0.
inline Status PackInt4(Int4x2* pairs, const int8_t* values, int64_t rows, int64_t cols)
{
    const int8_t* end = values + rows * cols;
    if (const int8_t* bad = std::find_if(values, end, [](int8_t value) { return value < -8 || value > 7; });
        bad != end) {
        return Status::Error("the value in row ", (bad - values) / cols, ", column ", (bad - values) % cols, " is ",
                             int{*bad}, "; int4 holds -8 to 7");
    }
    for (; values != end; values += cols) {
        for (int64_t col = 0; col < cols; col += 2)
            *pairs++ = static_cast<Int4x2>((values[col] & 15) | (col + 1 < cols ? values[col + 1] * 16 : 0));
    }
    return {};
}

namespace detail {

/// The least positive T that is not below `value`: a smaller scale would push the largest weight out of range.
template <class T>
T RoundedUp(double value)
{
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    const auto nearest = static_cast<T>(static_cast<float>(value));
    const bool enough = static_cast<float>(nearest) >= value && static_cast<float>(nearest) > 0;
    return enough ? nearest : simd::BitCast<T>(static_cast<Bits>(simd::BitCast<Bits>(nearest) + 1));
}

/// Returns false if a weight is not finite.
template <class T>
bool QuantizeGroup(const T* weights, int64_t count, float highest, int8_t* values, T& scale, T* zero)
{
    double least = 0, most = 0;
    for (int64_t i = 0; i < count; ++i) {
        const double weight = static_cast<float>(weights[i]);
        if (!std::isfinite(weight)) return false;
        least = std::min(least, weight);
        most = std::max(most, weight);
    }
    const double step = zero == nullptr ? std::max(most, -least) / highest : (most - least) / (2 * highest + 1);
    scale = RoundedUp<T>(step > 0 ? step : 1);
    const float divisor = scale;
    const float offset = zero == nullptr ? 0 : std::nearbyint(static_cast<float>(-least / divisor)) - highest - 1;
    if (zero != nullptr) *zero = offset;
    for (int64_t i = 0; i < count; ++i) {
        const float value = std::nearbyint(static_cast<float>(weights[i]) / divisor) + offset;
        values[i] = static_cast<int8_t>(std::clamp(value, -highest - 1, highest));
    }
    return true;
}

} // namespace detail

/// Rounds `rows` dense rows of `cols` weights to the nearest of (value - zero point) * scale. Q is int8_t or Int4x2.
/// Each `groupSize` weights of a row, or with 0 all of them, get a scale, and unless `zeros` is null a zero point.
template <class Q, class T>
Status QuantizeWeights(Q* data, T* scales, std::common_type_t<T>* zeros, const T* weights, int64_t rows, int64_t cols,
                       int64_t groupSize = 0)
{
    static_assert(kIsOneOf<Q, int8_t, Int4x2>, "Kukri: weights are quantised to int8_t or Int4x2");
    constexpr bool kInt4 = std::is_same_v<Q, Int4x2>;
    if (rows < 0 || cols < 0) return Status::Error("the weights are ", rows, 'x', cols, "; no size may be negative");
    if (groupSize < 0 || groupSize % 32 != 0)
        return Status::Error("the group size is ", groupSize, "; it must be a multiple of 32, or 0 for whole rows");
    std::vector<int8_t> values(cols);
    const int64_t size = groupSize > 0 ? groupSize : Max(cols, 1);
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t col = 0; col < Max(cols, 1); col += size) {
            if (!detail::QuantizeGroup(weights + row * cols + col, Min(size, cols - col), kInt4 ? 7 : 127,
                                       values.data() + col, *scales++, zeros == nullptr ? nullptr : zeros++))
                return Status::Error("row ", row, " of the weights has a value that is not finite");
        }
        if constexpr (kInt4) {
            KUKRI_TRY(PackInt4(data + row * CeilDiv(cols, 2), values.data(), 1, cols));
        } else {
            std::copy(values.begin(), values.end(), data + row * cols);
        }
    }
    return {};
}

namespace detail {

/// Not finite if one of them is not.
template <class T>
float LargestMagnitude(const T* values, int64_t count)
{
    float largest = 0;
    for (int64_t i = 0; i < count; ++i) {
        const float magnitude = std::abs(static_cast<float>(values[i]));
        if (!std::isfinite(magnitude)) return magnitude;
        largest = std::max(largest, magnitude);
    }
    return largest;
}

template <class Q, class T>
Q* EncodeSmallFloats(Q* data, const T* values, int64_t count, float scale)
{
    const auto at = [&](int64_t i) { return static_cast<float>(values[i]) / scale; };
    for (int64_t i = 0; i < count; i += kValuesIn<Mx<Q>>) {
        if constexpr (kValuesIn<Mx<Q>> == 2) {
            *data++ = Q(at(i), at(i + 1));
        } else {
            *data++ = Q(at(i));
        }
    }
    return data;
}

} // namespace detail

/// Rounds dense rows to Float8E4M3 or Float8E5M2, times a scale for each row with which they reach the type's largest.
template <class Q, class T>
Status QuantizeFp8(Q* data, float* scales, const T* values, int64_t rows, int64_t cols)
{
    static_assert(kIsOneOf<Q, Float8E4M3, Float8E5M2>, "Kukri: fp8 is Float8E4M3 or Float8E5M2");
    if (rows < 0 || cols < 0) return Status::Error("the matrix is ", rows, 'x', cols, "; no size may be negative");
    for (int64_t row = 0; row < rows; ++row, values += cols) {
        const float largest = detail::LargestMagnitude(values, cols);
        if (!std::isfinite(largest)) return Status::Error("row ", row, " has a value that is not finite");
        scales[row] = largest > 0 ? detail::RoundedUp<float>(double{largest} / Q::Format::Largest()) : 1;
        data = detail::EncodeSmallFloats(data, values, cols, scales[row]);
    }
    return {};
}

/// Rounds dense rows to Mx<Q>. As in the OCP specification, a block's scale puts its largest value in Q's top binade,
/// where it may saturate.
template <class Q, class T>
Status QuantizeMx(Q* data, Float8E8M0* scales, const T* values, int64_t rows, int64_t cols)
{
    static_assert(kIsMx<Mx<Q>>, "Kukri: an MX format has Float8E4M3, Float8E5M2, Float4x2E2M1 or Float4x2E1M2");
    constexpr int64_t kBlock = Float8E8M0::kBlock;
    if (rows < 0 || cols < 0 || cols % (2 * kBlock) != 0)
        return Status::Error("the matrix is ", rows, 'x', cols,
                             "; in an MX format its rows must be a multiple of 64 long");
    for (int64_t at = 0; at < rows * cols; at += kBlock) {
        const float largest = detail::LargestMagnitude(values + at, kBlock);
        if (!std::isfinite(largest)) return Status::Error("row ", at / cols, " has a value that is not finite");
        const int exponent = largest > 0 ? std::ilogb(largest) - std::ilogb(Q::Format::Largest()) : 0;
        *scales = {static_cast<uint8_t>(std::max(exponent + 127, 0))};
        data = detail::EncodeSmallFloats(data, values + at, kBlock, *scales++);
    }
    return {};
}

} // namespace kukri
