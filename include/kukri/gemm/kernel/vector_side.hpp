// A vector core's part in a GEMM. It supplies what a prologue makes, adds up the parts of shared tiles, and finishes
// half of each tile that its cube hands over.
#pragma once

#include "kukri/gemm/block/block_epilogue.hpp"
#include "kukri/gemm/kernel/cube_plan.hpp"
#include "kukri/gemm/scheduler/live_tiles.hpp"
#include "kukri/tile/ascend_950/sums.hpp"

namespace kukri::detail {

/// Applies the bits of a part's mask, which were fetched while the cube multiplied.
struct KeepMasked {
    Address<uint8_t, Memory::UB> bits;
    int64_t firstRow, firstCol, bytesPerRow;

    KUKRI_DEVICE void operator()(const UbTile& out, const UbTile& value, const Region& strip) const
    {
        const auto start = bits + ((strip.row - firstRow) * bytesPerRow + (strip.col - firstCol) / 8);
        kukri::Select(out, UbTile{As<float>(start), out.rows, out.cols, out.pitch}, value, 0);
    }
};

template <class Plan>
class VectorSide {
    using Core = ThisCore<Arch::Npu>;
    using Call = typename Plan::Call;
    using Handover = typename Plan::Handover;
    using Sum = typename Plan::Sum;
    using Fusion = typename Plan::Fusion;
    using Params = typename Plan::Params;
    using Epilogue = BlockEpilogue<Arch::Npu, Fusion, Params>;
    using Unit = typename Epilogue::Unit;
    using Supplier = typename Plan::Prologue::Supplier;
    using MaskPlan = RingPlan<Pipe::MTE2, Pipe::V, 1, Buffer<uint8_t, RowMajor, Memory::UB>, Fusion::kMasked>;
    using Checked = Require<(Unit::BytesFor(Fusion::kNeeds, 256) + Supplier::kBytes <= Arch::Npu::Capacity(Memory::UB)),
                            ExpressionTooLarge<BytesNeeded<Unit::BytesFor(Fusion::kNeeds, 256) + Supplier::kBytes>,
                                               BytesAvailable<Arch::Npu::Capacity(Memory::UB)>>>;

public:
    KUKRI_DEVICE VectorSide(const Call& call, Handover& ring, typename Unit::Plan plan = {})
        : call_(call),
          ring_(ring),
          supplier_(call, plan),
          masks_(MaskPlan(plan, MaskBytes(call))),
          unit_(Needs(call), Unit::MostElements(Needs(call)), plan),
          epilogue_(call.params, unit_, Unit::MostElements(Needs(call)))
    {
    }

    /// It supplies one task ahead of the one that it finishes, as the cube preloads.
    template <class Tasks>
    KUKRI_DEVICE void Run(Tasks& tasks)
    {
        Task task = Supplied(tasks.Next());
        if constexpr (Plan::Schedule::kSplitsK) {
            while (task.slot >= 0) task = Supplied(tasks.Next());
            if (tasks.SharedTiles() > 0) AddUpShares(tasks);
        }
        for (Task next; task && (Plan::kHandsOver || Supplier::kBytes > 0); task = next) {
            next = Supplied(tasks.Next());
            if constexpr (Plan::kHandsOver) Finish(task);
        }
    }

    /// Zeroes the tiles that a mask leaves empty.
    KUKRI_DEVICE static void Clear(const Params& params, MappedTiles tasks)
    {
        constexpr VectorNeeds kNeeds = Fusion::kNeeds;
        Unit unit(kNeeds, Unit::MostElements(kNeeds));
        const Epilogue epilogue(params, unit, Unit::MostElements(kNeeds));
        for (Task task = tasks.Next(); task; task = tasks.Next()) epilogue.Clear(OwnRows(task));
    }

private:
    /// Share `index` of `count` of a task's rows.
    KUKRI_DEVICE static Task RowsOf(const Task& task, int64_t index, int64_t count)
    {
        const int64_t share = CeilDiv(task.tile.rows, count);
        const int64_t skipped = Min(index * share, task.tile.rows);
        return task.Part({skipped, 0, Min(share, task.tile.rows - skipped), task.tile.cols});
    }

    KUKRI_DEVICE static int64_t Sharers() { return Core::VectorCount() / Core::Count(); }
    KUKRI_DEVICE static Task OwnRows(const Task& task)
    {
        return RowsOf(task, Core::VectorIndex() % Sharers(), Sharers());
    }

    KUKRI_DEVICE static int64_t MaskBytes(const Call& call)
    {
        return Fusion::kMasked ? CeilDiv(call.tile.m, Sharers()) * RoundUp(call.tile.n, 256) / 8 : 0;
    }

    KUKRI_DEVICE static VectorNeeds Needs(const Call& call)
    {
        VectorNeeds needs = Fusion::kNeeds;
        needs.reservedBytes = MaskBytes(call) + Supplier::kBytes + Handover::kBytes;
        return needs;
    }

    KUKRI_DEVICE Task Supplied(const Task& task)
    {
        for (int i = 0; task && i < Plan::kProducts; ++i) supplier_(task.Shifted(i * call_.params.shape.n));
        return task;
    }

    KUKRI_DEVICE SumsAt<Sum> SumsIn(const __gm__ Sum* slot, const Task& task, const Task& part, int64_t parts) const
    {
        const GemmShape& tile = call_.tile;
        const __gm__ Sum* first = slot + (part.tile.row - task.tile.row) * tile.n;
        return {{{first, tile.n, 1}, {first + (Plan::kProducts - 1) * tile.m * tile.n, tile.n, 1}},
                parts,
                Plan::SlotElements(call_)};
    }

    KUKRI_DEVICE SumsInUb<Sum> SumsIn(const Address<Sum, Memory::UB>& slot, const Task& /*task*/, const Task& /*part*/,
                                      int64_t /*parts*/) const
    {
        return {slot, call_.tile.n};
    }

    KUKRI_DEVICE void Finish(const Task& task)
    {
        const Task part = OwnRows(task);
        const Region& at = part.tile;
        const int64_t maskPitch = RoundUp(at.cols, 256) / 8;
        if constexpr (Fusion::kMasked) {
            const auto mask = masks_.Produce();
            FetchRuns(mask->address, call_.params.mask.At(at.row, at.col),
                      {at.rows, CeilDiv(at.cols, 8), maskPitch, call_.params.mask.bytesPerRow});
        }
        const auto slot = ring_.Consume();
        const auto mask = masks_.Consume();
        if (task.blank) return epilogue_.Clear(part);
        epilogue_(part, SumsIn(slot.Data(), task, part, 1), KeepMasked{mask->address, at.row, at.col, maskPitch});
    }

    /// All vector cores take rows of the shared tiles.
    template <class Tasks>
    KUKRI_DEVICE void AddUpShares(const Tasks& tasks)
    {
        PublishCubeStores();
        const int64_t pieces = Max(1, Core::VectorCount() / tasks.SharedTiles());
        for (int64_t i = Core::VectorIndex(); i < tasks.SharedTiles() * pieces; i += Core::VectorCount()) {
            int64_t parts = 0;
            const Task shared = tasks.SharedTile(i / pieces, parts);
            const Task part = RowsOf(shared, i % pieces, pieces);
            epilogue_(part, SumsIn(Plan::SlotOf(call_, shared), shared, part, parts));
        }
    }

    const Call& call_;
    Handover& ring_;
    Supplier supplier_;
    Ring<MaskPlan> masks_;
    Unit unit_;
    const Epilogue epilogue_;
};

} // namespace kukri::detail
