// One row against quantised weights on the CPU, as a share of the speed at which the same bytes can be read.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "kukri/core/shape.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "main.hpp"
#include "measure.hpp"

namespace kukri::bench {
namespace {

/// Touches each cache line once. Several streams keep more misses in flight than one.
void Read(const void* data, int64_t bytes, int64_t streams)
{
    constexpr int64_t kLine = 64;
    const int threads = simd::NumThreads();
    const int64_t run = bytes / threads / streams / kLine * kLine;
    simd::Parallel(threads, [&](int thread) {
        const volatile char* first = static_cast<const char*>(data) + thread * streams * run;
        for (int64_t at = 0; at < run; at += kLine) {
            for (int64_t stream = 0; stream < streams; ++stream) (void)first[stream * run + at];
        }
    });
}

void Measure(ops::DType type, bool int4)
{
    // Far beyond any cache, as all the layers of a model are.
    constexpr int64_t kWeightBytes = int64_t{1} << 30, kDepth = 4096;
    const ops::Operator& op = ops::FindOperator("quant_matmul");
    const ops::Sizes sizes{
        {"m", 1}, {"n", kWeightBytes / kDepth * (int4 ? 2 : 1)}, {"k", kDepth}, {"int4", int4}, {"dynamic", 0}};
    const ops::Call call(op, op.workload.problem(sizes, type), {});
    const cli::BenchmarkData data(call);
    const ops::Execution product(call, data.inputs, data.outputs);
    product.Run();
    data.Verify(op.name);

    int64_t bytes = 0;
    for (const auto& input : call.GetProblem().inputs) bytes += input ? input->Bytes() : 0;
    std::vector<std::function<void()>> contenders{[&] { product.Run(); }};
    for (const int64_t streams : {1, 4, 8})
        contenders.emplace_back([&, streams] { Read(data.inputs[1], kWeightBytes, streams); });
    const std::vector<double> seconds = cli::TimeInterleaved(contenders, 0.5);
    const double rate = static_cast<double>(bytes) / seconds[0];
    const double reading = kWeightBytes / *std::min_element(seconds.begin() + 1, seconds.end());
    std::printf("W%dA16, %-8s %5.1f GB/s, %3.0f%% of reading at %.1f GB/s\n", int4 ? 4 : 8, NameOf(type), rate / 1e9,
                100 * rate / reading, reading / 1e9);
}

int Main()
{
    std::printf("%s, threads: %d\n", simd::ActiveIsa().c_str(), simd::NumThreads());
    for (const bool int4 : {false, true}) {
        for (const ops::DType type : {ops::DType::Float16, ops::DType::BFloat16}) Measure(type, int4);
    }
    return 0;
}

} // namespace
} // namespace kukri::bench

int main() { return kukri::bench::StatusOf(kukri::bench::Main); }
