// CATLASS's names for what a kernel is assembled from. They only record their parameters.
#pragma once

#include "kukri/catlass/core.hpp"

namespace Catlass::Gemm {

template <class ElementType, class LayoutType, AscendC::TPosition kPosition = AscendC::TPosition::GM>
struct GemmType {
    using Element = ElementType;
    using Layout = LayoutType;
    static constexpr AscendC::TPosition POSITION = kPosition;
};

namespace detail {

template <bool kUnitFlag, bool kShuffleK, bool kPreload, int kL1Stages = 2, int kL0Stages = 2, int kSumStages = 1>
struct Policy {
    using ArchTag = Arch::AtlasA2;
    /// The unit flag changes no result, so it is dropped where our loop cannot have it.
    template <class T>
    using Loop = kukri::MainLoop<kukri::UnitFlag<(kUnitFlag && sizeof(T) > 1 && kSumStages == 1)>,
                                 kukri::ShuffleK<kShuffleK>, kukri::Preload<kPreload>, kukri::L1Stages<kL1Stages>,
                                 kukri::L0Stages<kL0Stages>, kukri::AccumulatorStages<kSumStages>>;
};

} // namespace detail

template <bool kUnitFlag = false>
struct MmadAtlasA2Pingpong : detail::Policy<kUnitFlag, false, false> {
};

template <bool kUnitFlag = false, bool kShuffleK = false>
struct MmadAtlasA2Preload : detail::Policy<kUnitFlag, kShuffleK, true> {
};

template <uint32_t kPreloadStages, uint32_t kL1Stages, uint32_t kL0AStages, uint32_t kL0BStages, uint32_t kL0CStages,
          bool kUnitFlag, bool kShuffleK>
struct MmadAtlasA2PreloadAsyncWithCallback
    : detail::Policy<kUnitFlag, kShuffleK, (kPreloadStages > 0), kL1Stages,
                     (kL0AStages < kL0BStages ? kL0AStages : kL0BStages), kL0CStages> {
};

namespace Block {

template <class Policy, class L1Shape, class L0Shape, class AType, class BType, class CType, class BiasType = void,
          class TileCopy = void, class TileMmad = void>
struct BlockMmad {
    static_assert(std::is_void_v<TileCopy> && std::is_void_v<TileMmad>,
                  "Kukri: its own copies and multiply take the place of a tile copy and a tile mmad; leave them out");

    using DispatchPolicy = Policy;
    using ArchTag = typename Policy::ArchTag;
    using L1TileShape = L1Shape;
    using L0TileShape = L0Shape;
    using ElementA = typename AType::Element;
    using ElementB = typename BType::Element;
    using ElementC = typename CType::Element;
    using LayoutA = typename AType::Layout;
    using LayoutB = typename BType::Layout;
    using LayoutC = typename CType::Layout;
};

template <uint32_t kOffset = 1, uint32_t kDirection = 0>
struct GemmIdentityBlockSwizzle {
    using Native = kukri::Swizzle<kOffset, kDirection == 0 ? kukri::Bands::Rows : kukri::Bands::Columns>;
};

} // namespace Block
} // namespace Catlass::Gemm

namespace Catlass::Epilogue {

struct EpilogueAtlasA2ElemWiseNoSource {};
struct EpilogueAtlasA2ElemWiseOneSource {};
template <uint32_t kUbStages>
struct EpilogueAtlasA2PerTokenDequant {
};

namespace Tile {

template <class ArchTag, class ComputeType, uint32_t kLength>
struct TileElemWiseAdd {
    template <class X, class Y>
    KUKRI_HOST_DEVICE static auto Of(const X& x, const Y& y)
    {
        return x + y;
    }
};

template <class ArchTag, class ComputeType, uint32_t kLength>
struct TileElemWiseGelu {
    template <class X>
    KUKRI_HOST_DEVICE static auto Of(const X& x)
    {
        return kukri::GeluTanh(x);
    }
};

// The library plans these steps itself.
// clang-format off
template <class ArchTag, class... Types> struct TileCopy {};
template <class ArchTag, class ComputeType, class Shape> struct TileRowBroadcastMul {};
template <class ArchTag, class ComputeType, class Shape> struct TileOneBlkColumnBroadcastMul {};
template <class ArchTag, class ComputeType, uint32_t kRows> struct TileBroadcastOneBlk {};
struct EpilogueHorizontalTileSwizzle {};
// clang-format on

} // namespace Tile

namespace Block {

template <class Policy, class... Parts>
struct BlockEpilogue {
    static_assert(kukri::detail::kRefused<Policy>,
                  "Kukri: this BlockEpilogue is none of the three in docs/migration.md");
};

template <class CType, class DType, class TileOp, class TileCopy>
struct BlockEpilogue<EpilogueAtlasA2ElemWiseNoSource, CType, DType, TileOp, TileCopy> {
    using D = DType;
    using Op = TileOp;
};

template <class CType, class XType, class DType, class TileOp, class TileCopy>
struct BlockEpilogue<EpilogueAtlasA2ElemWiseOneSource, CType, XType, DType, TileOp, TileCopy> {
    static_assert(std::is_same_v<XType, DType>, "Kukri: X is passed in D, so the two have one type");
    using D = DType;
    using Op = TileOp;
};

template <uint32_t kUbStages, class CType, class ScaleType, class TokenScaleType, class DType, class RowMul,
          class Broadcast, class ColumnMul, class TileCopy, class TileOrder>
struct BlockEpilogue<EpilogueAtlasA2PerTokenDequant<kUbStages>, CType, ScaleType, TokenScaleType, DType, RowMul,
                     Broadcast, ColumnMul, TileCopy, TileOrder> {
    using D = DType;
    using Scale = typename ScaleType::Element;
    using TokenScale = typename TokenScaleType::Element;
};

} // namespace Block
} // namespace Catlass::Epilogue
