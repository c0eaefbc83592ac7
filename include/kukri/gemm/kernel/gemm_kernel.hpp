// The kernel layer: a scheduler deals out the tiles of C, and a block computes each.
#pragma once

#include "kukri/arch/runtime.hpp"
#include "kukri/gemm/kernel/check_arguments.hpp"

namespace kukri {

template <class BlockType, class SchedulerType>
struct GemmKernel {
    using Block = BlockType;
    using Scheduler = SchedulerType;
    using ArchTag = typename Block::ArchTag;
    using Params = typename Block::Params;
    static constexpr Cores kCores = Cores::Cube;

    /// On the host. A kernel checks nothing, so call this before launching one of your own.
    static Status CanImplement(const Params& params)
    {
        KUKRI_TRY(detail::CheckArguments(params));
        return detail::CheckForBlock<Block>(params);
    }

    static int CoresFor(const Params& params, int available) { return Block::CoresFor(params, available); }

    /// Each tile stays on one core.
    static size_t WorkspaceBytes(const Params& /*params*/, int /*cores*/) { return 0; }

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
