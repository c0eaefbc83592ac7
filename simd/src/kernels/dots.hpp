// Dot products of a few vectors with many rows, with K across the lanes. Nothing is packed: the matrix is read
// once, in order, which is all that matters when each of its values is used only a few times.
#pragma once

#include "kernels/combinations.hpp"

namespace kukri::simd {

template <class Format>
class Dots {
    using Isa = typename Format::Isa;
    using Arithmetic = typename Format::Arithmetic;
    using Sum = typename Arithmetic::Sum;
    using Words = typename Isa::Words;
    static constexpr int64_t kSpan = Isa::kLanes * Format::kValuesPerWord;

public:
    static void Run(char* sums, int64_t pitch, const Operand& x, int64_t rows, const Operand& y, int64_t cols,
                    int64_t depth)
    {
        if (x.depthStride != Format::kValueBytes)
            return Combinations<Format>::Run(sums, pitch, x, rows, y, cols, depth);
        static_assert(kMaxDotCols == 4);
        constexpr int kFewRows = Isa::kRegisters / 8;
        switch (cols) {
            case 1: return Sweep<4, 1>(sums, pitch, x, rows, y, depth);
            case 2: return Sweep<4, 2>(sums, pitch, x, rows, y, depth);
            case 3: return Sweep<kFewRows, 3>(sums, pitch, x, rows, y, depth);
            default: return Sweep<kFewRows, 4>(sums, pitch, x, rows, y, depth);
        }
    }

private:
    /// Each of the kRows streams takes its own run of rows, so that it never jumps.
    template <int kRows, int kCols>
    static void Sweep(char* sums, int64_t pitch, const Operand x, int64_t rows, const Operand y, int64_t depth)
    {
        const int64_t run = rows / kRows;
        for (int64_t row = 0; row < run; ++row) Block<kRows, kCols>(sums, pitch, x, row, run, y, depth);
        for (int64_t row = run * kRows; row < rows; ++row) Block<1, kCols>(sums, pitch, x, row, 0, y, depth);
    }

    template <bool kWhole, int kRows, int kCols>
    static KUKRI_INLINE void Step(Sum (&totals)[kRows][kCols], Sum (&excess)[kCols], const char* x, int64_t xPitch,
                                  const char* y, int64_t yPitch, int64_t values)
    {
        Words ys[kCols];
        KUKRI_UNROLL
        for (int c = 0; c < kCols; ++c) {
            ys[c] = Format::template Along<kWhole>(y + c * yPitch, values);
            if constexpr (Arithmetic::kFlipX != 0) {
                excess[c] = Arithmetic::Step(excess[c], Words{} + Arithmetic::kFlipX, ys[c]);
            }
        }
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            __builtin_prefetch(x + r * xPitch + 16 * kCacheLine, 0, 3);
            const Words xs = Format::template Along<kWhole>(x + r * xPitch, values) ^ Arithmetic::kFlipX;
            KUKRI_UNROLL
            for (int c = 0; c < kCols; ++c) totals[r][c] = Arithmetic::Step(totals[r][c], xs, ys[c]);
        }
    }

    template <int kRows, int kCols>
    static KUKRI_INLINE void Block(char* sums, int64_t pitch, const Operand& x, int64_t row, int64_t rowStep,
                                   const Operand& y, int64_t depth)
    {
        Sum totals[kRows][kCols] = {};
        Sum excess[kCols] = {};
        const char* first = x.data + row * x.lineStride;
        const int64_t xPitch = rowStep * x.lineStride;
        int64_t k = 0;
        for (; k + kSpan <= depth; k += kSpan) {
            const int64_t at = k * Format::kValueBytes;
            Step<true>(totals, excess, first + at, xPitch, y.data + at, y.lineStride, kSpan);
        }
        if (k < depth) {
            const int64_t at = k * Format::kValueBytes;
            Step<false>(totals, excess, first + at, xPitch, y.data + at, y.lineStride, depth - k);
        }
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            KUKRI_UNROLL
            for (int c = 0; c < kCols; ++c) {
                Isa::Store(sums + c * pitch + (row + r * rowStep) * kWordBytes,
                           Isa::template AddLanes<typename Arithmetic::Scalar>(totals[r][c] - excess[c]));
            }
        }
    }
};

} // namespace kukri::simd
