// Several cores on one tile. The steps of K of the shared tiles stand in one line, which is cut into equal shares. Each
// share leaves its sums in slots of its own, and the vector cores add a tile's slots in order, so results repeat bit
// for bit and the workspace need not be clean.
#pragma once

#include "kukri/gemm/scheduler/plain.hpp"

namespace kukri {
namespace detail {

class Shares {
public:
    /// `slices` for each tile; or with Tiling::kStreamK, one share of the last round's tiles for each core.
    KUKRI_HOST_DEVICE Shares(const GemmShape& problem, const GemmShape& tile, int64_t slices, int64_t cores)
        : steps_(Max(1, CeilDiv(problem.k, tile.k))), tiles_(RowOrder(problem, tile).Count())
    {
        const bool streams = slices == Tiling::kStreamK;
        if (streams) tiles_ %= cores;
        count_ = Min(streams ? cores : tiles_ * slices, tiles_ * steps_);
        if (count_ == tiles_) tiles_ = count_ = 0;
        spare_ = streams ? 1 : 0;
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return count_; }
    KUKRI_HOST_DEVICE int64_t Tiles() const { return tiles_; }
    KUKRI_HOST_DEVICE int64_t StepsPerTile() const { return steps_; }
    KUKRI_HOST_DEVICE int64_t Slots() const { return SlotOf(count_, tiles_); }

    KUKRI_HOST_DEVICE int64_t FirstStep(int64_t share) const { return share * tiles_ * steps_ / count_; }
    KUKRI_HOST_DEVICE int64_t ShareOf(int64_t step) const { return ((step + 1) * count_ - 1) / (tiles_ * steps_); }
    /// A tile's slots are neighbours. Only a share of stream-K can reach into a second tile.
    KUKRI_HOST_DEVICE int64_t SlotOf(int64_t share, int64_t tile) const { return share + spare_ * tile; }

private:
    int64_t steps_, tiles_, count_, spare_;
};

/// The shares come first, so that adding them up hides behind the whole tiles.
template <class Split>
class SplitTasks {
    using Order = typename Split::Order;

public:
    template <class Params>
    KUKRI_DEVICE SplitTasks(const Params& params, const Dealing& dealing)
        : problem_(params.shape),
          dealing_(dealing),
          order_(MakeOrder<Order>(params.shape, dealing.tile, params.tiling)),
          shares_(Split::SharesOf(params, dealing.tile, dealing.cores)),
          share_(dealing.core - dealing.cores),
          whole_(shares_.Tiles() + dealing.core)
    {
    }

    KUKRI_DEVICE Task Next()
    {
        if (step_ == end_ && share_ + dealing_.cores < shares_.Count()) {
            share_ += dealing_.cores;
            step_ = shares_.FirstStep(share_);
            end_ = shares_.FirstStep(share_ + 1);
        }
        if (step_ < end_) return NextOfShare();
        if (whole_ >= order_.Count()) return {};
        const Task task{order_[whole_], 0, problem_.k};
        whole_ += dealing_.cores;
        return task;
    }

    KUKRI_DEVICE int64_t SharedTiles() const { return shares_.Tiles(); }

    /// A shared tile, with the first of its slots, and how many it has.
    KUKRI_DEVICE Task SharedTile(int64_t index, int64_t& parts) const
    {
        const int64_t first = shares_.ShareOf(index * shares_.StepsPerTile());
        parts = shares_.ShareOf((index + 1) * shares_.StepsPerTile() - 1) - first + 1;
        Task task{order_[index]};
        task.slot = shares_.SlotOf(first, index);
        return task;
    }

private:
    KUKRI_DEVICE Task NextOfShare()
    {
        const int64_t index = step_ / shares_.StepsPerTile();
        const int64_t skipped = step_ - index * shares_.StepsPerTile();
        const int64_t steps = Min(end_ - step_, shares_.StepsPerTile() - skipped);
        const int64_t k = skipped * dealing_.tile.k;
        Task task{order_[index], k, Min(steps * dealing_.tile.k, problem_.k - k)};
        task.slot = shares_.SlotOf(share_, index);
        step_ += steps;
        return task;
    }

    GemmShape problem_;
    Dealing dealing_;
    Order order_;
    Shares shares_;
    int64_t share_, whole_, step_ = 0, end_ = 0;
};

constexpr int kSlicesAtRunTime = -1;

template <int kSlices, class Order>
struct Split : WholeTiles<Order> {
    using Tasks = SplitTasks<Split>;
    static constexpr bool kSplitsK = true;

    template <class Params>
    KUKRI_HOST_DEVICE static Shares SharesOf(const Params& params, const GemmShape& tile, int64_t cores)
    {
        return {params.shape, tile, kSlices == kSlicesAtRunTime ? params.tiling.slices : kSlices, cores};
    }

    /// Large tiles read least, and the slices fill the cores.
    template <class Params>
    KUKRI_HOST_DEVICE static int64_t CoresPerProduct(const Params& /*params*/, int64_t /*cores*/)
    {
        return 1;
    }

    template <class Params>
    static int64_t BusyCores(const Params& params, const GemmShape& tile, int64_t cores)
    {
        return Min(cores, Max(RowOrder(params.shape, tile).Count(), SharesOf(params, tile, cores).Count()));
    }
};

} // namespace detail

/// For few tiles and a long K: each tile's K is cut into `kSlices`, or into its steps if they are fewer.
template <int kSlices, class Order = Swizzle<>>
struct SplitK : detail::Split<kSlices, Order> {
    static_assert(kSlices >= 1 && kSlices <= Tiling::kMaxSlices, "Kukri: SplitK takes 1 to 1024 slices");
};

/// For a last round that would leave cores idle: all cores share its tiles.
template <class Order = Swizzle<>>
struct StreamK : detail::Split<Tiling::kStreamK, Order> {
};

/// Either, or neither, as the arguments' tiling says.
template <class Order = Swizzle<>>
struct RuntimeSplit : detail::Split<detail::kSlicesAtRunTime, Order> {
};

} // namespace kukri
