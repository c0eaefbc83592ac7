// The main loop of a cube core: one tile of C, over a range of K.
//
//     GM --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> GM
//
// A ring stands at each arrow, so the four pipes run at once and this file has no flags.
#pragma once

#include "kukri/arch/npu/ring.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/task.hpp"
#include "kukri/tile/npu/copy.hpp"
#include "kukri/tile/npu/mmad.hpp"

namespace kukri {

template <class Chip, class Policy, class L1, class L0, class A, class B, class C, class BiasElement, class Neighbour>
class CubeBlock {
    using T = typename A::Element;
    using Step = detail::Step;

public:
    using ArchTag = Chip;
    using Params = GemmArguments<A, B, C, BiasElement>;
    using Storage = detail::CubeStorage<Chip, Policy, A, B, BiasElement, Neighbour>;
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

    KUKRI_HOST_DEVICE static bool KeepsA(const Params& params)
    {
        return Policy::kAtRunTime ? params.tiling.residentA : Policy::kResidentA;
    }

    static Status CanImplement(const Params& params)
    {
        if (params.shape.m > 1 && params.MatrixC().layout.pitch > UINT32_MAX) {
            return Status::Error("C's leading dimension is ", params.MatrixC().layout.pitch,
                                 "; the cube's store takes at most ", UINT32_MAX);
        }
        const GemmShape l1 = TilingOf(params).l1;
        return CheckRoomInL1(params, "a resident A", (SlotsOfA(params, l1) - Policy::kL1Stages) * l1.m * l1.k);
    }

    /// For `elements` more than the rings take.
    static Status CheckRoomInL1(const Params& params, const char* purpose, int64_t elements)
    {
        const int64_t needed = Storage(TilingOf(params)).a.end + elements * int64_t{sizeof(T)};
        if (needed <= Chip::Capacity(Memory::L1)) return {};
        return Status::Error("with K = ", params.shape.k, ", ", purpose, " and ", detail::Describe(TilingOf(params)),
                             " need ", needed, " bytes of L1, which has ", Chip::Capacity(Memory::L1),
                             "; use a smaller tile");
    }

    /// A tile that the description leaves to the library is only the largest that a core may get.
    KUKRI_HOST_DEVICE static GemmShape TileOf(const Params& params, int64_t cores)
    {
        const bool named = !detail::IsUnset(kRuntimeTiles ? params.tiling : Tiling{L1::Shape(), L0::Shape()});
        return named ? TilingOf(params).l1 : Rules::Spread(TilingOf(params).l1, params.shape, cores);
    }

    /// The order in which a task's operands are fetched. Tiles that share a resident A share the order.
    KUKRI_HOST_DEVICE static detail::Steps StepsOf(const Params& params, const GemmShape& tile, const Task& task)
    {
        const bool shuffles = (Policy::kAtRunTime ? params.tiling.shuffleK : Policy::kShuffleK) && task.depth > tile.k;
        return {task, tile.k, shuffles ? task.tile.row / tile.m + (KeepsA(params) ? 0 : task.tile.col / tile.n) : 0};
    }

    KUKRI_DEVICE CubeBlock(const Params& params, const GemmShape& tile) : CubeBlock(params, tile, TilingOf(params)) {}

    /// Leaves a task's sums in L0C. The next call must be for `next`, unless that is empty. See `DirectFeed`.
    template <class Feed>
    KUKRI_DEVICE void Sum(const Task& task, const Task& next, Feed& feed)
    {
        const detail::Steps steps = StepsOf(params_, tile_, task);
        const detail::Steps later = Policy::kPreload ? StepsOf(params_, tile_, next) : steps;
        const int64_t known = steps.Count() + (Policy::kPreload && next ? later.Count() : 0);
        const auto sums = sums_.Produce();
        for (int64_t i = 0; i < steps.Count(); ++i) {
            for (; ahead_ < Min(i + Policy::kL1Stages, known); ++ahead_) {
                const bool own = ahead_ < steps.Count();
                Fetch(own ? task : next, own ? steps[ahead_] : later[ahead_ - steps.Count()], feed);
            }
            Multiply(sums->View(task.tile.rows, task.tile.cols), task, steps[i], feed);
        }
        ahead_ -= steps.Count();
    }

