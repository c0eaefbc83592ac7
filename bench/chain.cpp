// A user's chain of five operations on the CPU, against the fastest copy of as many bytes.
#include <cmath>
#include <cstdio>

#include "kukri/elementwise/elementwise.hpp"
#include "main.hpp"
#include "measure.hpp"

namespace kukri::bench {
namespace {

int Main()
{
    constexpr int64_t kSize = int64_t{1} << 26;
    const ops::Call call(ops::FindOperator("copy"), {{ops::TensorDesc::Dense(DType::Float32, {kSize})}, {}}, {});
    const cli::BenchmarkData data(call);
    const ops::Execution copy(call, data.inputs, data.outputs);
    const auto* x = static_cast<const float*>(data.inputs[0]);
    auto* y = static_cast<float*>(data.outputs[0]);

    const auto measure = [&](const char* text, const auto& expression, double (*exact)(double)) {
        const auto chain = [&] { Elementwise<Arch::Cpu>{}(Output(y, {kSize}), expression).ThrowIfFailed(); };
        chain();
        for (int64_t i = 0; i < kSize; i += 9973) {
            if (!(std::abs(y[i] - exact(x[i])) < 1e-5)) throw std::runtime_error(Concat(text, " is wrong at ", i));
        }
        const std::vector<double> seconds =
            cli::TimeInterleaved({chain, [&] { copy.Run(); }, [&] { cli::CopyOnAllThreads(y, x, 4 * kSize); }}, 0.5);
        std::printf("%-36s %5.1f GB/s, %3.0f%% of copy\n", text, 8e-9 * kSize / seconds[0],
                    100 * std::min(seconds[1], seconds[2]) / seconds[0]);
    };
    const auto in = Input(x, {kSize});
    measure("Relu(x * 2 + 1) * 3 - 4", Relu(in * 2 + 1) * 3 - 4,
            [](double v) { return std::max(v * 2 + 1, 0.0) * 3 - 4; });
    measure("Sigmoid(Abs(x * 2 + 1)) * x", Sigmoid(Abs(in * 2 + 1)) * in,
            [](double v) { return v / (1 + std::exp(-std::abs(v * 2 + 1))); });
    return 0;
}

} // namespace
} // namespace kukri::bench

int main() { return kukri::bench::StatusOf(kukri::bench::Main); }
