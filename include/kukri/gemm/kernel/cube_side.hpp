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
                MultiplyInto(Plan::SlotOf(call_, task), task, next);
            }
            if (tasks.SharedTiles() > 0) PublishCubeStores();
        }
        for (Task next; task; task = next) {
            next = tasks.Next();
            if constexpr (Plan::kHandsOver) {
                const auto slot = ring_->Produce();
                MultiplyInto(slot.Data(), task, next);
            } else {
                feed_.Sum(block_, task, next);
                block_.Store(TileAt(call_.params.MatrixC(), task.offsets.c, task.tile), Plan::Fusion::kRelu);
            }
        }
    }

private:
    KUKRI_DEVICE void MultiplyInto(__gm__ Sum* slot, const Task& task, const Task& next)
    {
        const int64_t n = call_.params.shape.n;
        for (int i = 0; i < Plan::kProducts; ++i, slot += call_.tile.m * call_.tile.n) {
            feed_.Sum(block_, task.Shifted(i * n), i + 1 < Plan::kProducts ? task.Shifted(n) : next);
            block_.Store(Tensor<Sum, RowMajor>{{slot}, {task.tile.rows, task.tile.cols, call_.tile.n}});
        }
    }

    const Call& call_;
    Handover* ring_;
    typename Plan::Block block_;
    typename Plan::Prologue::Feed feed_;
};

} // namespace kukri::detail