    /// Moves those sums to `dst`, which has the tile's extents. With `relu`, negative ones become 0.
    template <class Dst>
    KUKRI_DEVICE void Store(const Dst& dst, bool relu = false)
    {
        const auto sums = sums_.Consume();
        Copy(dst, sums->View(dst.Rows(), dst.Cols()), relu);
    }

    /// Or leaves them where they are, to be read while the result lives.
    KUKRI_DEVICE auto Hold() { return sums_.Consume(); }

private:
    using LayoutOfA = typename Storage::AInL1;
    using Scales = Tensor<uint16_t, nZ<uint16_t>, Memory::L1>;

    /// A resident A has a slot for each step, so a tile finds its steps where the last one with the same rows left
    /// them.
    KUKRI_HOST_DEVICE static int64_t SlotsOfA(const Params& params, const GemmShape& tile)
    {
        return KeepsA(params) ? RoundUp(Policy::kL1Stages, Max(1, CeilDiv(params.shape.k, tile.k))) : Policy::kL1Stages;
    }

    KUKRI_DEVICE CubeBlock(const Params& params, const GemmShape& tile, const Tiling& tiling)
        : CubeBlock(params, tile, tiling.l0.k, Storage(tiling))
    {
    }

    KUKRI_DEVICE CubeBlock(const Params& params, const GemmShape& tile, int64_t slice, const Storage& storage)
        : params_(params),
          tile_(tile),
          slice_(slice),
          slotsOfA_(SlotsOfA(params, tile)),
          a_(storage.a.offset),
          fetched_(storage.fetched),
          operands_(storage.operands),
          table_(storage.table),
          sums_(storage.sums)
    {
    }

    KUKRI_DEVICE Tensor<T, LayoutOfA, Memory::L1> NextSlotOfA(int64_t& cursor, const Task& task, const Step& step) const
    {
        const int64_t bytes = tile_.m * tile_.k * int64_t{sizeof(T)};
        const int64_t start = a_ + cursor * bytes;
        cursor = cursor + 1 == slotsOfA_ ? 0 : cursor + 1;
        return {{start, start + bytes}, LayoutOfA::Dense(task.tile.rows, step.depth)};
    }

    /// Whether the slot that a step is about to get has its A already.
    KUKRI_DEVICE bool HoldsA(const Task& task)
    {
        const bool same = task.tile.row == held_.row && task.offsets.a == held_.offset && task.depth == params_.shape.k;
        held_ = {task.tile.row, task.offsets.a, task.depth < params_.shape.k ? 0 : (same ? held_.steps + 1 : 1)};
        return held_.steps > slotsOfA_;
    }

    /// Those of `lines`, for `depth` elements from `k` on within a step.
    KUKRI_DEVICE Scales ScalesAt(const Address<uint16_t, Memory::L1>& slot, int64_t lines, int64_t k,
                                 int64_t depth) const
    {
        return Scales{slot, {0, 0, tile_.k / kMxStep<T>}}.Tile({0, k / kMxStep<T>, lines, depth / kMxStep<T>});
    }

    /// Brings a step into L1.
    template <class Feed>
    KUKRI_DEVICE void Fetch(const Task& task, const Step& step, Feed& feed)
    {
        const auto l1 = fetched_.Produce();
        const auto a = NextSlotOfA(aFetched_, task, step);
        if (!KeepsA(params_) || !HoldsA(task)) feed.FetchA(a, task, step);
        feed.FetchB(l1->b.View(step.depth, task.tile.cols), task, step);
        if constexpr (kIsMx<T>)
            feed.FetchScales(ScalesAt(l1->scalesOfA, task.tile.rows, 0, step.depth),
                             ScalesAt(l1->scalesOfB, task.tile.cols, 0, step.depth), task, step);
        if constexpr (Storage::kHasBias) {
            if (step.first && feed.HasBias(task)) feed.FetchBias(l1->bias.View(1, task.tile.cols), task);
        }
    }

