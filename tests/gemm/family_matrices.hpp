// Matrices in any layout for the tests of the GEMM family. Every byte that is not an element is 0xFF, a NaN.
#pragma once

#include "vector/support.hpp"

namespace kukri::test {

using Random = std::mt19937;

inline int64_t Between(Random& random, int64_t least, int64_t most)
{
    return least + static_cast<int64_t>(random() % (most - least + 1));
}

/// Near a multiple of 16 as often as not.
inline int64_t Awkward(Random& random, int64_t most)
{
    const int64_t any = Between(random, 1, random() % 4 == 0 ? Min(most, 20) : most);
    return random() % 2 == 0 ? any : std::clamp<int64_t>(any / 16 * 16 + Between(random, -1, 1), 1, most);
}

/// `count` matrices, one after another. With Int4x2, the extent along which they are contiguous counts single values.
template <class ArchTag, class T, class Layout>
class Stack {
    static constexpr bool kDown = kIsOneOf<Layout, ColumnMajor, nZ<T>>;
    static constexpr bool kFractal = kIsOneOf<Layout, zN<T>, nZ<T>>;
    static constexpr int64_t kWidth = 32 / sizeof(T), kGuard = 64, kPer = std::is_same_v<T, Int4x2> ? 2 : 1;

public:
    Stack(int64_t count, int64_t rows, int64_t cols, int64_t padding)
        : rows_(rows), cols_(cols), values_(count * rows * cols, NAN)
    {
        const int64_t lines = kDown ? cols : rows, length = CeilDiv(kDown ? rows : cols, kPer);
        pitch = (kFractal ? lines : length) + padding;
        stride = kFractal ? RoundUp(length, kWidth) * pitch : lines * pitch;
        bytes_.assign((count * stride + 2 * kGuard) * sizeof(T), 0xFF);
        Upload();
    }

    /// Floating-point values lie within `reach` of `centre`, and integers span their type.
    Stack& Randomize(Random& random, float reach = 1, float centre = 0)
    {
        std::uniform_real_distribution<float> uniform(centre - reach, centre + reach);
        for (int64_t i = 0; i < static_cast<int64_t>(values_.size()); ++i) {
            const auto [index, nibble] = Locate(i);
            if constexpr (kPer == 2) {
                const int64_t value = Between(random, -8, 7);
                values_[i] = static_cast<double>(value);
                bytes_[index] = (bytes_[index] & ~(15 << 4 * nibble)) | (value & 15) << 4 * nibble;
            } else {
                const auto value =
                    static_cast<T>(kIsInteger<T> ? static_cast<float>(Between(random, -128, 127)) : uniform(random));
                values_[i] = static_cast<double>(value);
                std::memcpy(&bytes_[index * sizeof(T)], &value, sizeof value);
            }
        }
        Upload();
        return *this;
    }

    T* Data() const { return reinterpret_cast<T*>(device_->Data()) + kGuard; }
    double operator()(int64_t matrix, int64_t row, int64_t col) const
    {
        return values_[(matrix * rows_ + row) * cols_ + col];
    }

    /// Reads the values back. Returns whether every other byte is as it was.
    bool Download()
    {
        std::vector<uint8_t> now = device_->ToHost();
        for (int64_t i = 0; i < static_cast<int64_t>(values_.size()); ++i) {
            T value;
            std::memcpy(&value, &now[Locate(i).first * sizeof(T)], sizeof value);
            values_[i] = static_cast<double>(value);
            std::memset(&now[Locate(i).first * sizeof(T)], 0xFF, sizeof value);
        }
        return now == bytes_;
    }

    const std::vector<double>& Values() const { return values_; }

    int64_t pitch, stride;

private:
    std::pair<int64_t, int64_t> Locate(int64_t i) const
    {
        const int64_t row = i / cols_ % rows_, col = i % cols_;
        const int64_t line = kDown ? col : row, value = kDown ? row : col, along = value / kPer;
        const int64_t within =
            kFractal ? (along / kWidth * pitch + line) * kWidth + along % kWidth : line * pitch + along;
        return {kGuard + i / cols_ / rows_ * stride + within, value % kPer};
    }

    void Upload() { device_.emplace(bytes_); }

    int64_t rows_, cols_;
    std::vector<double> values_;
    std::vector<uint8_t> bytes_;
    std::optional<DeviceArray<ArchTag, uint8_t>> device_;
};

} // namespace kukri::test
