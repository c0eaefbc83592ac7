// Arrays for the tests of expressions, on either architecture, and comparison with fp64.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "kukri/kukri.hpp"

namespace kukri::test {

using Archs = testing::Types<Arch::Cpu, Arch::Npu>;

/// Half a unit in the last place, relative to the value.
template <class T>
constexpr double kRounding = std::is_same_v<T, half> ? 0x1p-11 : (std::is_same_v<T, bfloat16_t> ? 0x1p-8 : 0x1p-24);

template <class ArchTag, class T>
struct Array {
    explicit Array(std::vector<T> values) : host(std::move(values)), device(host) {}

    /// Uniform within `reach` of `centre`.
    explicit Array(int64_t size, unsigned seed, float reach = 1, float centre = 0)
        : Array([&] {
              std::mt19937 random(seed);
              std::uniform_real_distribution<float> uniform(centre - reach, centre + reach);
              std::vector<T> values(size);
              for (T& value : values) value = static_cast<T>(uniform(random));
              return values;
          }())
    {
    }

    T* Data() const { return device.Data(); }
    double operator[](int64_t index) const { return static_cast<float>(host[index]); }

    std::vector<T> host;
    DeviceArray<ArchTag, T> device;
};

struct Expected {
    double value, error; ///< the error before rounding to the output's type
};

/// An output, and guard elements after it. Whatever a kernel should not write must keep its first value.
template <class ArchTag, class T>
class Result {
public:
    explicit Result(int64_t size) : size_(size), device_(std::vector<T>(size + kGuards, T(kUntouched))) {}

    T* Data() const { return device_.Data(); }
    static Expected Untouched() { return {kUntouched, 0}; }

    template <class Reference>
    testing::AssertionResult Matches(const Status& launch, const Reference& reference) const
    {
        if (!launch.Ok()) return testing::AssertionFailure() << launch.Message();
        const std::vector<T> values = device_.ToHost();
        for (int64_t i = 0; i < size_ + kGuards; ++i) {
            const Expected expected = i < size_ ? reference(i) : Untouched();
            const double actual = static_cast<float>(values[i]);
            const double limit = expected.error + kRounding<T> * (std::abs(expected.value) + expected.error) +
                                 (std::is_same_v<T, half> ? 0x1p-25 : 0x1p-149);
            if (actual == static_cast<float>(expected.value) ||
                (std::isfinite(expected.value) && std::abs(actual - expected.value) <= limit))
                continue;
            if (std::isnan(actual) && std::isnan(expected.value)) continue;
            return testing::AssertionFailure()
                   << "element " << i << " is " << actual << ", not " << expected.value << " within " << limit;
        }
        return testing::AssertionSuccess();
    }

private:
    static constexpr int64_t kGuards = 64;
    static constexpr int kUntouched = 77;

    int64_t size_;
    DeviceArray<ArchTag, T> device_;
};

inline double ExactGelu(double x) { return std::isinf(x) ? std::max(x, 0.0) : x * std::erfc(-x / std::sqrt(2.0)) / 2; }
inline double ExactSilu(double x) { return std::isinf(x) ? std::max(x, 0.0) : x / (1 + std::exp(-x)); }

MATCHER_P(FailsWith, text, "")
{
    *result_listener << (arg.Ok() ? "it succeeded" : arg.Message());
    return !arg.Ok() && arg.Message().find(text) != std::string::npos;
}

} // namespace kukri::test
