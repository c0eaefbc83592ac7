// An expression is a tree of plain data, evaluated one tile operation at a time. Each node has
//
//     kNeeds                       its temporaries and staging buffers, from which UB is planned
//     kKind, kCondition            what it evaluates to
//     Evaluate(scope, out, spare)  computes one tile, in `out` or as a view of memory that outlasts the tile
//     Visit(visitor)               on the host: shows each of its arrays, to be checked
#pragma once

#include "kukri/core/pack.hpp"
#include "kukri/tile/vector.hpp"

namespace kukri::detail {

enum class Kind : uint8_t {
    Number,   ///< a float, and no tile
    Ready,    ///< a tile like `out` that is there already
    View,     ///< may be broadcast, and may lie in `out` or elsewhere
    Computed, ///< `out` itself
};

template <class T, class = void>
inline constexpr bool kIsNode = false;
template <class T>
inline constexpr bool kIsNode<T, std::void_t<decltype(T::kKind)>> = true;

/// What a node without children declares.
#define KUKRI_LEAF(kind)                                      \
    static constexpr detail::Kind kKind = detail::Kind::kind; \
    static constexpr bool kCondition = false;                 \
    template <class Visitor>                                  \
    void Visit(Visitor& /*visitor*/)                          \
    {                                                         \
    }

struct Number {
    KUKRI_LEAF(Number)
    static constexpr VectorNeeds kNeeds{};
    float value;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE float Evaluate(const Scope& /*scope*/, const Tile& /*out*/, const Spare& /*spare*/) const
    {
        return value;
    }
};

/// A number where an operation takes only tiles.
struct Filled {
    KUKRI_LEAF(Computed)
    static constexpr VectorNeeds kNeeds{};
    float value;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& /*scope*/, const Tile& out, const Spare& /*spare*/) const
    {
        kukri::Fill(out, value);
        return out;
    }
};

/// What `Settled` needs.
template <class Node>
KUKRI_HOST_DEVICE constexpr VectorNeeds SettledNeeds()
{
    constexpr VectorNeeds kOwn = Node::kNeeds;
    return kOwn | VectorNeeds{Node::kKind == Kind::View ? 1 : 0};
}

/// Evaluates a node to a tile that an operation can read while it writes `out`: one like `out` or, with `kAnyView`,
/// also a broadcast view that lies elsewhere.
template <bool kAnyView, class Node, class Scope, class Tile, class Spare>
KUKRI_DEVICE auto Settled(const Node& node, const Scope& scope, const Tile& out, const Spare& spare)
{
    auto value = node.Evaluate(scope, out, spare);
    if constexpr (Node::kKind == Kind::View) {
        const bool inOut = value.IsAt(out);
        if (inOut ? value.pitch == out.pitch && !value.spread : kAnyView || value.IsLike(out)) return value;
        if (inOut) {
            kukri::Copy(Get<0>(spare), value);
            value = Get<0>(spare);
        }
        kukri::Copy(out, value);
        value = out;
    }
    return value;
}

/// A tile operation on the values of other nodes. `Op` has `Compute(out, values..., spare)`, `kTemporaries` and
/// `kCondition`, and says with `kInPlace` whether `out` may be its first value and with `kBroadcasts` whether values
/// may be broadcast views.
template <class Op, class... Arguments>
struct Call {
private:
    template <class Argument>
    static constexpr bool kNeedsTile = Argument::kKind == Kind::View || Argument::kKind == Kind::Computed;

    /// Temporaries are a stack: each value stays on it until the operation has run.
    KUKRI_HOST_DEVICE static constexpr VectorNeeds Needs()
    {
        const VectorNeeds plain[] = {Arguments::kNeeds...};
        const VectorNeeds settled[] = {SettledNeeds<Arguments>()...};
        const bool needsTile[] = {kNeedsTile<Arguments>...};
        VectorNeeds needs;
        int used = 0;
        for (unsigned i = 0; i < sizeof...(Arguments); ++i) {
            const bool inOut = i == 0 && Op::kInPlace;
            used += needsTile[i] && !inOut ? 1 : 0;
            needs = needs | ((inOut || !Op::kBroadcasts ? settled[i] : plain[i]) + used);
        }
        return needs | VectorNeeds{used + Op::kTemporaries};
    }

public:
    static constexpr Kind kKind = Kind::Computed;
    static constexpr bool kCondition = Op::kCondition;
    static constexpr VectorNeeds kNeeds = Needs();

