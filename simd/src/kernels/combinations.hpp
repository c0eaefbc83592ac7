// The same sums as in dots.hpp, for a matrix whose lines lie side by side: each vector weights the matrix's K rows.
// The matrix is again read once and in order, a few rows at a time, while the sums stay in L1.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Format>
class Combinations {
    using Isa = typename Format::Isa;
    using Arithmetic = typename Format::Arithmetic;
    using Sum = typename Arithmetic::Sum;
    using Words = typename Isa::Words;
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr int64_t kGroup = Format::kValuesPerWord;
    static constexpr int64_t kSteps = kGroup == 4 ? 2 : 4;
    static constexpr int64_t kStreams = kSteps * kGroup;

public:
    /// Writes whole vectors of sums.
    static void Run(char* sums, int64_t pitch, const Operand& x, int64_t rows, const Operand& y, int64_t cols,
                    int64_t depth)
    {
        for (int64_t c = 0; c < cols; ++c) std::memset(sums + c * pitch, 0, (rows + kLanes - 1) / kLanes * sizeof(Sum));
        static_assert(kMaxDotCols == 4);
        switch (cols) {
            case 1: return Sweep<1>(sums, pitch, x, rows, y, depth);
            case 2: return Sweep<2>(sums, pitch, x, rows, y, depth);
            case 3: return Sweep<3>(sums, pitch, x, rows, y, depth);
            default: return Sweep<4>(sums, pitch, x, rows, y, depth);
        }
    }

private:
    template <int kCols>
    struct Weights {
        Words steps[kCols][kSteps];
        Sum start[kCols]; // takes off what flipping x adds
    };

    template <int kCols>
    static void Sweep(char* sums, int64_t pitch, const Operand x, int64_t rows, const Operand y, int64_t depth)
    {
        for (int64_t k = 0; k < depth; k += kStreams) {
            const int64_t values = Isa::Min(kStreams, depth - k);
            Weights<kCols> weights{};
            KUKRI_UNROLL
            for (int c = 0; c < kCols; ++c) {
                const Words words =
                    Format::template Along<false>(y.data + c * y.lineStride + k * Format::kValueBytes, values);
                KUKRI_UNROLL
                for (int i = 0; i < kSteps; ++i) {
                    weights.steps[c][i] = Words{} + words[i];
                    if constexpr (Arithmetic::kFlipX != 0) {
                        weights.start[c] -= Arithmetic::Step(Sum{}, Words{} + Arithmetic::kFlipX, weights.steps[c][i]);
                    }
                }
            }

            const char* src = x.data + k * x.depthStride;
            int64_t row = 0;
            for (; values == kStreams && row + kLanes <= rows; row += kLanes) {
                Add<true>(sums + row * kWordBytes, pitch, src + row * Format::kValueBytes, x.depthStride, kLanes,
                          kStreams, weights);
            }
            for (; row < rows; row += kLanes) {
                Add<false>(sums + row * kWordBytes, pitch, src + row * Format::kValueBytes, x.depthStride,
                           Isa::Min(kLanes, rows - row), values, weights);
            }
        }
    }

    template <bool kWhole, int kCols>
    static KUKRI_INLINE void Add(char* sums, int64_t pitch, const char* src, int64_t srcPitch, int64_t lines,
                                 int64_t values, const Weights<kCols>& weights)
    {
        Words xs[kSteps] = {};
        KUKRI_UNROLL
        for (int i = 0; i < kSteps; ++i) {
            if (i * kGroup < values)
                xs[i] =
                    Format::template Across<kWhole>(src + i * kGroup * srcPitch, srcPitch, lines, values - i * kGroup);
        }
        KUKRI_UNROLL
        for (int c = 0; c < kCols; ++c) {
            Sum part = weights.start[c];
            KUKRI_UNROLL
            for (int i = 0; i < kSteps; ++i)
                part = Arithmetic::Step(part, xs[i] ^ Arithmetic::kFlipX, weights.steps[c][i]);
            Isa::Store(sums + c * pitch, Isa::template Load<Sum>(sums + c * pitch) + part);
        }
    }
};

} // namespace kukri::simd
