// The named choices of a GEMM description.
#pragma once

#include "kukri/core/layout.hpp"
#include "kukri/core/options.hpp"

namespace kukri {
namespace detail {

template <class KeyType, class T>
struct TypeOption {
    using Key = KeyType;
    using Type = T;
};

template <class KeyType, int kCount>
struct StageOption {
    static_assert(kCount >= 1 && kCount <= 8, "Kukri: a ring has 1 to 8 stages");
    using Key = KeyType;
    static constexpr int kValue = kCount;
};

template <class KeyType, int64_t kM, int64_t kN, int64_t kK>
struct TileOption {
    using Key = KeyType;
    KUKRI_HOST_DEVICE static constexpr GemmShape Shape() { return {kM, kN, kK}; }
};

namespace key {
struct ElementB;
struct ElementC;
struct LayoutA;
struct LayoutB;
struct LayoutC;
struct Bias;
struct L1Tile;
struct L0Tile;
struct MainLoop;
struct Schedule;
struct Prologue;
struct Epilogue;
struct Mask;
struct L1Stages;
struct L0Stages;
struct AccumulatorStages;
struct UnitFlag;
struct ShuffleK;
struct Preload;
struct ResidentA;
} // namespace key

} // namespace detail

// clang-format off
template <class T> struct ElementB : detail::TypeOption<detail::key::ElementB, T> {};
template <class T> struct ElementC : detail::TypeOption<detail::key::ElementC, T> {};
template <class Layout> struct LayoutA : detail::TypeOption<detail::key::LayoutA, Layout> {};
template <class Layout> struct LayoutB : detail::TypeOption<detail::key::LayoutB, Layout> {};
template <class Layout> struct LayoutC : detail::TypeOption<detail::key::LayoutC, Layout> {};

/// Adds a row of N values of type T to every row of the product.
template <class T> struct Bias : detail::TypeOption<detail::key::Bias, T> {};

/// Computes C from the sums. `Expression` is the type of an expression in `acc`, whose value comes with the arguments.
template <class Expression> struct Epilogue : detail::TypeOption<detail::key::Epilogue, std::decay_t<Expression>> {};

/// A bit mask comes with the arguments, and C is 0 wherever its bit is clear.
struct Masked { using Key = detail::key::Mask; };

/// What an operand goes through on its way in: Repack, Dequantize or BackToBack.
template <class Step> struct Prologue : detail::TypeOption<detail::key::Prologue, Step> {};

/// How the cores share the work: an order of tiles such as Swizzle, or one of the schedules of scheduler/.
template <class Scheduler> struct Schedule : detail::TypeOption<detail::key::Schedule, Scheduler> {};

/// The M x N tile of C that a core owns, and how much of K it fetches at a time. All zeros: the builder's choice.
template <int64_t kM, int64_t kN, int64_t kK> struct L1Tile : detail::TileOption<detail::key::L1Tile, kM, kN, kK> {};

/// One multiply of the cube. M and N are those of the L1 tile. All zeros: the builder's choice.
template <int64_t kM, int64_t kN, int64_t kK> struct L0Tile : detail::TileOption<detail::key::L0Tile, kM, kN, kK> {};

/// In place of an L1Tile: the tiles come with the arguments.
struct RuntimeTiles : L1Tile<0, 0, 0> {};

template <int kCount> struct L1Stages : detail::StageOption<detail::key::L1Stages, kCount> {};
template <int kCount> struct L0Stages : detail::StageOption<detail::key::L0Stages, kCount> {};
template <int kCount> struct AccumulatorStages : detail::StageOption<detail::key::AccumulatorStages, kCount> {};
// clang-format on

/// Lets the store of a tile overlap its last multiply.
template <bool kOn>
struct UnitFlag {
    using Key = detail::key::UnitFlag;
    static constexpr bool kValue = kOn;
};

/// Starts each tile at another place in K, so that cores do not ask for the same lines at the same moment.
template <bool kOn>
struct ShuffleK {
    using Key = detail::key::ShuffleK;
    static constexpr bool kValue = kOn;
};

/// Fetches the start of a core's next tile while it finishes this one.
template <bool kOn>
struct Preload {
    using Key = detail::key::Preload;
    static constexpr bool kValue = kOn;
};

/// Keeps a tile's rows of A in L1 over all of K, and gives each core neighbouring tiles that share them.
template <bool kOn>
struct ResidentA {
    using Key = detail::key::ResidentA;
    static constexpr bool kValue = kOn;
};

/// The policy of the loop over K: any of the seven options above.
template <class... Options>
struct MainLoop {
    using Key = detail::key::MainLoop;
    static constexpr int kL1Stages = detail::Pick<L1Stages<2>, Options...>::kValue;
    static constexpr int kL0Stages = detail::Pick<L0Stages<2>, Options...>::kValue;
    static constexpr int kAccumulatorStages = detail::Pick<AccumulatorStages<1>, Options...>::kValue;
    static constexpr bool kShuffleK = detail::Pick<ShuffleK<true>, Options...>::kValue;
    static constexpr bool kPreload = detail::Pick<Preload<true>, Options...>::kValue;
    static constexpr bool kResidentA = detail::Pick<ResidentA<false>, Options...>::kValue;
    static constexpr bool kAtRunTime = false;
    template <bool kDefault>
    static constexpr bool kUnitFlag = detail::Pick<UnitFlag<kDefault>, Options...>::kValue;

private:
    using Keys =
        detail::KeySet<detail::key::L1Stages, detail::key::L0Stages, detail::key::AccumulatorStages,
                       detail::key::UnitFlag, detail::key::ShuffleK, detail::key::Preload, detail::key::ResidentA>;
    static_assert(Keys::kKnows<Options...> && Keys::kOnceEach<Options...>,
                  "Kukri: MainLoop takes L1Stages, L0Stages, AccumulatorStages, UnitFlag, ShuffleK, Preload and "
                  "ResidentA, at most once each");
};

/// In place of a MainLoop: ShuffleK and ResidentA come with the arguments' tiling.
struct RuntimeLoop : MainLoop<> {
    static constexpr bool kAtRunTime = true;
};

/// The layout of weights that were packed ahead of time into `PackedWeights`.
struct Prepacked {};

/// An operand's element type and layout.
template <class T, class LayoutType = RowMajor>
struct Matrix {
    using Element = T;
    using Layout = LayoutType;
};

} // namespace kukri
