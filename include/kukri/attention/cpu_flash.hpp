// Attention on the CPU. The SIMD core has the loop over a chunk of keys, and calls back for what changes the scores.
#pragma once

#include <vector>

#include "kukri/attention/results.hpp"
#include "kukri/simd/attention.hpp"

namespace kukri::detail {

template <class T, class Expression>
class CpuFlash {
    using Unit = VectorUnit<Arch::Cpu, Beside<>>;
    using Filter = ScoreFilter<T, Expression>;
    using Arguments = AttentionArguments<T, Expression>;
    static constexpr int64_t kStripElements = 2048;

public:
    static void Run(const Arguments& args)
    {
        using Core = ThisCore<Arch::Cpu>;
        CpuFlash flash(args);
        AttentionTasks<Arch::Cpu, T> tasks(args, args.tiling.splits, Core::Index(), Core::Count());
        for (AttentionTask task = tasks.Next(); task; task = tasks.Next()) flash.Attend(task);
    }

private:
    explicit CpuFlash(const Arguments& args)
        : args_(args),
          map_(args),
          block_({DTypeOf<T>(), args.shape.dim, args.shape.valueDim, args.scale}, args.tiling.rows, args.tiling.keys),
          unit_(Filter::Needs(args.mask), Filter::Changes(args.mask) ? Max(kStripElements, args.tiling.keys) : 0)
    {
    }

    void Attend(const AttentionTask& task)
    {
        task_ = &task;
        block_.Start(Queries(task), task.Rows());
        for (int64_t row = 0; row < task.Rows(); ++row) {
            const KeyRange seen = task.SeenBy(task.RunAt(row, row + 1, false).token, args_.window);
            block_.Limit(row, seen.first, seen.end);
        }
        const auto forward = [](const void* self, int64_t row, int64_t key, const simd::Tile& scores) {
            static_cast<CpuFlash*>(const_cast<void*>(self))->Change(row, key, scores);
        };
        const simd::ScoreHook hook{forward, this};
        for (KeySteps steps(task, map_, args_.tiling.keys, task.keys.first); !steps.Done();) {
            const KeyStep step = steps.Next();
            if (step.Count() == 0) break;
            rows_.resize(2 * step.Count());
            Locate(args_.k, step.keys, rows_.data());
            Locate(args_.v, step.keys, rows_.data() + step.Count());
            block_.Attend(step.keys.first, step.Count(), rows_.data(), Filter::Changes(args_.mask) ? &hook : nullptr);
        }
        const auto [values, logSumExp] = block_.Finish();
        AttentionResults<T>(args_).Deliver(unit_, task, 0, CpuTile{values.data, values.rows, values.cols, values.pitch},
                                           CpuTile{logSumExp.data, logSumExp.rows, 1, 1});
    }

    /// As dense rows.
    const void* Queries(const AttentionTask& task)
    {
        const int64_t dim = args_.shape.dim;
        const Projection<T>& projection = args_.projection;
        queries_.resize(task.Rows() * dim * sizeof(T));
        for (int64_t row = 0; row < task.Rows();) {
            const RowRun run = task.RunAt(row, task.Rows(), true);
            const Strided<const T> from = task.RowsIn(args_.q, run);
            void* to = &queries_[row * dim * sizeof(T)];
            if (projection.weights.data == nullptr) {
                simd::CopyRows(to, dim, (const void*)from.data, from.rowStride, run.count, dim, sizeof(T), false);
            } else {
                const auto* weights = (const void*)(projection.weights.data + run.head * dim * projection.weights.ld);
                simd::Gemm({run.count,
                            dim,
                            projection.depth,
                            DTypeOf<T>(),
                            DTypeOf<T>(),
                            {(const void*)from.data, from.rowStride, 1},
                            {weights, 1, projection.weights.ld},
                            nullptr,
                            to,
                            dim},
                           {1});
            }
            row += run.count;
        }
        return queries_.data();
    }

    void Locate(const Heads<const T>& array, const KeyRange& keys, const void** rows) const
    {
        for (int64_t key = keys.first; key < keys.end;) {
            const auto run = KeysAt<Arch::Cpu>(args_, array, *task_, key, keys.end, 0);
            const auto* row = (const T*)run.address.pointer;
            const int64_t count = run.Rows(), pitch = run.layout.pitch;
            for (int64_t i = 0; i < count; ++i) rows[i] = row + i * pitch;
            rows += count;
            key += count;
        }
    }

    void Change(int64_t firstRow, int64_t key, const simd::Tile& scores)
    {
        const int64_t most = Max(kStripElements / scores.cols, 1), end = firstRow + scores.rows;
        for (int64_t row = firstRow; row < end;) {
            const RowRun run = task_->RunAt(row, Min(row + most, end), false);
            const CpuTile strip{scores.data + (row - firstRow) * scores.pitch, run.count, scores.cols, scores.pitch};
            const CpuTile changed = Filter::Apply(args_, unit_, *task_, run, {key, key + scores.cols},
                                                  {(const __gm__ float*)strip.address, strip.pitch, 1}, 1);
            if (!changed.IsAt(strip)) Unary<UnaryOp::Copy>(strip, changed);
            row += run.count;
        }
    }

    const Arguments& args_;
    const MaskMap map_;
    simd::AttentionBlock block_;
    Unit unit_;
    const AttentionTask* task_ = nullptr;
    std::vector<std::byte> queries_;
    std::vector<const void*> rows_;
};

} // namespace kukri::detail
