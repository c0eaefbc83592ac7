// A vector core's two stages in attention, for its half of a task's rows. The first turns scores into weights, relative
// to the largest score so far. The second shrinks the outputs by as much as that has grown, and adds the new ones.
#pragma once

#include "kukri/attention/results.hpp"

namespace kukri::detail {

template <class T, class Expression>
class OnlineSoftmax {
    using Core = ThisCore<Arch::Npu>;
    using Unit = VectorUnit<Arch::Npu, Beside<>>;
    using Filter = ScoreFilter<T, Expression>;
    using Arguments = AttentionArguments<T, Expression>;

public:
    KUKRI_HOST_DEVICE static VectorNeeds Needs(const AttentionOperands<T>& args)
    {
        VectorNeeds needs = Filter::Needs(args.mask);
        if (args.tiling.splits > 1 || args.logSumExp.data != nullptr) needs.storeBytes = sizeof(float);
        needs.reservedBytes =
            (kReductionFloats + 2 * kColumns * ColumnFloats(args) + OwnRows(args) * OutputPitch(args)) * sizeof(float);
        return needs;
    }

    KUKRI_DEVICE explicit OnlineSoftmax(const Arguments& args)
        : args_(args), elements_(Unit::MostElements(Needs(args))), unit_(Needs(args), elements_), results_(args)
    {
    }

    /// Steps take turns at two sets of statistics, since the second stage of one follows the first of the next.
    KUKRI_DEVICE void Exponentiate(const Tensor<T, RowMajor>& weights, const Tensor<float, RowMajor>& scores,
                                   const AttentionTask& task, const KeyStep& step, int turn)
    {
        const KeyRange own = RowsOf(task);
        if (own.first == own.end) return;
        const Statistics now = StatisticsOf(turn, own), before = StatisticsOf(1 - turn, own);
        if (step.Count() == 0) {
            kukri::Fill(now.top, kLowestFloat);
            return kukri::Fill(now.sum, 0);
        }
        const bool changes = Filter::Changes(args_.mask), clips = Clips(task, step);
        const int64_t most = Min(StripRows(step.Count()), kReductionFloats / (step.Count() / 7 + 32));
        const Temporaries<Arch::Npu, 1> spare{{unit_.Reserved(0, kReductionFloats), 0, 0, 0}, 0};
        for (int64_t row = own.first; row < own.end;) {
            const int64_t end = Min(row + most, own.end), at = row - own.first;
            const RowRun run = changes ? task.RunAt(row, end, false) : RowRun{row, end - row, 0, 0, false};
            const UbTile strip =
                Filter::Apply(args_, unit_, task, run, step.keys, RowsFrom<const float>(scores, row), args_.scale);
            if (!changes && end < own.end)
                unit_.Prefetch(unit_.Result(Min(most, own.end - end), strip.cols), RowsFrom<const float>(scores, end));
            if (clips) HideOutsideWindow(strip, task, row, step.keys);

            const UbTile top = now.top.Rows(at, run.count);
            ReduceRows<Reduction::Max>(top, strip, spare);
            step.first ? kukri::Max(top, top, kLowestFloat) : kukri::Max(top, top, before.top.Rows(at, run.count));
            kukri::Sub(strip, strip, top.Spread(strip.cols));
            kukri::Exp(strip, strip);
            unit_.Store(RowsFrom<T>(weights, row), strip);
            ReduceRows<Reduction::Sum>(now.sum.Rows(at, run.count), strip, spare);
            row += run.count;
        }
        if (step.first) return;
        kukri::Sub(now.kept, before.top, now.top);
        kukri::Exp(now.kept, now.kept);
        kukri::Mul(before.sum, before.sum, now.kept);
        kukri::Add(now.sum, now.sum, before.sum);
    }

