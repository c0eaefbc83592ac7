// Weights of 8 or 4 bits against floating-point activations.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa>
class Quantized {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;
    using Moves = Transfer<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes;

public:
    static void Dots(const QuantizedDots& job) { job.weights.bits == 4 ? DotsOf<4>(job) : DotsOf<8>(job); }

    static void Widen(char* dst, int64_t dstPitch, const QuantizedRows& weights, int64_t rows, int64_t k, int64_t depth)
    {
        Moves::WithFormat(weights.type, [&](auto format) {
            for (int64_t row = 0; row < rows; ++row) {
                weights.bits == 4 ? WidenRow<decltype(format), 4>(dst + row * dstPitch, weights, row, k, depth)
                                  : WidenRow<decltype(format), 8>(dst + row * dstPitch, weights, row, k, depth);
            }
        });
    }

private:
    static KUKRI_INLINE Words LaneNumbers()
    {
        Words numbers{};
        KUKRI_UNROLL
        for (int i = 0; i < kLanes; ++i) numbers[i] = i;
        return numbers;
    }

    /// `count` values, one to a lane.
    template <int kBits>
    static KUKRI_INLINE Floats Values(const char* src, int64_t count)
    {
        if constexpr (kBits == 8) {
            return Moves::template Format<DType::Int8>::Load(src, 0, count);
        } else {
            uint64_t bits = 0;
            count == kLanes ? std::memcpy(&bits, src, kLanes / 2) : std::memcpy(&bits, src, (count + 1) / 2);
            Words words = Words{} + static_cast<uint32_t>(bits);
            if constexpr (kLanes > 8) words = LaneNumbers() < 8 ? words : Words{} + static_cast<uint32_t>(bits >> 32);
            return __builtin_convertvector((Ints)(words << (28 - 4 * (LaneNumbers() & 7))) >> 28, Floats);
        }
    }

    template <class Format, int kBits>
    static KUKRI_INLINE void WidenRow(char* dst, const QuantizedRows& weights, int64_t row, int64_t k, int64_t depth)
    {
        const char* values = weights.data + row * weights.pitch;
        for (int64_t at = k, group = k / weights.groupSize; at < k + depth; ++group) {
            const int64_t index = row * weights.groups + group;
            const float scale = Format::Load(weights.scales, index, 1)[0];
            const float zero = weights.zeros == nullptr ? 0 : Format::Load(weights.zeros, index, 1)[0];
            const int64_t end = Isa::Min((group + 1) * weights.groupSize, k + depth);
            const char* src = values + at * kBits / 8;
            for (int64_t line = 0; line < (end - at) * kBits / 8; line += kCacheLine)
                __builtin_prefetch(src + line + kLanes * weights.pitch, 0, 2);
            Format::StoreRow(
                dst + (at - k) * Format::kBytes, end - at,
                false, [&](int64_t col, int64_t lanes) __attribute__((always_inline)) {
                    return (Values<kBits>(src + col * kBits / 8, lanes) - zero) * scale;
                });
            at = end;
        }
    }

    template <int kBits>
    static void DotsOf(const QuantizedDots& job)
    {
        static_assert(kMaxDotCols == 4);
        constexpr int kFewRows = Isa::kRegisters / 16;
        switch (job.vectors) {
            case 1: return Sweep<kBits, 4, 1>(job);
            case 2: return Sweep<kBits, 2, 2>(job);
            case 3: return Sweep<kBits, kFewRows, 3>(job);
            default: return Sweep<kBits, kFewRows, 4>(job);
        }
    }

    /// Each of the kRows streams takes its own run of rows, so that it never jumps.
    template <int kBits, int kRows, int kVectors>
    static void Sweep(const QuantizedDots& job)
    {
        const bool mixed = job.weights.groups > 1 && job.weights.groupSize % (kLanes * 32 / kBits) != 0;
        const int64_t run = job.rows / kRows;
        for (int64_t row = 0; row < run; ++row)
            mixed ? Block<kBits, kRows, kVectors, true>(job, row, run)
                  : Block<kBits, kRows, kVectors, false>(job, row, run);
        for (int64_t row = run * kRows; row < job.rows; ++row) Block<kBits, 1, kVectors, true>(job, row, 0);
    }

    /// Widens a row's scales. The loop multiplies values that were made unsigned, so each total starts from minus what
    /// that and the zero points add.
    template <int kBits, int kVectors>
    static KUKRI_INLINE void Start(Floats (&totals)[kVectors], float* scales, const QuantizedDots& job, int64_t row)
    {
        const QuantizedRows& weights = job.weights;
        Moves::WithFormat(
            weights.type, [&](auto format) __attribute__((always_inline)) {
                using Format = decltype(format);
                for (int64_t group = 0; group < weights.groups; group += kLanes) {
                    const int64_t index = row * weights.groups + group,
                                  lanes = Isa::Min(kLanes, weights.groups - group);
                    const Floats scale = Format::Load(weights.scales, index, lanes);
                    const Floats zero = weights.zeros == nullptr ? Floats{} : Format::Load(weights.zeros, index, lanes);
                    Isa::Store(reinterpret_cast<char*>(scales + group), scale);
                    const Floats excess = (zero + (kBits == 4 ? 8.0F : 128.0F)) * scale;
                    KUKRI_UNROLL
                    for (int v = 0; v < kVectors; ++v)
                        totals[v] -= excess * LoadFloats(job.groupSums + v * job.groupPitch + group);
                }
            });
    }

