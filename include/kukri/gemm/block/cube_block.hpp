// The main loop of a cube core: one tile of C, over all of K.
//
//     GM --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> GM
//
// A ring stands at each arrow, so the four pipes run at once and this file has no flags.
#pragma once

#include "kukri/arch/atlas_a2/ring.hpp"
#include "kukri/arch/runtime.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/tile/atlas_a2/copy.hpp"
#include "kukri/tile/atlas_a2/mmad.hpp"

namespace kukri {

template <class Chip, class Policy, class L1, class L0, class A, class B, class C, class BiasElement, class Neighbour>
class CubeBlock {
    using Storage = detail::CubeStorage<Chip, Policy, A, B, BiasElement, Neighbour>;
    using T = typename A::Element;
    static constexpr bool kHasBias = Storage::kHasBias;

public:
    using ArchTag = Chip;
    using Params = GemmArguments<A, B, C, BiasElement>;
    using Rules = detail::CubeTileRules<Storage>;
    static constexpr bool kRuntimeTiles = std::is_same_v<L1, RuntimeTiles>;

    KUKRI_HOST_DEVICE static Tiling TilingOf([[maybe_unused]] const Params& params)
    {
        constexpr Tiling kStatic = Rules::Complete({L1::Shape(), L0::Shape()});
        if constexpr (kRuntimeTiles) {
            if (!detail::IsUnset(params.tiling)) return Rules::Complete(params.tiling);
        }
        return kStatic;
    }

    static Status CanImplement(const Params& params)
    {
        if (params.shape.m <= 1 || params.MatrixC().layout.pitch <= UINT32_MAX) return {};
        return Status::Error("C's leading dimension is ", params.MatrixC().layout.pitch,
                             "; the cube's store takes at most ", UINT32_MAX);
    }

    /// A tile that the description leaves to the library is only the largest that a core may get.
    KUKRI_HOST_DEVICE static GemmShape TileOf(const Params& params, int64_t cores)
    {
        const bool named = !detail::IsUnset(kRuntimeTiles ? params.tiling : Tiling{L1::Shape(), L0::Shape()});
        return named ? TilingOf(params).l1 : Rules::Spread(TilingOf(params).l1, params.shape, cores);
    }

    /// How many of `available` cores have a tile to work on.
    static int CoresFor(const Params& params, int available)
    {
        const GemmShape tile = TileOf(params, available);
        return static_cast<int>(Min(available, CeilDiv(params.shape.m, tile.m) * CeilDiv(params.shape.n, tile.n)));
    }

    KUKRI_DEVICE explicit CubeBlock(const Params& params) : CubeBlock(params, Storage(TilingOf(params))) {}

    KUKRI_DEVICE GemmShape Tile() const { return tile_; }

    /// Computes one tile of C.
    KUKRI_DEVICE void operator()(const Region& tile) { (*this)(tile, params_.MatrixC().Tile(tile)); }

    /// The same into `dst`, which has the tile's extents. With `relu`, the store turns negative sums to 0.
    template <class Out>
    KUKRI_DEVICE void operator()(const Region& tile, const Tensor<Out, RowMajor>& dst, bool relu = false)
    {
        const int64_t steps = Max(1, CeilDiv(params_.shape.k, TilingOf(params_).l1.k));
        const int64_t shift = Policy::kShuffleK ? (tile.row / tile_.m + tile.col / tile_.n) % steps : 0;
        constexpr int64_t kAhead = Policy::kL1Stages - 1;
        for (int64_t i = 0; i < Min(kAhead, steps); ++i) Fetch(tile, StepAt(i, steps, shift));
        {
            const auto sums = sums_.Produce();
            for (int64_t i = 0; i < steps; ++i) {
                if (i + kAhead < steps) Fetch(tile, StepAt(i + kAhead, steps, shift));
                Multiply(sums->View(tile.rows, tile.cols), StepAt(i, steps, shift));
            }
        }
        const auto sums = sums_.Consume();
        detail::StoreSums(dst, sums->View(tile.rows, tile.cols), relu);
    }

private:
    /// The part of K that one buffer of L1 holds, and its place in the sum.
    struct Step {
        int64_t k, depth;
        bool first, last;
    };

