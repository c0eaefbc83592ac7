// A cube core's two products in attention. They share one set of rings, so the tail of each hides the start of the
// other.
// Each loop asks for its next block before it uses this one, whose instructions would fill the queues.
//
//     GM --MTE2--> L1 --MTE1--> L0A, L0B --M--> L0C --FIX--> GM
#pragma once

#include "kukri/attention/mask_map.hpp"
#include "kukri/tile/npu/copy.hpp"
#include "kukri/tile/npu/mmad.hpp"

namespace kukri::detail {

/// A task's rows as the cube multiplies them: in tiles, or if it has several KV heads, in a part for each.
struct RowParts {
    static constexpr int64_t kTile = 128;

    KUKRI_DEVICE explicit RowParts(const AttentionTask& task)
        : rows(task.Rows()),
          kvHeads(task.kvHeads),
          each(kvHeads == 1 ? Min(rows, kTile) : rows / kvHeads),
          count(kvHeads == 1 ? CeilDiv(rows, kTile) : kvHeads),
          pitch(RoundUp(each, 16))
    {
    }

    KUKRI_DEVICE Region InMemory(int64_t part, int64_t col, int64_t cols) const
    {
        return {part * each, col, Min(each, rows - part * each), cols};
    }
    KUKRI_DEVICE Region OnChip(int64_t part, int64_t cols) const
    {
        return {part * pitch, 0, Min(each, rows - part * each), cols};
    }
    KUKRI_DEVICE int64_t RowsOnChip() const { return (count - 1) * pitch + OnChip(count - 1, 0).rows; }

    /// The KV heads lie side by side in L1, and each has `cols` columns.
    KUKRI_DEVICE int64_t Width(int64_t cols) const { return (kvHeads - 1) * RoundUp(cols, 16) + cols; }
    KUKRI_DEVICE Region OfKeys(int64_t part, int64_t keys, int64_t cols) const
    {
        return {0, kvHeads == 1 ? 0 : part * RoundUp(cols, 16), keys, cols};
    }

    int64_t rows, kvHeads, each, count, pitch;
};

template <class T, bool kProjects>
class CubeProducts {
    using Chip = Arch::Npu;
    using InL1 = Tensor<T, zN<T>, Memory::L1>;
    using Block = Buffer<T, zN<T>, Memory::L1>;
    using Total = Buffer<float, Sums<false>, Memory::L0C>;
    using SumTile = Tensor<float, Sums<false>, Memory::L0C>;

    /// One multiply is kSide x kSide x kSlice, and a task has up to two such tiles of rows.
    static constexpr int64_t kSide = RowParts::kTile, kSlice = 256 / sizeof(T);

    struct Operands {
        Buffer<T, Chip::OrderOfL0A<T>, Memory::L0A> a;
        Buffer<T, nZ<T>, Memory::L0B> b;

        template <class Plan>
        KUKRI_HOST_DEVICE constexpr void Claim(Plan& plan)
        {
            a.Claim(plan, kSide * kSlice);
            b.Claim(plan, kSide * kSlice);
        }
    };

    using Queries = RingPlan<kProjects ? Pipe::FIX : Pipe::MTE2, Pipe::MTE1, 1, Block>;
    using Blocks = RingPlan<Pipe::MTE2, Pipe::MTE1, 2, Block>;
    using Slices = RingPlan<Pipe::MTE1, Pipe::M, 2, Operands>;
    using Totals = RingPlan<Pipe::M, Pipe::FIX, 2, Total>;

    /// Operands come into L1 in rows of 512 bytes, a request each. A block holds so much of three tiles, or some keys.
    static constexpr int64_t kDepth = 2 * kSlice, kBlockElements = 3 * kSide * kDepth;

public:
    KUKRI_DEVICE explicit CubeProducts(const AttentionOperands<T>& args, MemoryPlan<Chip> plan = {})
        : args_(args),
          keysInBlock_(
              Min(kDepth, kBlockElements / RoundUp(args.shape.dim, 16) / 16 * 16)), // several KV heads always fit
          queries_(Queries(plan, kBlockElements / 2)),
          blocks_(Blocks(plan, kBlockElements)),
          slices_(Slices(plan)),
          totals_(Totals(plan, kSide * kSide))
    {
    }

    /// The task's queries stay in L1 while the result lives.
    KUKRI_DEVICE auto Hold(const AttentionTask& task)
    {
        {
            const auto stage = queries_.Produce();
            const InL1 rows = stage->View(RowParts(task).RowsOnChip(), args_.shape.dim);
            if constexpr (kProjects) {
                Project(rows, task);
            } else {
                FetchQueries(rows, task);
            }
        }
        return queries_.Consume();
    }

