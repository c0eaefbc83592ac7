// The kernel layer: a scheduler deals out the tiles of C, and a block computes each.
#pragma once

#include "kukri/arch/runtime.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/kernel/check_arguments.hpp"

namespace kukri {

template <class BlockType, class SchedulerType>
struct GemmKernel {
    using Block = BlockType;
    using Scheduler = SchedulerType;
    using ArchTag = typename Block::ArchTag;
    using Params = typename Block::Params;

    /// On the host. A kernel checks nothing, so call this before launching one of your own.
    static Status CanImplement(const Params& params)
    {
        KUKRI_TRY(detail::CheckArguments(params));
        if constexpr (Block::kRuntimeTiles) {
            KUKRI_TRY(detail::CheckTiling<typename Block::Rules>(Block::TilingOf(params)));
        } else if (!detail::IsUnset(params.tiling)) {
            return Status::Error(
                "the arguments have tiles, but the description fixes them; add the option RuntimeTiles");
        }
        return Block::CanImplement(params);
    }

    /// Every core of the launch calls this. When it returns, that core's tiles are in memory.
    KUKRI_DEVICE void operator()(const Params& params) const
    {
        using Core = ThisCore<ArchTag>;
        if (!Core::HasMatrixUnit()) return;
        Block block(params);
        const Scheduler tiles(params.shape, block.Tile());
        const int64_t cores = Core::Count();
        for (int64_t task = Core::Index(); task < tiles.Count(); task += cores) block(tiles[task]);
    }
};

} // namespace kukri
