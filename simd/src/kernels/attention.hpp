// Attention for a panel of queries, which lie across the lanes. Scores and outputs are then transposed, so the softmax
// needs no sums across lanes, its result is a packed operand as it stands, and keys and values are only broadcast.
#pragma once

#include "kernels/maths.hpp"
#include "kernels/pack.hpp"

namespace kukri::simd {

template <class Format>
class PanelAttention {
    using Isa = typename Format::Isa;
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;
    using M = Maths<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes, kWidth = Isa::kPanelVectors * kLanes;
    static constexpr int64_t kGroup = Format::kValuesPerWord;

public:
    /// A word of a key holds neighbouring dimensions, and a word of the values neighbouring keys.
    static void Stage(const StagedKeys& given, const void* const* rows)
    {
        constexpr int64_t kAhead = 8;
        const StagedKeys to = given;
        const auto row = [&](int64_t index) {
            return static_cast<const char*>(rows[Isa::Min(index, 2 * to.count - 1)]);
        };
        const auto fetch = [&](int64_t index, int64_t values) {
            for (int64_t at = 0; at < values * Format::kValueBytes; at += kCacheLine)
                __builtin_prefetch(row(index + kAhead) + at, 0, 3);
        };
        for (int64_t key = 0; key < to.count; ++key) {
            fetch(key, to.dim);
            Packer<Format>::StageAlong(to.keys + key * to.keyPitch, 0, row(key), 0, 1, to.dim);
        }
        for (int64_t key = 0; key < to.count; key += kGroup) {
            for (int64_t i = 0; i < kGroup; ++i) fetch(to.count + key + i, to.valueDim);
            const char* src = row(to.count + key);
            const int64_t pitch = row(to.count + key + 1) - src, keys = Isa::Min(kGroup, to.count - key);
            char* dst = to.values + key / kGroup * to.valuePitch;
            for (int64_t col = 0; col < to.valueDim; col += kLanes, src += kLanes * Format::kValueBytes) {
                const int64_t lanes = Isa::Min(kLanes, to.valueDim - col);
                if (lanes == kLanes && keys == kGroup) {
                    Isa::Store(dst + col * kWordBytes, Format::template Across<true>(src, pitch, lanes, keys));
                } else {
                    Isa::Store(dst + col * kWordBytes, Format::template Across<false>(src, pitch, lanes, keys));
                }
            }
        }
    }

    static void Score(const QueryPanel& panel)
    {
        const StagedKeys& chunk = panel.chunk;
        Multiply(panel.rows, chunk.count,
                 {chunk.keys, chunk.keyPitch, kWordBytes, panel.queries, (chunk.dim + kGroup - 1) / kGroup,
                  panel.scores, panel.scale, nullptr});
    }

    /// The panel's first key has number `key`, and a query sees those from its `firsts` up to its `ends`.
    static void Hide(const QueryPanel& panel, int64_t key, const int32_t* firsts, const int32_t* ends)
    {
        for (int64_t lane = 0; lane < panel.rows; lane += kLanes) {
            const auto first = Isa::template Load<Ints>(reinterpret_cast<const char*>(firsts + lane));
            const auto end = Isa::template Load<Ints>(reinterpret_cast<const char*>(ends + lane));
            float* at = panel.scores + lane;
            Ints number = Ints{} + static_cast<int32_t>(key);
            for (int64_t left = panel.chunk.count; left > 0; --left, at += kWidth, number += 1)
                Put(at, ((number >= first) & (number < end)) ? Get(at) : M::All(-__builtin_inff()));
        }
    }

    static void Absorb(const QueryPanel& panel)
    {
        const StagedKeys& chunk = panel.chunk;
        alignas(kCacheLine) float kept[kWidth];
        for (int64_t lane = 0; lane < panel.rows; lane += kLanes) Put(kept + lane, Exponentiate(panel, lane));
        Multiply(panel.rows, chunk.valueDim,
                 {chunk.values, kWordBytes, chunk.valuePitch, reinterpret_cast<const char*>(panel.scores),
                  (chunk.count + kGroup - 1) / kGroup, panel.outputs, 1, kept});
    }

private:
    /// out = x * panel * scale, or with `kept`, out = out * kept + x * panel.
    struct Product {
        const char* x;
        int64_t linePitch, stepPitch;
        const char* panel;
        int64_t steps;
        float* out;
        float scale;
        const float* kept;
    };

    static KUKRI_INLINE Floats Get(const float* src) { return M::Load(src, kLanes); }
    static KUKRI_INLINE void Put(float* dst, Floats x) { M::Store(dst, x, kLanes); }

