// A cube core's part in a GEMM. It stores a tile's sums in one of three places: in C, if the store can do all that is
// asked; in a slot, if they cover only a part of K; or else in a ring, and goes on to the next tile.
#pragma once

#include "kukri/gemm/kernel/cube_plan.hpp"

namespace kukri::detail {

template <class Plan>
class CubeSide {
    using Call = typename Plan::Call;
    using Handover = typename Plan::Handover;
    using Sum = typename Plan::Sum;

public:
    KUKRI_DEVICE CubeSide(const Call& call, Handover* ring)
        : call_(call), ring_(ring), block_(call.operands, call.tile), feed_(call)
    {
    }

    template <class Tasks>
    KUKRI_DEVICE void Run(Tasks& tasks)
    {
        Task task = tasks.Next();
        if constexpr (Plan::Schedule::kSplitsK) {
            for (Task next; task.slot >= 0; task = next) {
                next = tasks.Next();
                Multiply(task, 0, next);
                StoreAll(SharedSlot{Plan::SlotOf(call_, task)}, task, next);
            }
            if (tasks.SharedTiles() > 0) PublishCubeStores();
        }
        for (Task next; task; task = next) {
            next = tasks.Next();
            Multiply(task, 0, next);
            if constexpr (Plan::kHandsOver) {
                StoreAll(ring_->Produce(), task, next);
            } else {
                block_.Store(TileAt(call_.params.MatrixC(), task.offsets.c, task.tile), Plan::Fusion::kRelu);
            }
        }
    }

private:
    struct SharedSlot {
        __gm__ Sum* data;

        KUKRI_DEVICE Tensor<Sum, RowMajor> View(const RowMajor& layout, int64_t offset) const
        {
            return {{data + offset}, layout};
        }
    };

    KUKRI_DEVICE void Multiply(const Task& task, int product, const Task& next)
    {
        const int64_t n = call_.params.shape.n;
        feed_.Sum(block_, task.Shifted(product * n), product + 1 < Plan::kProducts ? task.Shifted(n) : next);
    }

    /// The first product is in L0C already, so that its multiplies did not wait for the slot.
    template <class Slot>
    KUKRI_DEVICE void StoreAll(const Slot& slot, const Task& task, const Task& next)
    {
        for (int i = 0; i < Plan::kProducts; ++i) {
            if (i > 0) Multiply(task, i, next);
            block_.Store(slot.View({task.tile.rows, task.tile.cols, call_.tile.n}, i * call_.tile.m * call_.tile.n));
        }
    }

    const Call& call_;
    Handover* ring_;
    typename Plan::Block block_;
    typename Plan::Prologue::Feed feed_;
};

} // namespace kukri::detail
