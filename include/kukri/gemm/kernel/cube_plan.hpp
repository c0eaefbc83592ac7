// What the cube cores and the vector cores of a GEMM on an NPU agree on: the tile, and the parts of the workspace.
#pragma once

#include "kukri/arch/npu/ub_hand_off.hpp"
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
    static constexpr int kProducts = Fusion::kProducts;
    static constexpr bool kHandsOver = !Fusion::template kStoreSuffices<Sum>;

private:
    /// Whether the vector cores have room for a tile's sums beside tiles of a useful size.
    static constexpr bool FitsUb()
    {
        if constexpr (kHandsOver && Arch::Npu::kSumsReachUb && kProducts == 1) {
            constexpr int64_t kForMask = 8192, kUsefulElements = 2048;
            return VectorUnit<Arch::Npu, typename Fusion::Neighbour>::BytesFor(Fusion::kNeeds, kUsefulElements) +
                       kForMask + Prologue::Supplier::kBytes + CubeToUbRing<Sum>::kBytes <=
                   Arch::Npu::Capacity(Memory::UB);
        } else {
            return false;
        }
    }

public:
    static constexpr bool kIntoUb = FitsUb();
    using Handover = std::conditional_t<kIntoUb, CubeToUbRing<Sum>, CubeToVectorRing<Sum>>;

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
        return {call.params.shape, call.tile, kProducts, kHandsOver && !kIntoUb ? call.cores : 0, slots,
                Fusion::kMasked};
    }

    KUKRI_DEVICE static __gm__ Sum* SlotOf(const Call& call, const Task& task)
    {
        return (__gm__ Sum*)(call.params.workspace.data + PlacesOf(call).slots) + task.slot * SlotElements(call);
    }
};

} // namespace kukri::detail