    /// Turns a vector's scores into words of weights. Returns what the earlier weights have shrunk by.
    KUKRI_INTERLEAVED static Floats Exponentiate(const QueryPanel& panel, int64_t lane)
    {
        constexpr int64_t kTogether = 4;
        float* scores = panel.scores + lane;
        const int64_t count = (panel.chunk.count + kTogether - 1) / kTogether * kTogether;
        for (int64_t key = panel.chunk.count; key < count; ++key) Put(scores + key * kWidth, M::All(-__builtin_inff()));

        const Floats before = Get(panel.maxima + lane);
        Floats tops[kTogether] = {before, before, before, before};
        for (int64_t key = 0; key < count; key += kTogether) {
            KUKRI_UNROLL
            for (int i = 0; i < kTogether; ++i) tops[i] = Isa::AtLeast(tops[i], Get(scores + (key + i) * kWidth));
        }
        const Floats top = Isa::AtLeast(Isa::AtLeast(tops[0], tops[1]), Isa::AtLeast(tops[2], tops[3]));

        Floats sum{};
        for (int64_t key = 0; key < count; key += kTogether) {
            Floats weights[kTogether];
            KUKRI_UNROLL
            for (int i = 0; i < kTogether; ++i) weights[i] = M::Weight(Get(scores + (key + i) * kWidth) - top);
            sum += (weights[0] + weights[1]) + (weights[2] + weights[3]);
            KUKRI_UNROLL
            for (int i = 0; i < kTogether; i += kGroup) Put(scores + (key + i) / kGroup * kWidth, AsWord(weights + i));
        }
        const Floats kept = M::Weight(before - top);
        Put(panel.maxima + lane, top);
        Put(panel.sums + lane, Isa::MulAdd(sum, Get(panel.sums + lane), kept));
        return kept;
    }

    static KUKRI_INLINE Floats AsWord(const Floats* weights)
    {
        if constexpr (kGroup == 1) {
            return weights[0];
        } else { // a pair of bfloat16
            return (Floats)(((Words)weights[0] + 0x8000U) >> 16 | (((Words)weights[1] + 0x8000U) & 0xFFFF0000U));
        }
    }

    static void Multiply(int64_t queries, int64_t lines, const Product& product)
    {
        static_assert(Isa::kPanelVectors <= 4);
        switch ((queries + kLanes - 1) / kLanes) {
            case 1: return Sweep<1>(lines, product);
            case 2: return Sweep<2>(lines, product);
            case 3: return Sweep<(Isa::kPanelVectors < 3 ? Isa::kPanelVectors : 3)>(lines, product);
            default: return Sweep<Isa::kPanelVectors>(lines, product);
        }
    }

    template <int kVectors>
    static void Sweep(int64_t lines, const Product& product)
    {
        int64_t line = 0;
        for (; lines - line >= 6 && lines - line != 8; line += 6) RegisterTile<6, kVectors>(product, line);
        for (; lines - line >= 4; line += 4) RegisterTile<4, kVectors>(product, line);
        for (; line < lines; ++line) RegisterTile<1, kVectors>(product, line);
    }

    template <int kLines, int kVectors>
    __attribute__((noinline)) static void RegisterTile(const Product& product, int64_t line)
    {
        const int64_t linePitch = product.linePitch, stepPitch = product.stepPitch;
        const char *x = product.x + line * linePitch, *y = product.panel;
        Floats sums[kLines][kVectors] = {};
        _Pragma("GCC unroll 1") for (int64_t left = product.steps; left > 0;
                                     --left, x += stepPitch, y += kWidth * kWordBytes)
        {
            Words ys[kVectors];
            KUKRI_UNROLL
            for (int v = 0; v < kVectors; ++v) ys[v] = Isa::template Load<Words>(y + v * sizeof(Words));
            KUKRI_UNROLL
            for (int r = 0; r < kLines; ++r) {
                const Words xs = Isa::Broadcast(x + r * linePitch);
                KUKRI_UNROLL
                for (int v = 0; v < kVectors; ++v) sums[r][v] = Format::Arithmetic::Step(sums[r][v], xs, ys[v]);
            }
        }
        float* out = product.out + line * kWidth;
        const float* kept = product.kept;
        const float scale = product.scale;
        KUKRI_UNROLL
        for (int v = 0; v < kVectors; ++v) {
            KUKRI_UNROLL
            for (int r = 0; r < kLines; ++r) {
                float* at = out + r * kWidth + v * kLanes;
                Put(at,
                    kept == nullptr ? sums[r][v] * scale : Isa::MulAdd(sums[r][v], Get(at), Get(kept + v * kLanes)));
            }
        }
    }
};

} // namespace kukri::simd
