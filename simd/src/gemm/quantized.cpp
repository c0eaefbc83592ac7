// A few rows against quantised weights: the activations are arranged once, and the weights stream past them.
#include <algorithm>

#include "gemm/job.hpp"

namespace kukri::simd {

void UnpackInt4(int8_t* dst, const void* src, int64_t bytes)
{
    const auto* pairs = static_cast<const uint8_t*>(src);
    for (int64_t i = 0; i < bytes; ++i) {
        dst[2 * i] = static_cast<int8_t>(((pairs[i] & 15) ^ 8) - 8);
        dst[2 * i + 1] = static_cast<int8_t>(((pairs[i] >> 4) ^ 8) - 8);
    }
}

QuantizedRows QuantizedFrom(const GemmProblem& problem, int64_t row)
{
    const QuantizedRef& b = problem.quantizedB;
    const int64_t groups = CeilDiv(std::max<int64_t>(problem.k, 1), b.groupSize);
    const auto factors = [&](const void* all) {
        return all == nullptr ? nullptr : static_cast<const char*>(all) + row * groups * SizeOf(problem.input);
    };
    return {static_cast<const char*>(b.data) + row * b.pitchBytes,
            factors(b.scales),
            factors(b.zeros),
            b.pitchBytes,
            groups,
            b.groupSize,
            b.bits,
            problem.input};
}

namespace {

/// See QuantizedDots::spread.
template <int kBits>
void Spread(float* dst, const float* x, int64_t padded, int64_t lanes)
{
    constexpr int kPerWord = 32 / kBits;
    for (int64_t k = 0; k < padded; k += lanes * kPerWord) {
        for (int64_t lane = 0; lane < lanes; ++lane) {
            for (int j = 0; j < kPerWord; ++j)
                dst[k + j * lanes + lane] =
                    x[k + lane * kPerWord + j] * (1.0F / static_cast<float>(1 << kBits * j % 16));
        }
    }
}

} // namespace

void GemmPlan::RunQuantizedDots(const Job& job) const
{
    const QuantizedKernels& kernels = ActiveQuantized();
    const QuantizedRows weights = QuantizedFrom(problem_, 0);
    QuantizedDots dots{};
    dots.depth = job.depth;
    dots.vectors = job.rows;
    const int64_t padded = dots.spreadPitch = RoundUp(job.depth, 128);
    dots.groupPitch = RoundUp(weights.groups, 16);
    dots.sumsPitch = kDotRows;

    const int64_t words = (job.rows + 2) * padded + 2 * kMaxDotCols * dots.groupPitch + job.rows * kDotRows;
    auto* spread = reinterpret_cast<float*>(ThreadScratch(words * kWordBytes));
    float* row = spread + job.rows * padded;
    float* groupSums = row + padded;
    dots.scales = groupSums + kMaxDotCols * dots.groupPitch;
    dots.sums = dots.scales + kMaxDotCols * dots.groupPitch;
    auto* groupOf = reinterpret_cast<int32_t*>(dots.sums + job.rows * kDotRows);
    dots.spread = spread;
    dots.groupSums = groupSums;
    dots.groupOf = groupOf;

    for (int64_t k = 0; k < padded; k += 32)
        groupOf[k / 32] = static_cast<int32_t>(std::min(k / weights.groupSize, weights.groups - 1));
    std::fill_n(groupSums, job.rows * dots.groupPitch, 0);
    std::fill(row + job.depth, row + padded, 0);
    for (int64_t i = 0; i < job.rows && job.depth > 0; ++i) {
        Load({row, 1, job.depth, padded},
             {const_cast<char*>(job.x.At(i, 0).data), problem_.input, 0, job.x.depthStride / SizeOf(problem_.input)});
        (weights.bits == 4 ? Spread<4> : Spread<8>)(spread + i * padded, row, padded, kernels.lanes);
        for (int64_t group = 0, k = 0; k < job.depth; ++group, k += weights.groupSize)
            Reduce(Reduction::Sum, groupSums + i * dots.groupPitch + group,
                   {row + k, 1, std::min(weights.groupSize, job.depth - k), 0});
    }

    for (int64_t col = 0; col < job.cols; col += kDotRows) {
        dots.weights = QuantizedFrom(problem_, job.firstCol + col);
        dots.rows = std::min(kDotRows, job.cols - col);
        kernels.dots(dots);
        Finish(job, reinterpret_cast<const char*>(dots.sums), kDotRows * kWordBytes, false,
               {0, col, job.rows, dots.rows});
    }
}

} // namespace kukri::simd