    Op op;
    Pack<Arguments...> arguments;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& spare) const
    {
        Run(arguments, scope, out, spare);
        return out;
    }

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        arguments.Visit(visitor);
    }

private:
    template <class Next, class... Rest, class Scope, class Tile, class Spare, class... Values>
    KUKRI_DEVICE void Run(const Pack<Next, Rest...>& left, const Scope& scope, const Tile& out, const Spare& spare,
                          const Values&... values) const
    {
        if constexpr (!kNeedsTile<Next> || (sizeof...(Values) == 0 && Op::kInPlace)) {
            Run(left.rest, scope, out, spare, values..., Settled<Op::kBroadcasts>(left.first, scope, out, spare));
        } else if constexpr (Op::kBroadcasts) {
            Run(left.rest, scope, out, Skip<1>(spare), values...,
                left.first.Evaluate(scope, Get<0>(spare), Skip<1>(spare)));
        } else {
            Run(left.rest, scope, out, Skip<1>(spare), values...,
                Settled<false>(left.first, scope, Get<0>(spare), Skip<1>(spare)));
        }
    }

    template <class Scope, class Tile, class Spare, class... Values>
    KUKRI_DEVICE void Run(const Pack<>& /*none*/, const Scope& /*scope*/, const Tile& out, const Spare& spare,
                          const Values&... values) const
    {
        op.Compute(out, values..., Skip<0, Op::kTemporaries>(spare));
    }
};

template <class Op, class... Arguments>
KUKRI_HOST_DEVICE constexpr Call<Op, Arguments...> MakeCall(const Op& op, const Arguments&... arguments)
{
    return {op, MakePack(arguments...)};
}

/// A term, factor or output that a call may leave out.
template <class T>
struct Conditional {
    static constexpr VectorNeeds kNeeds = T::kNeeds;
    bool present;
    T value;

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        if (present) value.Visit(visitor);
    }
};

/// left + right or left * right, or only left.
template <BinaryOp kOp, class Left, class Right>
struct Perhaps {
    static constexpr Kind kKind = Kind::View;
    static constexpr bool kCondition = false;
    static constexpr VectorNeeds kNeeds = SettledNeeds<Left>() | (Right::kNeeds + 1);

    Left left;
    Conditional<Right> right;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& spare) const
    {
        const Tile value = Settled<true>(left, scope, out, spare);
        if (!right.present) return value;
        Binary<kOp>(out, value, right.value.Evaluate(scope, Get<0>(spare), Skip<1>(spare)));
        return out;
    }

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        left.Visit(visitor);
        right.Visit(visitor);
    }
};

template <class T>
KUKRI_HOST_DEVICE constexpr auto AsNumberOrTile(const T& value)
{
    if constexpr (kIsNode<T>) {
        static_assert(!T::kCondition, "Kukri: a comparison is not a number; choose one with Select(condition, a, b)");
        return value;
    } else {
        return Number{static_cast<float>(value)};
    }
}

template <class T>
KUKRI_HOST_DEVICE constexpr auto AsTile(const T& value)
{
    if constexpr (kIsNode<T>) {
        return AsNumberOrTile(value);
    } else {
        return Filled{static_cast<float>(value)};
    }
}

template <class T>
using TileNode = std::conditional_t<kIsNode<T>, T, Filled>;

/// Enables a function for expressions and numbers, of which at least one is an expression.
template <class... Ts>
using ForNodes =
    std::enable_if_t<(kIsNode<Ts> || ...) && ((kIsNode<Ts> || std::is_arithmetic_v<Ts> || kIsElement<Ts>)&&...)>;

} // namespace kukri::detail