    static KUKRI_INLINE Floats LoadFloats(const float* src)
    {
        return Isa::template Load<Floats>(reinterpret_cast<const char*>(src));
    }

    /// With kMixed, the lanes of a vector of words may lie in several groups.
    template <int kBits, bool kMixed>
    static KUKRI_INLINE Floats ScaleOf(const float* scales, const int32_t* groupOf)
    {
        const auto of = [&](int piece) __attribute__((always_inline))
        {
            return (Floats)Isa::Broadcast(reinterpret_cast<const char*>(scales + groupOf[piece]));
        };
        Floats scale = of(0);
        KUKRI_UNROLL
        for (int piece = 1; kMixed && piece < kLanes / kBits; ++piece)
            scale = LaneNumbers() < static_cast<uint32_t>(piece * kBits) ? scale : of(piece);
        return scale;
    }

    /// Value j of each word, made unsigned, and as large as it is in its half of the word, where a mask finds it with
    /// no shift. Call it for each j in turn.
    template <int kBits, int kVectors>
    static KUKRI_INLINE Floats NextValues(Words& words, int j)
    {
        constexpr int kHalf = 16 / kBits;
        const int place = kBits * (j % kHalf);
        // A shuffle does the work of a mask and a conversion. Beside more vectors, its tables crowd the registers.
        if constexpr (kBits == 4 && kLanes == 16 && kVectors == 1) {
            if (j > 0) words >>= 4;
            return Isa::Lookup(__builtin_convertvector((Ints)((LaneNumbers() ^ 8) << place), Floats), words);
        } else {
            if (j == 0) words ^= kBits == 4 ? 0x88888888U : 0x80808080U;
            if (j == kHalf) words >>= 16;
            return __builtin_convertvector((Ints)(words & ((1U << kBits) - 1) << place), Floats);
        }
    }

    template <int kBits, int kRows, int kVectors, bool kMixed>
    static KUKRI_INLINE void Step(Floats (&totals)[kRows][kVectors], Words (&words)[kRows], const QuantizedDots& job,
                                  int64_t k)
    {
        Floats parts[kRows][kVectors];
        KUKRI_UNROLL
        for (int j = 0; j < 32 / kBits; ++j) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) {
                const Floats values = NextValues<kBits, kVectors>(words[r], j);
                KUKRI_UNROLL
                for (int v = 0; v < kVectors; ++v) {
                    const Floats x = LoadFloats(job.spread + v * job.spreadPitch + k + j * kLanes);
                    parts[r][v] = j == 0 ? values * x : Isa::MulAdd(parts[r][v], values, x);
                }
            }
        }
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            const Floats scale = ScaleOf<kBits, kMixed>(job.scales + r * job.groupPitch, job.groupOf + k / 32);
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; ++v) totals[r][v] = Isa::MulAdd(totals[r][v], parts[r][v], scale);
        }
    }

    template <int kBits, int kRows, int kVectors, bool kMixed>
    __attribute__((noinline)) static void Block(const QuantizedDots& given, int64_t row, int64_t rowStep)
    {
        constexpr int64_t kSpan = kLanes * 32 / kBits;
        const QuantizedDots job = given;
        Floats totals[kRows][kVectors] = {};
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r)
            Start<kBits>(totals[r], job.scales + r * job.groupPitch, job, row + r * rowStep);
        const char* at = job.weights.data + row * job.weights.pitch;
        const int64_t pitch = rowStep * job.weights.pitch;
        Words words[kRows];
        int64_t k = 0;
        for (; k + kSpan <= job.depth; k += kSpan, at += sizeof(Words)) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r) {
                __builtin_prefetch(at + r * pitch + 8 * kCacheLine, 0, 3);
                words[r] = Isa::template Load<Words>(at + r * pitch);
            }
            Step<kBits, kRows, kVectors, kMixed>(totals, words, job, k);
        }
        if (k < job.depth) {
            KUKRI_UNROLL
            for (int r = 0; r < kRows; ++r)
                words[r] = Isa::template LoadFirst<Words>(at + r * pitch, ((job.depth - k) * kBits + 7) / 8);
            Step<kBits, kRows, kVectors, kMixed>(totals, words, job, k);
        }
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; ++v)
                job.sums[v * job.sumsPitch + row + r * rowStep] = Isa::template AddLanes<float>(totals[r][v]);
        }
    }
};

} // namespace kukri::simd
