// Custom operations. One is a struct of plain data, applied to expressions with `Apply(op, x...)`. It has either
//
//     auto operator()(X... x) const      a formula, which returns an expression in its arguments; or
//     void Compute(out, x...) const      tile operations, with a last parameter `spare` if it declares kTemporaries.
//
// docs/expressions.md has the contract.
#pragma once

#include "kukri/epilogue/operators.hpp"

namespace kukri {

/// A tile as an expression. It has been computed, so using it twice costs nothing.
template <class ArchTag>
struct TileValue {
    KUKRI_LEAF(Ready)
    static constexpr VectorNeeds kNeeds{};
    VectorTile<ArchTag> tile;

    template <class Scope, class Spare>
    KUKRI_DEVICE VectorTile<ArchTag> Evaluate(const Scope& /*scope*/, const VectorTile<ArchTag>& /*out*/,
                                              const Spare& /*spare*/) const
    {
        return tile;
    }
};

template <class Op, int kArguments>
struct CustomOperationRefused {
    static void Report()
    {
        static_assert(
            detail::kRefused<CustomOperationRefused>,
            "Kukri: a custom operation needs a const template for any tile type, with a parameter for each "
            "input: either `auto operator()(x...)`, which returns an expression, or "
            "`void Compute(out, x...)`, with a last parameter `spare` if and only if it declares kTemporaries");
    }
};

template <class Op>
struct CustomOperationNotPlain {
    static void Report()
    {
        static_assert(detail::kRefused<CustomOperationNotPlain>,
                      "Kukri: a custom operation is copied to the device, so it must be trivially copyable, with no "
                      "virtual functions");
    }
};

template <class Op>
struct FormulaTouchesMemory {
    static void Report()
    {
        static_assert(detail::kRefused<FormulaTouchesMemory>,
                      "Kukri: a formula may use only its arguments and numbers; pass each Input, and `acc`, to Apply");
    }
};

namespace detail {

/// std::declval, which device code may not name.
template <class T>
KUKRI_HOST_DEVICE const T& Some();

template <class T, class /*Each*/>
using Repeat = T;

template <class Op, class = void>
inline constexpr int kTemporariesOf = 0;
template <class Op>
inline constexpr int kTemporariesOf<Op, std::void_t<decltype(Op::kTemporaries)>> = Op::kTemporaries;

template <class Op, class = void>
inline constexpr bool kWorksInPlace = false;
template <class Op>
inline constexpr bool kWorksInPlace<Op, std::void_t<decltype(Op::kInPlace)>> = Op::kInPlace;

template <class Op, class Values, class = void>
struct FormulaOf {
    using Type = void;
};
template <class Op, class... Values>
struct FormulaOf<Op, Pack<Values...>, std::void_t<decltype(Some<Op>()(Some<Values>()...))>> {
    using Type = std::decay_t<decltype(Some<Op>()(Some<Values>()...))>;
};

template <class Op, class Values, class = void>
inline constexpr bool kComputes = false;
template <class Op, class... Values>
inline constexpr bool kComputes<Op, Pack<Values...>, std::void_t<decltype(Some<Op>().Compute(Some<Values>()...))>> =
    true;

/// Whether `Op` has the contract's `Compute`, for as many inputs as there are `Xs`.
template <class Op, class ArchTag, class... Xs>
inline constexpr bool kTakesTiles =
    kComputes<Op, std::conditional_t<(kTemporariesOf<Op> > 0),
                                     Pack<VectorTile<ArchTag>, Repeat<VectorTile<ArchTag>, Xs>...,
                                          Temporaries<ArchTag, kTemporariesOf<Op>>>,
                                     Pack<VectorTile<ArchTag>, Repeat<VectorTile<ArchTag>, Xs>...>>>;

struct NoScope {};

template <class Op, class Result>
struct Formula : OpTraits<SettledNeeds<Result>().temporaries, false, Result::kCondition, false> {
    Op op;

    template <class ArchTag, class Next, class... Rest>
    KUKRI_DEVICE void Compute(const VectorTile<ArchTag>& out, const Next& next, const Rest&... rest) const
    {
        if constexpr (std::is_same_v<Next, VectorTile<ArchTag>>) {
            Compute(out, rest..., TileValue<ArchTag>{next}); // this turns the tiles round behind the temporaries
        } else {
            const VectorTile<ArchTag> result = Settled<false>(op(rest...), NoScope{}, out, next);
            if (!result.IsAt(out)) kukri::Copy(out, result);
        }
    }
};

template <class Op>
struct OwnTiles : OpTraits<kTemporariesOf<Op>, false, false, kWorksInPlace<Op>> {
    Op op;

    template <class Tile, class Next, class... Rest>
    KUKRI_DEVICE void Compute(const Tile& out, const Next& next, const Rest&... rest) const
    {
        if constexpr (std::is_same_v<Next, Tile>) {
            Compute(out, rest..., next);
        } else if constexpr (kTemporariesOf<Op> > 0) {
            op.Compute(out, rest..., next);
        } else {
            op.Compute(out, rest...);
        }
    }
};

/// Takes the place of a refused operation, so that the refusal is the only error.
template <class Error>
KUKRI_HOST_DEVICE constexpr Filled Refuse()
{
    using Checked [[maybe_unused]] = Require<false, Error>;
    return {};
}

} // namespace detail

/// The custom operation `op` on expressions, each of which is computed once.
template <class Op, class... Xs, class = detail::ForNodes<Xs...>>
KUKRI_HOST_DEVICE constexpr auto Apply(const Op& op, const Xs&... xs)
{
    using namespace detail;
    using Result = typename FormulaOf<Op, Pack<Repeat<TileValue<Arch::Target>, Xs>...>>::Type;
    if constexpr (!std::is_trivially_copyable_v<Op>) {
        return Refuse<CustomOperationNotPlain<Op>>();
    } else if constexpr (kIsNode<Result>) {
        if constexpr (Result::kNeeds.loadBytes + Result::kNeeds.storeBytes > 0) {
            return Refuse<FormulaTouchesMemory<Op>>();
        } else {
            return MakeCall(Formula<Op, Result>{{}, op}, AsTile(xs)...);
        }
    } else if constexpr (kTakesTiles<Op, Arch::Target, Xs...>) {
        return MakeCall(OwnTiles<Op>{{}, op}, AsTile(xs)...);
    } else {
        return Refuse<CustomOperationRefused<Op, sizeof...(Xs)>>();
    }
}

} // namespace kukri
