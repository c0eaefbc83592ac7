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
        if (cols <= 2) return Sweep<4>(sums, pitch, x, rows, y, cols, depth);
        Sweep<Isa::kRegisters / 8>(sums, pitch, x, rows, y, cols, depth);
    }

private:
    /// Each of the kRows streams takes its own run of rows, so that it never jumps.
    template <int kRows>
    static void Sweep(char* sums, int64_t pitch, const Operand x, int64_t rows, const Operand y, int64_t cols,
                      int64_t depth)
    {
        const int64_t run = rows / kRows;
        for (int64_t row = 0; row < run; ++row) Passes<kRows>(sums, pitch, x, row, run, y, cols, depth);
        for (int64_t row = run * kRows; row < rows; ++row) Passes<1>(sums, pitch, x, row, 0, y, cols, depth);
    }

    /// More vectors than the registers hold take further passes, which find the rows in the cache.
    template <int kRows>
    static KUKRI_INLINE void Passes(char* sums, int64_t pitch, const Operand& x, int64_t row, int64_t rowStep,
                                    Operand y, int64_t cols, int64_t depth)
    {
        for (int64_t left = cols; left > 0;) {
            const int64_t count = left > 2 * kMaxDotCols ? kMaxDotCols : (left > kMaxDotCols ? left / 2 : left);
            switch (count) {
                case 1: Block<kRows, 1>(sums, pitch, x, row, rowStep, y, depth); break;
                case 2: Block<kRows, 2>(sums, pitch, x, row, rowStep, y, depth); break;
                case 3: Block<kRows, 3>(sums, pitch, x, row, rowStep, y, depth); break;
                default: Block<kRows, 4>(sums, pitch, x, row, rowStep, y, depth);
            }
            left -= count;
            sums += count * pitch;
            y.data += count * y.lineStride;
        }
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
            // Fetching further ahead gets in the way of the hardware's own prefetcher.
            __builtin_prefetch(x + r * xPitch + 4 * kCacheLine, 0, 3);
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
