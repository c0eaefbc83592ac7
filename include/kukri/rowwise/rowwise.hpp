// Runs an operation along the last dimension of its arguments, which are outputs and expressions:
//
//     kukri::Rowwise<Arch>{}(row::Softmax{}, Output(y, {m, n}), Input(x, {m, n}) * scale);
//
// The operation is a struct of plain data with `void operator()(Rows& rows, arguments...) const`.
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/epilogue/array_list.hpp"
#include "kukri/epilogue/tile_grid.hpp"
#include "kukri/rowwise/cpu_rows.hpp"

namespace kukri {

template <class ArchTag, class Neighbour, class Op, class... Arguments>
struct RowwiseKernel {
    using Unit = VectorUnit<ArchTag, Neighbour>;
    static constexpr VectorNeeds kNeeds =
        ((VectorNeeds{} | ... | Arguments::kNeeds) + detail::RoomOf<Op>::kValue.temporaries) | VectorNeeds{1};
    static_assert(kNeeds.products == 0, "Kukri: `acc`, `gate` and `up` belong in the epilogue of a Gemm");

    struct Params {
        Op op;
        detail::Pack<Arguments...> arguments;
        Extents shape; ///< with at least one column
        int64_t outputBytes = 0;
    };

    KUKRI_HOST_DEVICE static auto Pack(const Arguments&... arguments) { return detail::MakePack(arguments...); }

    /// Every core of the launch calls this. A row stays on one core.
    KUKRI_DEVICE void operator()(const Params& params) const
    {
        KUKRI_PROBE(*this);
        using Core = ThisCore<ArchTag>;
        if (!Core::HasVectorUnit()) return;
        if constexpr (std::is_same_v<ArchTag, Arch::Cpu>) {
            if (RunFused(params)) return;
        }
        constexpr VectorNeeds kWork = kNeeds;
        constexpr RowRoom kRoom = detail::RoomOf<Op>::kValue;
        const int64_t length = params.shape.at[Extents::kCols];
        const detail::RowPlan<Unit> plan(kWork, kRoom, length);
        detail::TileGrid grid =
            detail::TileGrid::Cut<Unit>(params.shape, kWork, plan.elements, length, Core::VectorCount());
        grid.tileRows = plan.whole ? Min(grid.tileRows, plan.mostRows) : 1;
        grid.tileCols = length;

        Unit unit(plan.needs, plan.elements);
        unit.ExpectToStore(params.outputBytes);
        Rows<ArchTag, Unit, Op, kWork.temporaries> rows(unit, plan, length);
        for (detail::TileWalk walk(grid, Core::VectorIndex(), Core::VectorCount()); !walk.Done();) {
            const detail::Position at = walk.Here();
            walk.Advance();
            rows.MoveTo(at, walk.Done() ? nullptr : &walk.Here());
            detail::Unpack(params.op, params.arguments, rows);
        }
    }

private:
    static bool RunFused(const Params& params)
    {
        using Core = ThisCore<ArchTag>;
        const int64_t length = params.shape.at[Extents::kCols];
        const bool streaming = simd::IsWorthStreaming(params.outputBytes);
        bool fused = false;
        const auto run = [&](const detail::Position& at) {
            detail::Unpack(
                [&](const auto&... arguments) {
                    fused = detail::FusedRows(at, streaming).Run(params.op, arguments...);
                },
                params.arguments);
        };
        // On no rows first, so that all cores agree on the path.
        run({{0, 0, 0, length}});
        const detail::TileGrid grid{params.shape, CeilDiv(params.shape.at[Extents::kRows], Core::VectorCount()),
                                    length};
        for (detail::TileWalk walk(grid, Core::VectorIndex(), Core::VectorCount()); fused && !walk.Done();
             walk.Advance())
            run(walk.Here());
        if (streaming) simd::FinishStreaming();
        return fused;
    }
};

/// The device layer. On an NPU a call only queues the work.
template <class ArchTag>
struct Rowwise {
    static_assert(!ArchTag::kCoupled, "Kukri: the Ascend 910 has no row-wise operations: it reduces only half");
    Stream stream = nullptr;
    int cores = 0; ///< the most that a call may use; 0 for all

    /// The inputs broadcast to one shape. Each output has that shape, or only one column.
    template <class Op, class... Arguments>
    Status operator()(const Op& op, const Arguments&... arguments) const
    {
        using Kernel = RowwiseKernel<ArchTag, Beside<>, Op, Arguments...>;
        using Checked [[maybe_unused]] = typename detail::CheckUb<Kernel, Beside<>>::Checked;
        using Plain [[maybe_unused]] = detail::Require<std::is_trivially_copyable_v<Op>, CustomOperationNotPlain<Op>>;
        typename Kernel::Params params{op, Kernel::Pack(arguments...), {}};
        detail::ArrayList arrays;
        params.arguments.Visit(arrays);
        params.shape = arrays.CommonShape();
        KUKRI_TRY(detail::CheckCores(cores));
        KUKRI_TRY(arrays.Check(params.shape, true));
        params.outputBytes = arrays.OutputBytes();
        if (params.outputBytes == 0) return {};
        const int64_t elements = params.shape.Product();
        if (elements == 0)
            return Status::Error("the shape is ", params.shape.Text(), "; a row needs at least one element");
        params.shape = arrays.Simplify(params.shape, true);
        const int64_t withWork =
            Min(elements / params.shape.at[Extents::kCols], CeilDiv(elements, Kernel::Unit::kElementsPerCore));
        return detail::LaunchOnVectorCores<ArchTag, Kernel>(withWork, cores, stream, params);
    }
};

} // namespace kukri