    /// scores = queries * keys^T
    template <class Held>
    KUKRI_DEVICE void Score(const Tensor<float, RowMajor>& scores, const Held& held, const AttentionTask& task,
                            int64_t firstKey)
    {
        const RowParts parts(task);
        const int64_t dim = args_.shape.dim;
        const InL1 queries = held->View(parts.RowsOnChip(), dim);
        for (int64_t key = -keysInBlock_; key < scores.Cols(); key += keysInBlock_) {
            if (const int64_t next = key + keysInBlock_; next < scores.Cols()) {
                const auto block = blocks_.Produce();
                const Region at{firstKey + next, 0, Min(keysInBlock_, scores.Cols() - next), dim};
                FetchKeys(block->View(at.rows, parts.Width(dim)), args_.k, task, at);
            }
            if (key < 0) continue;
            const int64_t keys = Min(keysInBlock_, scores.Cols() - key);
            const auto block = blocks_.Consume();
            for (int64_t part = 0; part < parts.count; ++part) {
                ScorePart(scores.Tile(parts.InMemory(part, key, keys)), queries.Tile(parts.OnChip(part, dim)),
                          block->View(keys, parts.Width(dim)).Tile(parts.OfKeys(part, keys, dim)));
            }
        }
    }

    /// outputs = weights * values
    KUKRI_DEVICE void Weigh(const Tensor<float, RowMajor>& outputs, const Tensor<T, RowMajor>& weights,
                            const AttentionTask& task, int64_t firstKey)
    {
        Product(RowParts(task), outputs, weights, Values{*this, task, firstKey});
    }

private:
    struct Values {
        const CubeProducts& self;
        const AttentionTask& task;
        int64_t firstKey;

        KUKRI_DEVICE static InL1 View(const Block& block, int64_t rows, int64_t cols) { return block.View(rows, cols); }
        KUKRI_DEVICE void Fetch(const InL1& dst, const Region& at) const
        {
            self.FetchKeys(dst, self.args_.v, task, {firstKey + at.row, at.col, at.rows, at.cols});
        }
    };

    struct ProjectionWeights {
        Tensor<const T, ColumnMajor> matrix;

        KUKRI_DEVICE static auto View(const Block& block, int64_t rows, int64_t cols)
        {
            return Transposed(block.View(cols, rows));
        }
        template <class Dst>
        KUKRI_DEVICE void Fetch(const Dst& dst, const Region& at) const
        {
            Copy(dst, matrix.Tile(at));
        }
    };

    KUKRI_DEVICE void FetchQueries(const InL1& dst, const AttentionTask& task) const
    {
        const RowParts parts(task);
        for (int64_t row = 0; row < parts.rows;) {
            const int64_t part = row / parts.each;
            const RowRun run = task.RunAt(row, Min((part + 1) * parts.each, parts.rows), args_.q.head >= dst.Cols());
            const Strided<const T> from = task.RowsIn(args_.q, run);
            Copy(dst.Tile({row + part * (parts.pitch - parts.each), 0, run.count, dst.Cols()}),
                 Tensor<const T, RowMajor>{{from.data}, {run.count, dst.Cols(), from.rowStride}});
            row += run.count;
        }
    }

    KUKRI_DEVICE void ScorePart(const Tensor<float, RowMajor>& scores, const InL1& queries, const InL1& keys)
    {
        for (int64_t key = 0; key < keys.Rows(); key += kSide) {
            const int64_t count = Min(kSide, keys.Rows() - key);
            {
                const auto total = totals_.Produce();
                Multiply(total->View(scores.Rows(), count), queries,
                         Transposed(keys.Tile({key, 0, count, keys.Cols()})), {true, true});
            }
            const auto total = totals_.Consume();
            Copy(scores.Tile({0, key, scores.Rows(), count}), total->View(scores.Rows(), count));
        }
    }

    KUKRI_DEVICE void Project(const InL1& dst, const AttentionTask& task)
    {
        const auto& [weights, depth] = args_.projection;
        const Strided<const T> x = task.RowsIn(args_.q, task.RunAt(0, dst.Rows(), false));
        Product(
            RowParts(task), dst, Tensor<const T, RowMajor>{{x.data}, {dst.Rows(), depth, x.rowStride}},
            ProjectionWeights{{{weights.data + task.head * dst.Cols() * weights.ld}, {depth, dst.Cols(), weights.ld}}});
    }

