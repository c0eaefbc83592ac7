// The register tile: a few rows of x, broadcast a word at a time, against one panel of y.
#pragma once

#include "kernels/store.hpp"
#include "kernels/vector.hpp"

namespace kukri::simd {

/// A few rows of x as words, against every panel of a band.
struct Strip {
    const char* x;
    int64_t pitch;
    int64_t steps;
    int64_t row; // within the band
    // The source of the next strip, fetched while this one is multiplied.
    const char* next;
    int64_t nextPitch, nextAdvance;
};

template <class Arithmetic, int kRows, int kVectors>
class MicroKernel {
    using Isa = typename Arithmetic::Isa;
    using Sum = typename Arithmetic::Sum;
    using Words = typename Isa::Words;
    using Tile = Sum[kRows][kVectors];
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr int64_t kVectorBytes = sizeof(Words);
    static constexpr int64_t kStepsPerLine = kCacheLine / kWordBytes;
    // One vector a row gives too few independent sums to cover the latency, so odd steps get their own.
    static constexpr bool kTwoChains = kVectors == 1 && Isa::kRegisters >= 32;

public:
    __attribute__((noinline)) static void Run(const Band& band, const Strip& strip, const char* y, int64_t col)
    {
        const int64_t outBytes = band.out.type == DType::Float16 || band.out.type == DType::BFloat16 ? 2 : 4;
        const Output out = Corner(band.out, strip.row, col, outBytes);
        Output partial{};
        if (!band.streams) PrefetchTile(Corner(band.wanted, strip.row, col, 0));
        if (band.partial.data != nullptr) {
            partial = Corner(band.partial, strip.row, col, kWordBytes);
            if (partial.data != out.data) PrefetchTile(partial);
        }

        Tile sums;
        KUKRI_UNROLL
        for (int v = 0; v < kVectors; ++v) {
            const Sum start =
                band.start == nullptr ? Sum{} : Isa::template Load<Sum>(band.start + (col + v * kLanes) * kWordBytes);
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) sums[r][v] = start;
        }

        Accumulate(sums, strip, y, band.y.stepBytes, *band.nextY);

        if (partial.data != nullptr) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) {
                KUKRI_UNROLL
                for (int v = 0; v < kVectors; ++v) {
                    sums[r][v] += Isa::template Load<Sum>(Vector(partial, r, v, kWordBytes));
                }
            }
        }
        if (band.streams) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) {
                KUKRI_UNROLL
                for (int v = 0; v < kVectors; ++v) Isa::Stream(Vector(out, r, v, kWordBytes), sums[r][v]);
            }
            return;
        }
        const int64_t lastLanes = Isa::Min(kLanes, band.cols - col - (kVectors - 1) * kLanes);
        Storer<Arithmetic>::WithType(
            band.out.type, [&](auto as) __attribute__((always_inline)) { Write<decltype(as)>(out, sums, lastLanes); });
    }

private:
    static KUKRI_INLINE Output Corner(Output matrix, int64_t row, uint64_t col, int64_t bytes)
    {
        matrix.data += row * matrix.pitch + col / kGroupCols * matrix.groupPitch + col % kGroupCols * bytes;
        return matrix;
    }

    static KUKRI_INLINE char* Vector(const Output& tile, int row, int vector, int64_t bytes)
    {
        return Corner(tile, row, vector * kLanes, bytes).data;
    }

    static KUKRI_INLINE void PrefetchTile(const Output& tile)
    {
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; v += kGroupCols / kLanes) __builtin_prefetch(Vector(tile, r, v, 0), 1, 3);
        }
    }

    static KUKRI_INLINE void Advance(Prefetch& ahead)
    {
        const int64_t end = Isa::Min(ahead.runBytes, ahead.done + ahead.linesPerTurn * kCacheLine);
        for (int64_t at = ahead.done; at < end; at += kCacheLine) __builtin_prefetch(ahead.run + at, 0, 2);
        ahead.done = end;
        if (end < ahead.runBytes) return;
        ahead.done = 0;
        ahead.run += ahead.pitch;
        --ahead.runs;
    }

    static KUKRI_INLINE void Step(Tile& sums, const char* x, int64_t pitch, const char* y)
    {
        Words ys[kVectors];
        KUKRI_UNROLL
        for (int v = 0; v < kVectors; ++v) ys[v] = Isa::template Load<Words>(y + v * kVectorBytes);
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            const Words xs = Isa::Broadcast(x + r * pitch) ^ (Arithmetic::kFlipX ^ Arithmetic::kFlipStaged);
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; ++v) sums[r][v] = Arithmetic::Step(sums[r][v], xs, ys[v]);
        }
    }

    static KUKRI_INLINE void Accumulate(Tile& sums, const Strip& strip, const char* y, int64_t stepBytes,
                                        Prefetch& nextY)
    {
        const char* x = strip.x;
        const char* next = strip.next;
        const int64_t pitch = strip.pitch;
        Tile odd = {};
        int64_t left = strip.steps;
        for (; left >= kStepsPerLine; left -= kStepsPerLine, next += strip.nextAdvance) {
            const char* line = next;
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r, line += strip.nextPitch) __builtin_prefetch(line, 0, 2);
            if (nextY.runs > 0) Advance(nextY);
            _Pragma("GCC unroll 1") for (int i = 0; i < kStepsPerLine; i += 2, x += 2 * kWordBytes, y += 2 * stepBytes)
            {
                Step(sums, x, pitch, y);
                Step(kTwoChains ? odd : sums, x + kWordBytes, pitch, y + stepBytes);
            }
        }
        _Pragma("GCC unroll 1") for (; left > 0; --left, x += kWordBytes, y += stepBytes) Step(sums, x, pitch, y);
        if constexpr (kTwoChains) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) sums[r][0] += odd[r][0];
        }
    }

    template <class Out>
    static KUKRI_INLINE void Write(const Output& out, const Tile& sums, int64_t lastLanes)
    {
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            KUKRI_UNROLL
            for (int v = 0; v + 1 < kVectors; ++v) Out::Put(Vector(out, r, v, Out::kBytes), sums[r][v]);
            Out::PutFirst(Vector(out, r, kVectors - 1, Out::kBytes), sums[r][kVectors - 1], lastLanes);
        }
    }
};

} // namespace kukri::simd
