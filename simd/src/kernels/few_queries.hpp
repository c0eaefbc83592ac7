// Attention for a few queries, as in decoding. The dimensions lie across the lanes, and each key and value is read once
// from where it lies, while later ones are fetched.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa>
class FewQueryAttention {
    using Floats = typename Isa::Floats;
    using M = Maths<Isa>;
    using Moves = Transfer<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr int64_t kBatch = 16; ///< keys that all rows use while they are in L1, and the distance of a fetch
    static constexpr int kTogether = Isa::kRegisters / 8;

public:
    static void Score(const FewQueries& job)
    {
        EachBatch(job, [&](auto format, auto rows, int64_t row, int64_t key, int64_t end) {
            using Format = decltype(format);
            for (; key + kTogether <= end; key += kTogether)
                Dots<Format, decltype(rows)::kValue, kTogether>(job, row, key);
            for (; key < end; ++key) Dots<Format, decltype(rows)::kValue, 1>(job, row, key);
        });
    }

    static void Absorb(const FewQueries& job)
    {
        for (int64_t row = 0; row < job.rows; ++row) Exponentiate(job, row);
        EachBatch(job, [&](auto format, auto rows, int64_t row, int64_t key, int64_t end) {
            using Format = decltype(format);
            int64_t col = 0;
            for (; col + kTogether * kLanes <= job.valueDim; col += kTogether * kLanes)
                Combine<Format, decltype(rows)::kValue, kTogether>(job, row, key, end, col, kLanes);
            for (; col < job.valueDim; col += kLanes)
                Combine<Format, decltype(rows)::kValue, 1>(job, row, key, end, col,
                                                           Isa::Min(kLanes, job.valueDim - col));
        });
    }

private:
    template <int kCount>
    struct Rows {
        static constexpr int kValue = kCount;
    };

    /// Calls `body(format, rows, row, key, end)` for each few rows and batch of keys.
    template <class Body>
    static KUKRI_INLINE void EachBatch(const FewQueries& job, const Body& body)
    {
        const auto run = [&](auto format) {
            for (int64_t key = 0; key < job.count; key += kBatch) {
                const int64_t end = Isa::Min(key + kBatch, job.count);
                int64_t row = 0;
                for (; row + 4 <= job.rows; row += 4) body(format, Rows<4>{}, row, key, end);
                for (; row + 2 <= job.rows; row += 2) body(format, Rows<2>{}, row, key, end);
                if (row < job.rows) body(format, Rows<1>{}, row, key, end);
            }
        };
        if (job.type == DType::Float16) return run(typename Moves::template Format<DType::Float16>{});
        if (job.type == DType::BFloat16) return run(typename Moves::template Format<DType::BFloat16>{});
        run(typename Moves::template Format<DType::Float32>{});
    }

    /// The values follow the keys.
    static KUKRI_INLINE const char* RowAt(const FewQueries& job, int64_t index)
    {
        return static_cast<const char*>(job.keysAndValues[Isa::Min(index, 2 * job.count - 1)]);
    }

    template <class Format, int kRows, int kKeys>
    static void Dots(const FewQueries& job, int64_t row, int64_t key)
    {
        const char *keys[kKeys], *later[kKeys];
        KUKRI_UNROLL
        for (int k = 0; k < kKeys; ++k) keys[k] = RowAt(job, key + k), later[k] = RowAt(job, key + k + kBatch);
        const float* queries = job.queries + row * job.queryPitch;
        Floats sums[kRows][kKeys] = {};
        const auto step = [&](int64_t col, int64_t lanes) __attribute__((always_inline))
        {
            KUKRI_UNROLL
            for (int k = 0; k < kKeys; ++k) {
                if (col * Format::kBytes % kCacheLine == 0) __builtin_prefetch(later[k] + col * Format::kBytes, 0, 3);
                const Floats values = Format::Load(keys[k], col, lanes);
                KUKRI_UNROLL
                for (int r = 0; r < kRows; ++r)
                    sums[r][k] = Isa::MulAdd(sums[r][k], values, M::Load(queries + r * job.queryPitch + col, kLanes));
            }
        };
        int64_t col = 0;
        for (; col + kLanes <= job.dim; col += kLanes) step(col, kLanes);
        if (col < job.dim) step(col, job.dim - col);
        const float scale = job.scale;
        KUKRI_UNROLL
        for (int r = 0; r < kRows; ++r) {
            KUKRI_UNROLL
            for (int k = 0; k < kKeys; ++k)
                job.scores[(row + r) * job.scorePitch + key + k] = Isa::template AddLanes<float>(sums[r][k]) * scale;
        }
    }

    static void Exponentiate(const FewQueries& job, int64_t row)
    {
        float* scores = job.scores + row * job.scorePitch;
        const float before = job.maxima[row];
        const float top = M::Fold(
            job.count, before, [&](int64_t key, int64_t lanes) { return M::Load(scores + key, lanes); },
            [](Floats a, Floats b) { return Isa::AtLeast(a, b); });
        const auto weigh = [&](int64_t key, int64_t lanes) {
            const Floats weights = M::Weight(M::Load(scores + key, lanes) - top);
            M::Store(scores + key, weights, lanes);
            return weights;
        };
        const float sum = M::Fold(job.count, 0, weigh, [](Floats a, Floats b) { return a + b; });
        const Floats kept = M::Weight(M::All(before - top));
        job.maxima[row] = top;
        job.sums[row] = job.sums[row] * kept[0] + sum;
        float* outputs = job.outputs + row * job.outputPitch;
        for (int64_t col = 0; col < job.valueDim; col += kLanes)
            M::Store(outputs + col, M::Load(outputs + col, kLanes) * kept, kLanes);
    }

    template <class Format, int kRows, int kVectors>
    static void Combine(const FewQueries& job, int64_t row, int64_t key, int64_t end, int64_t col, int64_t lanes)
    {
        const float* weights = job.scores + row * job.scorePitch;
        Floats sums[kRows][kVectors] = {};
        for (; key < end; ++key) {
            const char *from = RowAt(job, job.count + key), *later = RowAt(job, job.count + key + kBatch);
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; ++v) {
                if (v * kLanes * Format::kBytes % kCacheLine == 0)
                    __builtin_prefetch(later + (col + v * kLanes) * Format::kBytes, 0, 3);
                const Floats values = Format::Load(from, col + v * kLanes, kVectors == 1 ? lanes : kLanes);
                KUKRI_UNROLL
                for (int r = 0; r < kRows; ++r)
                    sums[r][v] = Isa::MulAdd(sums[r][v], values, M::All(weights[r * job.scorePitch + key]));
            }
        }
        KUKRI_UNROLL
        for (int i = 0; i < kRows * kVectors; ++i) {
            float* at = job.outputs + (row + i / kVectors) * job.outputPitch + col + i % kVectors * kLanes;
            M::Store(at, M::Load(at, kLanes) + sums[i / kVectors][i % kVectors], kLanes);
        }
    }
};

} // namespace kukri::simd
