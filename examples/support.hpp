// What the examples share: random data, and a comparison with fp64.
#pragma once

#include <cmath>
#include <cstdio>
#include <random>

#include "kukri/kukri.hpp"

namespace example {

using kukri::Arch::Target;

#if defined(KUKRI_SIM)
constexpr const char* kTargetName = "sim";
#elif defined(KUKRI_ARCH)
constexpr const char* kTargetName = "npu";
#else
constexpr const char* kTargetName = "cpu";
#endif

template <class T>
using Array = kukri::DeviceArray<Target, T>;

/// Uniform from -1 to 1.
template <class T>
std::vector<T> Random(int64_t count, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<T> values(count);
    for (T& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    return values;
}

/// Element `index` of the product of dense matrices.
template <class T>
double Product(const std::vector<T>& a, const std::vector<T>& b, int64_t n, int64_t k, int64_t index)
{
    double sum = 0;
    for (int64_t i = 0; i < k; ++i) sum += double{float(a[index / n * k + i])} * float(b[i * n + index % n]);
    return sum;
}

/// Prints the largest error, relative to max(1, |exact|), and throws if it is more than the rounding to T explains.
template <class T, class Exact>
void Compare(const char* what, const Array<T>& result, const Exact& exact, const char* against = "fp64")
{
    constexpr double kTolerance = sizeof(T) == 2 ? 1.25 * 0x1p-11 : 0x1p-18;
    const std::vector<T> values = result.ToHost();
    double largest = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const double wanted = exact(i);
        const double error = std::abs(float(values[i]) - wanted) / std::max(1.0, std::abs(wanted));
        if (std::isnan(error) || error > largest) largest = error;
    }
    std::printf("%s: %s, error %.1e against %s\n", kTargetName, what, largest, against);
    if (!(largest <= kTolerance)) throw std::runtime_error(kukri::Concat(what, " is wrong"));
}

template <class Run>
int Main(const Run& run)
{
    try {
        run();
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}

} // namespace example
