// A prologue's part in a kernel on an NPU. This is the one that does nothing, and the others replace parts of it.
#pragma once

#include "kukri/gemm/prologue/prologues.hpp"
#include "kukri/tile/npu/copy.hpp"

namespace kukri::detail {

template <class T, class Layout>
KUKRI_HOST_DEVICE Tensor<T, Layout> TileAt(Tensor<T, Layout> matrix, int64_t offset, const Region& tile)
{
    matrix.address = matrix.address + offset;
    return matrix.Tile(tile);
}

/// Where a cube's main loop gets its operands: straight from the arguments.
template <class Params>
class DirectFeed {
public:
    KUKRI_DEVICE explicit DirectFeed(const Params& params) : params_(params) {}

    template <class Dst>
    KUKRI_DEVICE void FetchA(const Dst& dst, const Task& task, const Step& step) const
    {
        Copy(dst, TileAt(params_.MatrixA(), task.offsets.a, {task.tile.row, step.k, task.tile.rows, step.depth}));
    }

    template <class Dst>
    KUKRI_DEVICE void FetchB(const Dst& dst, const Task& task, const Step& step) const
    {
        Copy(dst, TileAt(params_.MatrixB(), task.offsets.b, {step.k, task.tile.col, step.depth, task.tile.cols}));
    }

    /// For operands of an Mx type.
    template <class Dst>
    KUKRI_DEVICE void FetchScales(const Dst& ofA, const Dst& ofB, const Task& task, const Step& step) const
    {
        const int64_t first = step.k / kMxStep<typename Params::A::Element>;
        Copy(ofA, params_.a.Pairs(0, params_.shape.k).Tile({task.tile.row, first, ofA.Rows(), ofA.Cols()}));
        Copy(ofB, params_.b.Pairs(0, params_.shape.k).Tile({task.tile.col, first, ofB.Rows(), ofB.Cols()}));
    }

    /// Where K is split, the part that starts it has the bias.
    KUKRI_DEVICE bool HasBias(const Task& task) const
    {
        return params_.bias.data != nullptr && !task.blank && (task.slot < 0 || task.k == 0);
    }

    template <class Dst>
    KUKRI_DEVICE void FetchBias(const Dst& dst, const Task& task) const
    {
        Copy(dst, TileAt(params_.BiasRow(), task.offsets.bias, {0, task.tile.col, 1, task.tile.cols}));
    }

    /// Where in L1 a step's A is, given the slot that `FetchA` was given.
    template <class Slot>
    KUKRI_DEVICE static Slot PlaceOfA(const Slot& slot, const Task& /*task*/, const Step& /*step*/)
    {
        return slot;
    }

private:
    const Params& params_;
};

/// What all parts of a kernel agree on.
template <class Block, class Params>
struct CubeCall {
    const Params& params;
    typename Block::Params operands;
    GemmShape tile;
    int64_t products, cores;
    __gm__ uint8_t* forPrologue;
};

template <class Prologue, class Block, class Params>
struct CubePrologue {
    using Call = CubeCall<Block, Params>;
    static constexpr bool kNeedsVectorCores = false;

    static Status CanImplement(const Params& /*params*/, const typename Block::Params& /*operands*/) { return {}; }
    static int64_t WorkspaceBytes(const Call& /*call*/) { return 0; }
    KUKRI_HOST_DEVICE static bool InRuns(const typename Block::Params& operands) { return Block::KeepsA(operands); }

    /// Every core calls this first. It may redirect the operands.
    KUKRI_DEVICE static void Prepare(Call& /*call*/) {}

    /// On a cube core.
    struct Feed : DirectFeed<typename Block::Params> {
        KUKRI_DEVICE explicit Feed(const Call& call) : DirectFeed<typename Block::Params>(call.operands) {}
        KUKRI_DEVICE void Sum(Block& block, const Task& task, const Task& next) { block.Sum(task, next, *this); }
    };

    /// On a vector core, which calls it for each task before the cube needs that.
    struct Supplier {
        static constexpr int64_t kBytes = 0; ///< of UB

        template <class Plan>
        KUKRI_DEVICE Supplier(const Call& /*call*/, Plan& /*plan*/)
        {
        }
        KUKRI_DEVICE void operator()(const Task& /*task*/) {}
    };
};

} // namespace kukri::detail