    KUKRI_DEVICE void Accumulate(const Tensor<float, RowMajor>& products, const AttentionTask& task,
                                 const KeyStep& step, int turn)
    {
        const KeyRange own = RowsOf(task);
        const Statistics now = StatisticsOf(turn, own);
        const int64_t cols = products.Cols(), pitch = OutputPitch(args_), most = StripRows(cols);
        const UbTile outputs{
            unit_.Reserved(kReductionFloats + 2 * kColumns * ColumnFloats(args_), OwnRows(args_) * pitch), 0, cols,
            pitch};
        for (int64_t at = 0; at < own.end - own.first; at += most) {
            const int64_t rows = Min(most, own.end - own.first - at);
            const UbTile sums = outputs.Rows(at, rows), room = unit_.Result(rows, cols), kept = now.kept.Rows(at, rows);
            if (step.Count() == 0) {
                kukri::Fill(sums, 0);
            } else if (step.first) {
                unit_.Load(sums, RowsFrom<const float>(products, own.first + at));
            } else {
                kukri::Mul(sums, sums, kept.Spread(cols));
                kukri::Add(sums, sums, unit_.Load(room, RowsFrom<const float>(products, own.first + at)));
            }
            if (!step.last) continue;
            results_.Deliver(
                unit_, task, own.first + at, room,
                Normalize(room, sums, now.top.Rows(at, rows), now.sum.Rows(at, rows), kept, results_.WantsLogSumExp()));
        }
    }

private:
    /// A value for each row: the largest score so far, the sum of the weights, and what a step kept of the earlier
    /// ones.
    struct Statistics {
        UbTile top, sum, kept;
    };
    static constexpr int64_t kColumns = 3;
    /// A reduction needs a seventh of its rows and a few blocks for each. A whole spare tile would shorten the strips.
    static constexpr int64_t kReductionFloats = 1280;

    KUKRI_HOST_DEVICE static int64_t OwnRows(const AttentionOperands<T>& args) { return CeilDiv(args.tiling.rows, 2); }
    KUKRI_HOST_DEVICE static int64_t OutputPitch(const AttentionOperands<T>& args)
    {
        return RoundUp(args.shape.valueDim, 16);
    }
    /// A reduction writes eight rows at a time.
    KUKRI_HOST_DEVICE static int64_t ColumnFloats(const AttentionOperands<T>& args)
    {
        return RoundUp(OwnRows(args) + 7, 8) * UbTile::kSpreadPitch;
    }

    KUKRI_DEVICE static KeyRange RowsOf(const AttentionTask& task)
    {
        const int64_t half = CeilDiv(task.Rows(), 2);
        return Core::VectorIndex() % 2 == 0 ? KeyRange{0, half} : KeyRange{half, task.Rows()};
    }

    template <class To, class From>
    KUKRI_DEVICE static Strided<To> RowsFrom(const Tensor<From, RowMajor>& matrix, int64_t row)
    {
        return {matrix.address.pointer + row * matrix.layout.pitch, matrix.layout.pitch, 1};
    }

    KUKRI_DEVICE int64_t StripRows(int64_t cols) const
    {
        return Min(elements_ / unit_.Result(1, cols).pitch, Unit::kMaxRows);
    }

    KUKRI_DEVICE UbTile Column(int64_t index, int64_t rows) const
    {
        const int64_t floats = ColumnFloats(args_);
        return {unit_.Reserved(kReductionFloats + index * floats, floats), rows, UbTile::kSpreadPitch,
                UbTile::kSpreadPitch};
    }

    KUKRI_DEVICE Statistics StatisticsOf(int turn, const KeyRange& own) const
    {
        const int64_t first = turn * kColumns, rows = own.end - own.first;
        return {Column(first, rows), Column(first + 1, rows), Column(first + 2, rows)};
    }

    KUKRI_DEVICE bool Clips(const AttentionTask& task, const KeyStep& step) const
    {
        return task.SeenBy(task.token, args_.window).end < step.keys.end ||
               task.SeenBy(task.token + task.tokens - 1, args_.window).first > step.keys.first;
    }

    KUKRI_DEVICE void HideOutsideWindow(const UbTile& strip, const AttentionTask& task, int64_t firstRow,
                                        const KeyRange& keys) const
    {
        for (int64_t row = 0; row < strip.rows; ++row) {
            const KeyRange seen =
                task.SeenBy(task.RunAt(firstRow + row, firstRow + row + 1, false).token, args_.window);
            const int64_t first = Min(Max(seen.first - keys.first, 0), strip.cols);
            StartFilling(strip, row, 0, first, kMinusInfinity);
            StartFilling(strip, row, Max(seen.end - keys.first, first), strip.cols, kMinusInfinity);
        }
        AwaitVectorUnit();
    }

    const Arguments& args_;
    int64_t elements_;
    Unit unit_;
    AttentionResults<T> results_;
};

} // namespace kukri::detail
