// What happens to the scores before the softmax: a user's expression, and then the mask.
#pragma once

#include "kukri/attention/tasks.hpp"
#include "kukri/epilogue/operators.hpp"

namespace kukri {
namespace detail {

constexpr float kMinusInfinity = -__builtin_huge_valf(), kLowestFloat = -0x1.fffffep127F;

/// Arrays are read at (batch, head, query, key). `sums` are the products, and `scale` is what they still lack.
template <class Unit>
struct ScoreScope : Scope<Unit> {
    float scale;
    int64_t shift;
};

} // namespace detail

/// The product of a query and a key, times the scale.
struct Score {
    KUKRI_LEAF(View)
    static constexpr VectorNeeds kNeeds = VectorNeeds::ToMove<float>(false);

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& /*spare*/) const
    {
        return scope.unit.LoadScaled(out, scope.sums.products[0], scope.scale);
    }
};

/// A query's position among the keys, as a `Window` counts it, or a key's number. Both are exact up to 2^24.
template <bool kOfQuery>
struct TokenPosition {
    KUKRI_LEAF(View)
    static constexpr VectorNeeds kNeeds{kOfQuery ? 1 : 0};

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, [[maybe_unused]] const Spare& spare) const
    {
        if constexpr (kOfQuery) {
            return NumberRows(out, static_cast<float>(scope.at.region.row + scope.shift), spare);
        } else {
            return NumberColumns(out, static_cast<float>(scope.at.region.col));
        }
    }
};

inline constexpr Score score{};
inline constexpr TokenPosition<true> queryPosition{};
inline constexpr TokenPosition<false> keyPosition{};

namespace detail {

template <>
inline constexpr bool kHoldsNoData<Score> = true;
template <bool kOfQuery>
inline constexpr bool kHoldsNoData<TokenPosition<kOfQuery>> = true;

KUKRI_HOST_DEVICE constexpr VectorNeeds NeedsOf(const AttentionMask& mask)
{
    // A row of bits must be whole blocks, for them to line up with the tile's elements.
    const int unit = mask.kind == AttentionMask::Bits ? 256 : 32;
    return mask.kind == AttentionMask::None ? VectorNeeds{} : VectorNeeds{2, 4, 0, unit};
}

/// `scores` is like the unit's result, and has the rows and keys of `at`.
template <class T, class Unit>
KUKRI_DEVICE void ApplyMask(const AttentionMask& mask, Unit& unit, const Position& at,
                            const typename Unit::Tile& scores)
{
    using Tile = typename Unit::Tile;
    const Heads<const void>& array = mask.values;
    const int64_t row = at.outer[2] * array.batch + at.outer[3] * array.head + at.region.row * array.token;
    const int64_t first = row + at.region.col;
    const auto spare = unit.template Spare<2>(scores.rows, scores.cols);
    const Tile condition = Get<0>(spare), room = Get<1>(spare);
    if (mask.kind == AttentionMask::Added)
        return kukri::Add(scores, scores,
                          unit.Load(room, Strided<const T>{(const __gm__ T*)array.data + first, array.token, 1}));
    if (mask.kind == AttentionMask::AddedFloat)
        return kukri::Add(
            scores, scores,
            unit.Load(room, Strided<const float>{(const __gm__ float*)array.data + first, array.token, 1}));
    if (mask.kind == AttentionMask::Bits) {
        unit.LoadBits(condition, (const __gm__ uint8_t*)array.data + row + at.region.col / 8, array.token);
    } else {
        Tile bytes =
            unit.Load(condition, Strided<const int8_t>{(const __gm__ int8_t*)array.data + first, array.token, 1});
        kukri::Abs(room, bytes);
        kukri::Compare<Relation::Greater>(condition, room, 0.0F);
    }
    kukri::Select(scores, condition, scores, kMinusInfinity);
}

template <class T, class Expression>
struct ScoreFilter {
    static constexpr bool kPlain = std::is_same_v<Expression, Score>;

    KUKRI_HOST_DEVICE static VectorNeeds Needs(const AttentionMask& mask)
    {
        return (kPlain ? VectorNeeds{} : SettledNeeds<Expression>()) | NeedsOf(mask) | VectorNeeds::ToMove<T>(true) |
               VectorNeeds::ToMove<float>(false);
    }

    KUKRI_HOST_DEVICE static bool Changes(const AttentionMask& mask)
    {
        return !kPlain || mask.kind != AttentionMask::None;
    }

    /// Unless that is false, `run` has one head.
    template <class Unit>
    KUKRI_DEVICE static typename Unit::Tile Apply(const AttentionArguments<T, Expression>& args, Unit& unit,
                                                  const AttentionTask& task, const RowRun& run, const KeyRange& keys,
                                                  const Strided<const float>& products, float scale)
    {
        const Position at{{run.token, keys.first, run.count, keys.end - keys.first},
                          {0, 0, task.sequence.batch, run.head}};
        auto scores = EvaluateTile(args.scores.expression,
                                   ScoreScope<Unit>{{unit, at, {{products}}}, scale, task.sequence.shift});
        if (args.mask.kind == AttentionMask::None) return scores;
        if (const auto own = unit.Result(scores.rows, scores.cols); !kPlain && !scores.IsAt(own)) { // a user's array
            kukri::Copy(own, scores);
            scores = own;
        }
        ApplyMask<T>(args.mask, unit, at, scores);
        return scores;
    }
};

} // namespace detail
} // namespace kukri