    KUKRI_DEVICE CubeBlock(const Params& params, const Storage& storage)
        : params_(params),
          tile_(TileOf(params, ThisCore<Chip>::Count())),
          fetched_(storage.fetched),
          operands_(storage.operands),
          table_(storage.table),
          sums_(storage.sums)
    {
    }

    KUKRI_DEVICE Step StepAt(int64_t index, int64_t steps, int64_t shift) const
    {
        const int64_t depth = TilingOf(params_).l1.k;
        const int64_t k = (index + shift < steps ? index + shift : index + shift - steps) * depth;
        return {k, Min(depth, params_.shape.k - k), index == 0, index + 1 == steps};
    }

    KUKRI_DEVICE bool HasBias() const { return kHasBias && params_.bias.data != nullptr; }

    /// Brings a step into L1.
    KUKRI_DEVICE void Fetch(const Region& tile, const Step& step)
    {
        const int64_t k = step.k;
        const int64_t depth = step.depth;
        const auto l1 = fetched_.Produce();
        Copy(l1->a.View(tile.rows, depth), params_.MatrixA().Tile({tile.row, k, tile.rows, depth}));
        Copy(l1->b.View(depth, tile.cols), params_.MatrixB().Tile({k, tile.col, depth, tile.cols}));
        if constexpr (kHasBias) {
            if (step.first && HasBias())
                Copy(l1->bias.View(1, tile.cols), params_.BiasRow().Tile({0, tile.col, 1, tile.cols}));
        }
    }

    /// Feeds that step from L1 through L0 into the sums.
    template <class SumTile>
    KUKRI_DEVICE void Multiply(const SumTile& sums, const Step& step)
    {
        const int64_t m = sums.Rows();
        const int64_t n = sums.Cols();
        const int64_t depth = step.depth;
        const auto l1 = fetched_.Consume();
        if (step.first && HasBias()) {
            const auto table = table_.Produce();
            Copy(table->View(1, n), l1->bias.View(1, n));
        }
        if (depth == 0) return MultiplyZeros(sums);

        const int64_t slice = TilingOf(params_).l0.k;
        for (int64_t at = 0; at < depth; at += slice) {
            const int64_t part = Min(slice, depth - at);
            {
                const auto l0 = operands_.Produce();
                Copy(l0->a.View(m, part), l1->a.View(m, depth).Tile({0, at, m, part}));
                Copy(l0->b.View(part, n), l1->b.View(depth, n).Tile({at, 0, part, n}));
            }
            Accumulate(sums, part, {step.first && at == 0, step.last && at + part == depth});
        }
    }

    /// Only a multiply can write L0C, and one with K = 0 does nothing.
    template <class SumTile>
    KUKRI_DEVICE void MultiplyZeros(const SumTile& sums)
    {
        constexpr int64_t kDepth = Fractal<T>::kSide;
        {
            const auto l0 = operands_.Produce();
            Clear(l0->a.View(sums.Rows(), kDepth));
            Clear(l0->b.View(kDepth, sums.Cols()));
        }
        Accumulate(sums, kDepth, {true, true});
    }

    template <class SumTile>
    KUKRI_DEVICE void Accumulate(const SumTile& sums, int64_t depth, MmadStep step)
    {
        const auto l0 = operands_.Consume();
        const auto a = l0->a.View(sums.Rows(), depth);
        const auto b = l0->b.View(depth, sums.Cols());
        if (!step.first || !HasBias()) return Mmad(sums, a, b, step);
        const auto table = table_.Consume();
        Mmad(sums, a, b, step, table->View(1, sums.Cols()));
    }

    const Params& params_;
    const GemmShape tile_;
    Quiescent quiescent_;
    Ring<decltype(Storage::fetched)> fetched_;
    Ring<decltype(Storage::operands)> operands_;
    Ring<decltype(Storage::table)> table_;
    Ring<decltype(Storage::sums)> sums_;
};

} // namespace kukri
