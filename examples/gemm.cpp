// One fp16 GEMM description. Built plainly it runs on the CPU; built with KUKRI_ARCH, on that chip.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "kukri/kukri.hpp"

using kukri::half;
using kukri::Arch::Target;

using Matmul = kukri::Gemm<Target, half>;

namespace {

constexpr int64_t kSize = 1024;
constexpr bool kNative = std::is_same_v<Target, kukri::Arch::Cpu>;

std::vector<half> RandomMatrix(unsigned seed)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<half> values(kSize * kSize);
    for (half& value : values) value = uniform(random);
    return values;
}

/// The largest difference from the fp64 product, relative to max(1, |product|).
double LargestError(const std::vector<half>& a, const std::vector<half>& b, const std::vector<half>& c)
{
    const std::vector<float> wideB(b.begin(), b.end());
    double largest = 0;
    for (int64_t i = 0; i < kSize; ++i) {
        std::vector<double> row(kSize);
        for (int64_t k = 0; k < kSize; ++k) {
            const double factor = static_cast<float>(a[i * kSize + k]);
            for (int64_t j = 0; j < kSize; ++j) row[j] += factor * wideB[k * kSize + j];
        }
        for (int64_t j = 0; j < kSize; ++j) {
            const double error =
                std::abs(static_cast<float>(c[i * kSize + j]) - row[j]) / std::max(1.0, std::abs(row[j]));
            if (std::isnan(error) || error > largest) largest = error;
        }
    }
    return largest;
}

double MedianGigaflops(const Matmul::Arguments& args)
{
    std::vector<double> seconds(31);
    for (double& elapsed : seconds) {
        const auto start = std::chrono::steady_clock::now();
        Matmul{}(args).ThrowIfFailed();
        elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(seconds.begin(), seconds.end());
    return 2e-9 * kSize * kSize * kSize / seconds[seconds.size() / 2];
}

bool Run()
{
    const std::vector<half> hostA = RandomMatrix(1);
    const std::vector<half> hostB = RandomMatrix(2);

    const kukri::DeviceArray<Target, half> a(hostA);
    const kukri::DeviceArray<Target, half> b(hostB);
    const kukri::DeviceArray<Target, half> c(kSize * kSize);
    const Matmul::Arguments args{{kSize, kSize, kSize}, a.Data(), b.Data(), c.Data()};
    Matmul{}(args).ThrowIfFailed();

    // Half a unit in fp16's last place, and a quarter of that again for the fp32 sums.
    constexpr double kTolerance = 1.25 * 0x1p-11;
    const double error = LargestError(hostA, hostB, c.ToHost());
    std::printf("%s: 1024x1024x1024 fp16 on %2d %s, error %.2e against fp64 (limit %.2e)", kNative ? "cpu" : "sim",
                Matmul::GetCoreCount(args), kNative ? "threads" : "virtual cube cores", error, kTolerance);
    if (kNative) std::printf(", %.0f GFLOP/s", MedianGigaflops(args));
    std::puts(error <= kTolerance ? "" : ": WRONG");
    return error <= kTolerance;
}

} // namespace

int main()
{
    try {
        return Run() ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}
