// What the cube cores and the vector cores of a GEMM on Atlas A2 agree on: the tile, and the parts of the workspace.
#pragma once

#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/prologue/cube_back_to_back.hpp"
#include "kukri/gemm/prologue/cube_dequantize.hpp"
#include "kukri/gemm/prologue/cube_repack.hpp"

namespace kukri::detail {

template <class BlockType, class ScheduleType, class FusionType, class PrologueType, class ParamsType>
struct CubePlan {
    using Block = BlockType;
    using Schedule = ScheduleType;
    using Fusion = FusionType;
    using Params = ParamsType;
    using Sum = typename Block::Storage::Sum;
    using Prologue = CubePrologue<PrologueType, Block, Params>;
    using Call = CubeCall<Block, Params>;
    using Handover = CubeToVectorRing<Sum>;
    static constexpr int kProducts = Fusion::kProducts;
    static constexpr bool kHandsOver = !Fusion::template kStoreSuffices<Sum>;

    KUKRI_HOST_DEVICE static Call CallOf(const Params& params, int64_t cores)
    {
        const auto operands = ForBlock<typename Block::Params>(params, kProducts);
        return {params,    operands, Block::TileOf(operands, Schedule::CoresPerProduct(params, cores)),
                kProducts, cores,    nullptr};
    }

    KUKRI_HOST_DEVICE static int64_t SlotElements(const Call& call) { return kProducts * call.tile.m * call.tile.n; }

    KUKRI_HOST_DEVICE static WorkspacePlaces PlacesOf(const Call& call)
    {
        int64_t slots = 0;
        if constexpr (Schedule::kSplitsK) slots = Schedule::SharesOf(call.params, call.tile, call.cores).Slots();
        return {call.params.shape, call.tile, kProducts, kHandsOver ? call.cores : 0, slots, Fusion::kMasked};
    }

    KUKRI_DEVICE static __gm__ Sum* SlotOf(const Call& call, const Task& task)
    {
        return (__gm__ Sum*)(call.params.workspace.data + PlacesOf(call).slots) + task.slot * SlotElements(call);
    }
};

} // namespace kukri::detail
