#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "kukri/core/status.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::cli {
namespace {

void Randomize(const ops::TensorRef& tensor, uint64_t seed, int integerLimit)
{
    std::minstd_rand random(seed);
    VisitType(tensor.desc.type, [&](auto value) {
        using T = decltype(value);
        std::generate_n(static_cast<T*>(tensor.data), tensor.desc.Elements(), [&] {
            const float unit = static_cast<float>(random() >> 7) * 0x1p-23F - 1;
            if constexpr (std::is_integral_v<T>)
                return static_cast<T>(static_cast<int>(std::floor(unit * static_cast<float>(integerLimit))));
            return static_cast<T>(unit);
        });
    });
}

double SecondsPerCall(const std::function<void()>& call, int64_t repeats)
{
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    for (int64_t i = 0; i < repeats; ++i) call();
    return std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(repeats);
}

double Median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

} // namespace

BenchmarkData::BenchmarkData(const ops::Call& call, int int8Limit) : call_(call)
{
    call.RequireMemory(/*inputsToo=*/true);
    for (const std::optional<ops::TensorDesc>& input : call.GetProblem().inputs) {
        inputs.push_back(input ? tensors_.emplace_back(*input).data : nullptr);
        if (input) Randomize(tensors_.back(), 12345 * inputs.size(), int8Limit);
    }
    if (const auto& prepare = call.Op().workload.prepare) prepare({tensors_.begin(), tensors_.end()});
    for (const ops::TensorDesc& output : call.Outputs()) outputs.push_back(tensors_.emplace_back(output).data);
    Spoil();
}

void BenchmarkData::Spoil() const
{
    for (size_t i = 0; i < outputs.size(); ++i) std::memset(outputs[i], 0x7F, call_.Outputs()[i].Bytes());
}

void BenchmarkData::Verify(const std::string& contender, int64_t samples) const
{
    if (!call_.Op().workload.reference) return;
    const ops::TensorRef result{call_.Outputs()[0], outputs[0]};
    const int64_t elements = result.desc.Elements();
    std::mt19937_64 random(1);
    for (int64_t i = 0; i < std::min(samples, elements); ++i) {
        const int64_t chosen = i < 2 ? i * (elements - 1) : static_cast<int64_t>(random() % elements);
        const int64_t index = samples >= elements ? i : chosen;
        const ops::Expected expected =
            call_.Op().workload.reference(call_.GetProblem(), inputs, result.desc.type, index);
        if (std::abs(result.At(index) - expected.value) <= expected.tolerance) continue;
        if (std::isnan(expected.value) && std::isnan(result.At(index))) continue;
        throw std::runtime_error(
            Concat(contender, " is wrong: element ", index, " is ", result.At(index), ", not ", expected.value));
    }
}

void CopyOnAllThreads(void* dst, const void* src, int64_t bytes)
{
    const int threads = simd::NumThreads();
    simd::Parallel(threads, [&](int thread) {
        const int64_t first = bytes * thread / threads;
        std::memcpy(static_cast<char*>(dst) + first, static_cast<const char*>(src) + first,
                    bytes * (thread + 1) / threads - first);
    });
}

std::vector<double> TimeInterleaved(const std::vector<std::function<void()>>& contenders, double seconds)
{
    constexpr size_t kMinRounds = 5;
    constexpr double kTurnSeconds = 0.005; // long enough for caches and threads to settle
    if (contenders.empty()) return {};
    std::vector<int64_t> repeats;
    for (const auto& call : contenders) {
        double once = SecondsPerCall(call, 1);
        if (once < kTurnSeconds) once = SecondsPerCall(call, 3);
        repeats.push_back(static_cast<int64_t>(std::ceil(kTurnSeconds / std::max(once, 1e-8))));
    }

    std::vector<std::vector<double>> samples(contenders.size());
    double spent = 0;
    for (size_t round = 0; round < kMinRounds || spent < seconds * static_cast<double>(contenders.size()); ++round) {
        for (size_t turn = 0; turn < contenders.size(); ++turn) {
            const size_t who = (turn + round) % contenders.size();
            samples[who].push_back(SecondsPerCall(contenders[who], repeats[who]));
            spent += samples[who].back() * static_cast<double>(repeats[who]);
        }
    }

    // A round's pace is the geometric mean of its times.
    std::vector<double> paces(samples[0].size(), 1);
    for (size_t round = 0; round < paces.size(); ++round) {
        for (const std::vector<double>& times : samples)
            paces[round] *= std::pow(times[round], 1 / static_cast<double>(samples.size()));
    }
    std::vector<double> medians;
    for (std::vector<double>& times : samples) {
        std::transform(times.begin(), times.end(), paces.begin(), times.begin(), std::divides());
        medians.push_back(Median(times) * Median(paces));
    }
    return medians;
}

} // namespace kukri::cli
