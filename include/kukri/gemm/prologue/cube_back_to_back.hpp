// Prologue<BackToBack> on an NPU. Before its first tile of some rows, a core runs the first product for them through
// the same main loop, and stores it from L0C into L1.
#pragma once

#include "kukri/arch/npu/ring.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/prologue/cube_prologue.hpp"

namespace kukri::detail {

template <class Block, class Params>
struct CubePrologue<BackToBack, Block, Params> : CubePrologue<NoPrologue, Block, Params> {
    using Call = CubeCall<Block, Params>;
    using Operands = typename Block::Params;

    static Status CanImplement(const Params& /*params*/, const Operands& operands)
    {
        if (Block::KeepsA(operands)) return Status::Error("back to back, A is resident already; turn ResidentA off");
        return Block::CheckRoomInL1(operands, "the first product's result", ElementsKept(operands));
    }

    KUKRI_HOST_DEVICE static bool InRuns(const Operands& /*operands*/) { return true; }

    class Feed {
        using T = typename Block::Storage::T;
        using Kept = RingPlan<Pipe::FIX, Pipe::MTE1, 1, Buffer<T, zN<T>, Memory::L1>>;
        /// Marks the first product's tasks, which have no use for a slot.
        static constexpr int64_t kFirst = -2;

    public:
        KUKRI_DEVICE explicit Feed(const Call& call)
            : call_(call), first_(BackToBack::First<Operands>(call.params)), kept_(PlanFor(call.operands))
        {
        }

        KUKRI_DEVICE void Sum(Block& block, const Task& task, const Task& next)
        {
            {
                const auto kept = kept_.Produce();
                result_ = kept->View(task.tile.rows, first_.shape.n);
                for (Task part = PartBefore(task, 0); part;) {
                    const Task after = PartBefore(task, part.tile.col + part.tile.cols);
                    block.Sum(part, after ? after : task, *this);
                    block.Store(result_.Tile({0, part.tile.col, part.tile.rows, part.tile.cols}), call_.params.a.relu);
                    part = after;
                }
            }
            keptRow_ = task.tile.row;
            const auto kept = kept_.Consume();
            block.Sum(task, PartBefore(next, 0) ? PartBefore(next, 0) : next, *this);
        }

        template <class Dst>
        KUKRI_DEVICE void FetchA(const Dst& dst, const Task& task, const Step& step) const
        {
            if (task.slot == kFirst) For(task).FetchA(dst, task, step);
        }
        template <class Dst>
        KUKRI_DEVICE void FetchB(const Dst& dst, const Task& task, const Step& step) const
        {
            For(task).FetchB(dst, task, step);
        }
        KUKRI_DEVICE bool HasBias(const Task& task) const { return For(task).HasBias(task); }
        template <class Dst>
        KUKRI_DEVICE void FetchBias(const Dst& dst, const Task& task) const
        {
            For(task).FetchBias(dst, task);
        }
        template <class Slot>
        KUKRI_DEVICE Slot PlaceOfA(const Slot& slot, const Task& task, const Step& step) const
        {
            return task.slot == kFirst ? slot : result_.Tile({0, step.k, task.tile.rows, step.depth});
        }

    private:
        KUKRI_DEVICE static Kept PlanFor(const Operands& operands)
        {
            typename Block::Storage storage(Block::TilingOf(operands));
            return Kept(storage.plan, ElementsKept(operands));
        }

        KUKRI_DEVICE DirectFeed<Operands> For(const Task& task) const
        {
            return DirectFeed<Operands>(task.slot == kFirst ? first_ : call_.operands);
        }

        /// The first product's tile at `col`, unless the task's rows are on the chip already.
        KUKRI_DEVICE Task PartBefore(const Task& task, int64_t col) const
        {
            if (task.tile.row == keptRow_ || col >= first_.shape.n) return {};
            Task part{{task.tile.row, col, task.tile.rows, Min(Block::TilingOf(first_).l1.n, first_.shape.n - col)},
                      0,
                      first_.shape.k};
            part.slot = kFirst;
            return part;
        }

        const Call& call_;
        const Operands first_;
        Ring<Kept> kept_;
        Tensor<T, zN<T>, Memory::L1> result_{};
        int64_t keptRow_ = -1;
    };

private:
    KUKRI_HOST_DEVICE static int64_t ElementsKept(const Operands& operands)
    {
        return Block::TilingOf(operands).l1.m * RoundUp(Min(operands.shape.k, kHugeSide), 16);
    }
};

} // namespace kukri::detail