    /// Feeds that step from L1 through L0 into the sums.
    template <class SumTile, class Feed>
    KUKRI_DEVICE void Multiply(const SumTile& sums, const Task& task, const Step& step, const Feed& feed)
    {
        const int64_t m = sums.Rows();
        const int64_t n = sums.Cols();
        const int64_t depth = step.depth;
        const bool biased = Storage::kHasBias && step.first && feed.HasBias(task);
        const auto l1 = fetched_.Consume();
        const auto a = feed.PlaceOfA(NextSlotOfA(aUsed_, task, step), task, step);
        if constexpr (Storage::kHasBias) {
            if (biased) {
                const auto table = table_.Produce();
                Copy(table->View(1, n), l1->bias.View(1, n));
            }
        }
        if (depth == 0) return MultiplyZeros(sums, biased);

        for (int64_t at = 0; at < depth; at += slice_) {
            const int64_t part = Min(slice_, depth - at);
            if constexpr (const auto l0 = operands_.Produce(); kIsMx<T>) {
                Copy(l0->a.View(m, part), a.Tile({0, at, m, part}), ScalesAt(l1->scalesOfA, m, at, part));
                Copy(l0->b.View(part, n), l1->b.View(depth, n).Tile({at, 0, part, n}),
                     ScalesAt(l1->scalesOfB, n, at, part));
            } else {
                Copy(l0->a.View(m, part), a.Tile({0, at, m, part}));
                Copy(l0->b.View(part, n), l1->b.View(depth, n).Tile({at, 0, part, n}));
            }
            Accumulate<T>(sums, part, {step.first && at == 0, step.last && at + part == depth}, biased && at == 0);
        }
    }

    /// Only a multiply can write L0C, and one with K = 0 does nothing.
    template <class SumTile>
    KUKRI_DEVICE void MultiplyZeros(const SumTile& sums, bool biased)
    {
        constexpr int64_t kDepth = Fractal<T>::kSide;
        {
            const auto l0 = operands_.Produce();
            Clear(l0->a.View(sums.Rows(), kDepth));
            Clear(l0->b.View(kDepth, sums.Cols()));
        }
        // Zeros need no scales.
        Accumulate<std::conditional_t<kIsMx<T>, Float8E4M3, T>>(sums, kDepth, {true, true}, biased);
    }

    template <class Element, class SumTile>
    KUKRI_DEVICE void Accumulate(const SumTile& sums, int64_t depth, MmadStep step, [[maybe_unused]] bool biased)
    {
        const auto l0 = operands_.Consume();
        const auto a = Buffer<Element, typename Chip::template OrderOfL0A<Element>, Memory::L0A>{detail::As<Element>(
                                                                                                     l0->a.address)}
                           .View(sums.Rows(), depth);
        const auto b =
            Buffer<Element, nZ<Element>, Memory::L0B>{detail::As<Element>(l0->b.address)}.View(depth, sums.Cols());
        if constexpr (Storage::kHasBias) {
            if (biased) {
                const auto table = table_.Consume();
                return Mmad(sums, a, b, step, table->View(1, sums.Cols()));
            }
        }
        Mmad(sums, a, b, step);
    }

    /// The rows of A that were fetched last, and for how many steps on end.
    struct Held {
        int64_t row, offset, steps;
    };

    const Params& params_;
    const GemmShape tile_;
    const int64_t slice_, slotsOfA_, a_;
    int64_t aFetched_ = 0, aUsed_ = 0;
    int64_t ahead_ = 0; // the steps of the coming task that are fetched
    Held held_{};
    Quiescent quiescent_;
    Ring<decltype(Storage::fetched)> fetched_;
    Ring<decltype(Storage::operands)> operands_;
    Ring<decltype(Storage::table)> table_;
    Ring<decltype(Storage::sums)> sums_;
};

} // namespace kukri
