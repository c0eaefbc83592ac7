// A GEMM on an NPU: each core walks the same tasks, and takes its own side's part in them.
#pragma once

#include "kukri/gemm/kernel/cube_side.hpp"
#include "kukri/gemm/kernel/vector_side.hpp"

namespace kukri::detail {

template <class Block, class Schedule, class Fusion, class PrologueType, class Params>
class CubeLoop {
    using Core = ThisCore<Arch::Npu>;
    using Plan = CubePlan<Block, Schedule, Fusion, PrologueType, Params>;
    using Operands = typename Block::Params;
    using Prologue = typename Plan::Prologue;
    using Call = typename Plan::Call;
    static constexpr int kProducts = Fusion::kProducts;

public:
    static constexpr Cores kCores =
        Plan::kHandsOver || Schedule::kSplitsK || Prologue::kNeedsVectorCores ? Cores::Mixed : Cores::Cube;

    static Status CanImplement(const Params& params)
    {
        Operands operands = ForBlock<Operands>(params, kProducts);
        operands.c.ld = params.MatrixC().layout.pitch;
        KUKRI_TRY(Block::CanImplement(operands));
        return Prologue::CanImplement(params, operands);
    }

    static int CoresFor(const Params& params, int available)
    {
        return static_cast<int>(Max(1, Schedule::BusyCores(params, Plan::CallOf(params, available).tile, available)));
    }

    static size_t WorkspaceBytes(const Params& params, int cores)
    {
        const Call call = Plan::CallOf(params, cores);
        return Plan::PlacesOf(call).prologue + Prologue::WorkspaceBytes(call);
    }

    KUKRI_DEVICE static void Run(const Params& params)
    {
        if (kCores == Cores::Cube && !Core::HasMatrixUnit()) return;
        Call call = Plan::CallOf(params, Core::Count());
        if constexpr (kCores == Cores::Mixed) call.forPrologue = params.workspace.data + Plan::PlacesOf(call).prologue;
        Prologue::Prepare(call);
        if constexpr (Fusion::kMasked) {
            const TileMap map(params.shape, call.tile, params.workspace.data + Plan::PlacesOf(call).map);
            map.Draw<typename Fusion::Neighbour>(params.mask);
            if (Core::HasVectorUnit()) VectorSide<Plan>::Clear(params, MappedTiles(map, false, 0));
            Share(call, MappedTiles(map, true, params.shape.k));
        } else {
            Share(call, typename Schedule::Tasks(params, {call.tile, Core::Index(), call.cores, kProducts,
                                                          Prologue::InRuns(call.operands)}));
        }
    }

private:
    template <class Tasks>
    KUKRI_DEVICE static void Share(const Call& call, Tasks tasks)
    {
        if constexpr (kCores == Cores::Cube) {
            CubeSide<Plan>(call, nullptr).Run(tasks);
        } else {
            typename Plan::Handover ring((__gm__ typename Plan::Sum*)call.params.workspace.data,
                                         Plan::SlotElements(call));
            Core::HasMatrixUnit() ? CubeSide<Plan>(call, &ring).Run(tasks) : VectorSide<Plan>(call, ring).Run(tasks);
        }
    }
};

} // namespace kukri::detail