    /// `at` is a region of each KV head. Those that lie side by side come in one copy.
    KUKRI_DEVICE void FetchKeys(const InL1& dst, const Heads<const T>& array, const AttentionTask& task,
                                const Region& at) const
    {
        const int64_t pitch = RoundUp(at.cols, 16),
                      cols = array.head == at.cols && pitch == at.cols ? dst.Cols() : at.cols;
        for (int64_t row = 0; row < at.rows;) {
            auto run = KeysAt<Chip>(args_, array, task, at.row + row, at.row + at.rows, cols);
            for (int64_t col = 0; col + cols <= dst.Cols(); col += pitch, run.address = run.address + array.head)
                Copy(dst.Tile({row, col, run.Rows(), cols}), run.Tile({0, at.col, run.Rows(), cols}));
            row += run.Rows();
        }
    }

    /// dst = a * b. All parts are summed at once, so that b is fetched once.
    template <class Dst, class A, class B>
    KUKRI_DEVICE void Product(const RowParts& parts, const Dst& dst, const A& a, const B& b)
    {
        const int64_t tiles = CeilDiv(parts.RowsOnChip(), kSide), partsInTile = parts.count / tiles;
        for (int64_t col = 0; col < dst.Cols(); col += kSide) {
            const int64_t cols = Min(kSide, dst.Cols() - col);
            {
                const auto upper = totals_.Produce();
                if (tiles == 1) {
                    Sum(parts, {upper->address}, {}, a, b, col, cols);
                } else {
                    const auto lower = totals_.Produce();
                    Sum(parts, {upper->address}, {lower->address}, a, b, col, cols);
                }
            }
            for (int64_t first = 0; first < parts.count; first += partsInTile) {
                const auto total = totals_.Consume();
                for (int64_t part = first; part < first + partsInTile; ++part)
                    Copy(dst.Tile(parts.InMemory(part, col, cols)), SumsOf({total->address}, parts.OnChip(part, cols)));
            }
        }
    }

    KUKRI_DEVICE static SumTile SumsOf(const Total& tile, const Region& part)
    {
        return Total{tile.address + part.row % kSide * kSide}.View(part.rows, part.cols);
    }

    template <class A, class B>
    KUKRI_DEVICE void Sum(const RowParts& parts, const Total& upper, const Total& lower, const A& a, const B& b,
                          int64_t col, int64_t cols)
    {
        const int64_t rows = parts.RowsOnChip(), startOfB = RoundUp(rows, 16) * kDepth;
        for (int64_t k = -kDepth; k < a.Cols(); k += kDepth) {
            if (const int64_t next = k + kDepth; next < a.Cols()) {
                const auto block = blocks_.Produce();
                const int64_t depth = Min(kDepth, a.Cols() - next);
                b.Fetch(B::View(Block{block->address + startOfB}, depth, parts.Width(cols)), {next, col, depth, cols});
                for (int64_t part = 0; part < parts.count; ++part)
                    Copy(block->View(rows, depth).Tile(parts.OnChip(part, depth)),
                         a.Tile(parts.InMemory(part, next, depth)));
            }
            if (k < 0) continue;
            const int64_t depth = Min(kDepth, a.Cols() - k);
            const auto block = blocks_.Consume();
            const auto right = B::View(Block{block->address + startOfB}, depth, parts.Width(cols));
            for (int64_t part = 0; part < parts.count; ++part) {
                const Region at = parts.OnChip(part, cols);
                Multiply(SumsOf(at.row < kSide ? upper : lower, at),
                         block->View(rows, depth).Tile(parts.OnChip(part, depth)),
                         right.Tile(parts.OfKeys(part, depth, cols)), {k == 0, k + depth == a.Cols()});
            }
        }
    }

    template <class B>
    KUKRI_DEVICE void Multiply(const SumTile& sums, const InL1& a, const B& b, MmadStep step)
    {
        const int64_t m = sums.Rows(), n = sums.Cols();
        for (int64_t k = 0; k < a.Cols(); k += kSlice) {
            const int64_t depth = Min(kSlice, a.Cols() - k);
            {
                const auto slice = slices_.Produce();
                Copy(slice->a.View(m, depth), a.Tile({0, k, m, depth}));
                Copy(slice->b.View(depth, n), b.Tile({k, 0, depth, n}));
            }
            const auto slice = slices_.Consume();
            Mmad(sums, slice->a.View(m, depth), slice->b.View(depth, n),
                 {step.first && k == 0, step.last && k + depth == a.Cols()});
        }
    }

    const AttentionOperands<T>& args_;
    int64_t keysInBlock_;
    Quiescent quiescent_;
    Ring<Queries> queries_;
    Ring<Blocks> blocks_;
    Ring<Slices> slices_;
    Ring<Totals> totals_;
};

} // namespace kukri::detail
