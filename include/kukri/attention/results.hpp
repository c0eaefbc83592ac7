// Where a task's rows go: to the output, or if tasks share their keys, to the workspace, where a last kernel joins
// them.
#pragma once

#include "kukri/attention/workspace.hpp"

namespace kukri::detail {

/// out = values / sum, or 0 if the row saw no key. Returns top + log(sum) in `room`, as one column, if that is wanted.
/// `top`, `sum` and `room` hold a value for each row.
template <class Tile>
KUKRI_DEVICE Tile Normalize(const Tile& out, const Tile& values, const Tile& top, const Tile& sum, const Tile& room,
                            bool wantsLogSumExp)
{
    kukri::Max(room, sum, 0.5F); // the largest weight is 1
    kukri::Div(out, values, room.Spread(out.cols));
    if (wantsLogSumExp) {
        kukri::Log(room, sum);
        kukri::Add(room, room, top);
    }
    return {room.address, room.rows, 1, room.pitch};
}

template <class T>
class AttentionResults {
public:
    KUKRI_DEVICE explicit AttentionResults(const AttentionOperands<T>& args)
        : args_(args), places_(AttentionWork::Of(args), args.tiling)
    {
    }

    KUKRI_DEVICE bool WantsLogSumExp() const { return args_.tiling.splits > 1 || args_.logSumExp.data != nullptr; }

    /// For the task's rows from `row` on. `logSumExp` has one column.
    template <class Unit, class Tile>
    KUKRI_DEVICE void Deliver(Unit& unit, const AttentionTask& task, int64_t row, const Tile& values,
                              const Tile& logSumExp) const
    {
        if (args_.tiling.splits == 1) return Output(unit, task, row, values, logSumExp);
        unit.Store(Part<float>(task, row, task.split, false), values);
        unit.Store(Part<float>(task, row, task.split, true), logSumExp);
    }

    template <class Unit, class Tile>
    KUKRI_DEVICE void Output(Unit& unit, const AttentionTask& task, int64_t row, const Tile& values,
                             const Tile& logSumExp) const
    {
        for (int64_t done = 0; done < values.rows;) {
            const RowRun run = task.RunAt(row + done, row + values.rows, true);
            unit.Store(task.RowsIn(args_.out, run), values.Rows(done, run.count));
            if (args_.logSumExp.data != nullptr)
                unit.Store(task.RowsIn(args_.logSumExp, run), logSumExp.Rows(done, run.count));
            done += run.count;
        }
    }

    template <class Float>
    KUKRI_DEVICE Strided<Float> Part(const AttentionTask& task, int64_t row, int64_t split, bool ofLogSumExp) const
    {
        const int64_t splits = args_.tiling.splits, cols = ofLogSumExp ? 1 : args_.shape.valueDim;
        auto* first = (__gm__ Float*)(args_.workspace.data + (ofLogSumExp ? places_.logSumExps : places_.values));
        return {first + ((task.FirstRowOfCall(args_.shape) + row) * splits + split) * cols, splits * cols, 1};
    }

private:
    const AttentionOperands<T>& args_;
    AttentionPlaces places_;
};

/// A row's parts count as much as the sums of their weights.
template <class ArchTag, class T>
struct JoinSplitsKernel {
    using Params = AttentionOperands<T>;
    static constexpr int64_t kRows = 8;

    KUKRI_DEVICE void operator()(const Params& args) const
    {
        VectorNeeds needs{2, 4, 4};
        needs.reservedBytes = 3 * kRows * Tile::kSpreadPitch * sizeof(float);
        Unit unit(needs, kRows * RoundUp(Max(args.shape.valueDim, args.tiling.splits), 16));
        AttentionTasks<ArchTag, T> tasks(args, 1, 0, 1);
        int64_t turn = 0;
        for (AttentionTask task = tasks.Next(); task; task = tasks.Next()) {
            for (int64_t row = 0; row < task.Rows(); row += kRows) {
                if (turn++ % Core::VectorCount() == Core::VectorIndex())
                    Join(args, unit, task, row, Min(kRows, task.Rows() - row));
            }
        }
    }

private:
    using Core = ThisCore<ArchTag>;
    using Unit = VectorUnit<ArchTag, Beside<>>;
    using Tile = typename Unit::Tile;

    KUKRI_DEVICE static Tile Column(const Unit& unit, int64_t index, int64_t rows)
    {
        constexpr int64_t kPitch = Tile::kSpreadPitch;
        return {unit.Reserved(index * kRows * kPitch, kRows * kPitch), rows, kPitch, kPitch};
    }

    KUKRI_DEVICE static void Join(const Params& args, Unit& unit, const AttentionTask& task, int64_t row, int64_t rows)
    {
        const AttentionResults<T> results(args);
        const int64_t splits = args.tiling.splits, cols = args.shape.valueDim;
        const Tile top = Column(unit, 0, rows), total = Column(unit, 1, rows), weight = Column(unit, 2, rows);
        const Tile weights = unit.Result(rows, splits), values = unit.Result(rows, cols);
        const auto spare = unit.template Spare<2>(rows, cols);

        const Tile logs = unit.Load(weights, results.template Part<const float>(task, row, 0, true));
        ReduceRows<Reduction::Max>(top, logs, spare);
        kukri::Max(top, top, kLowestFloat);
        kukri::Sub(weights, logs, top.Spread(splits));
        kukri::Exp(weights, weights);
        ReduceRows<Reduction::Sum>(total, weights, spare);

        kukri::Fill(values, 0);
        for (int64_t split = 0; split < splits; ++split) {
            Strided<const float> own = results.template Part<const float>(task, row, split, true);
            own.colStride = 0;
            kukri::Sub(weight, unit.Load(Tile{Get<0>(spare).address, rows, weight.cols, weight.pitch}, own), top);
            kukri::Exp(weight, weight);
            kukri::Mul(Get<1>(spare),
                       unit.Load(Get<1>(spare), results.template Part<const float>(task, row, split, false)),
                       weight.Spread(cols));
            kukri::Add(values, values, Get<1>(spare));
        }
        results.Output(unit, task, row, values,
                       Normalize(values, values, top, total, weight, results.WantsLogSumExp()));
    }
};

} // namespace kukri::detail
