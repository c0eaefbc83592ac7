// A GEMM on a core that has both units. Its vector unit finishes each tile straight from L0C, as nothing else can store
// one.
#pragma once

#include "kukri/gemm/block/block_epilogue.hpp"
#include "kukri/gemm/kernel/cube_plan.hpp"
#include "kukri/tile/ascend_910/sums.hpp"

namespace kukri::detail {

template <class Block, class Schedule, class Fusion, class Params>
class CoupledLoop {
    using Core = ThisCore<Arch::Npu>;
    using Storage = typename Block::Storage;
    using Plan = CubePlan<Block, Schedule, Fusion, NoPrologue, Params>;
    using Finish = std::conditional_t<kIsFused<Fusion>, Fusion,
                                      FusionOf<Product<0>, typename Fusion::C, false, typename Storage::Neighbour>>;
    using Epilogue = BlockEpilogue<Arch::Npu, Finish, Params>;
    using Unit = typename Epilogue::Unit;
    static constexpr int64_t kElements = Unit::MostElements(Finish::kNeeds);
    static constexpr int64_t kLeast = Max(Unit::LeastRun(Finish::kNeeds), Block::Rules::kUnit);

public:
    static constexpr Cores kCores = Cores::Cube;

    static Status CanImplement(const Params& params)
    {
        const auto operands = ForBlock<typename Block::Params>(params, 1);
        const int64_t width = Block::TilingOf(operands).l1.n;
        if (width > kElements || (params.shape.n > width && width < 2 * kLeast)) {
            return Status::Error("the tile has ", width, " columns; this chip stores whole blocks, so here it needs ",
                                 2 * kLeast, " to ", kElements);
        }
        return Block::CanImplement(operands);
    }

    static int CoresFor(const Params& params, int available)
    {
        const int64_t cores = Sharers(params, available);
        return static_cast<int>(Max(1, Schedule::BusyCores(params, Plan::CallOf(params, cores).tile, cores)));
    }

    static size_t WorkspaceBytes(const Params& /*params*/, int /*cores*/) { return 0; }

    KUKRI_DEVICE static void Run(const Params& params)
    {
        const auto call = Plan::CallOf(params, Sharers(params, Core::Count()));
        if (Core::Index() >= call.cores) return;
        typename Schedule::Tasks tasks(params, {call.tile, Core::Index(), call.cores, 1, Block::KeepsA(call.operands)});
        Block block(call.operands, call.tile);
        DirectFeed<typename Block::Params> feed(call.operands);
        Unit unit(Finish::kNeeds, kElements);
        const Epilogue epilogue(params, unit, kElements);
        for (Task task = Storable(params, tasks.Next()), next; task; task = next) {
            next = Storable(params, tasks.Next());
            block.Sum(task, next, feed);
            const auto sums = block.Hold();
            const auto* bias = feed.HasBias(task) ? params.bias.data + task.offsets.bias + task.tile.col : nullptr;
            using Bias = std::conditional_t<Params::kHasBias, typename Params::BiasElement, NoBias>;
            epilogue(task, SumsInL0C<typename Storage::Sum, Bias>{sums->View(task.tile.rows, task.tile.cols), bias});
        }
    }

private:
    KUKRI_HOST_DEVICE static int64_t Sharers(const Params& params, int64_t cores)
    {
        return params.shape.n < Unit::LeastRun(Finish::kNeeds) ? 1 : cores;
    }

    KUKRI_DEVICE static Task Storable(const Params& params, Task task)
    {
        if (task) task.tile = WithoutSliver(task.tile, params.shape.n, kLeast);
        return task;
    }
};

} // namespace kukri::detail
