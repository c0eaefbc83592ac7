// Who attends to what. A task is some rows of queries, and a range of the keys of their KV heads.
#pragma once

#include "kukri/arch/runtime.hpp"
#include "kukri/attention/arguments.hpp"
#include "kukri/gemm/task.hpp"
#include "kukri/tile/vector_tile.hpp"

namespace kukri::detail {

/// Steps start on multiples of this, so that a mask's bits start a byte, and its map has an answer for them.
constexpr int64_t kKeyBlock = 128;

struct KeyRange {
    int64_t first, end;
};

/// Rows of a task that are evenly spaced in memory: tokens of one head, or the one token of several.
struct RowRun {
    int64_t row, count;
    int64_t head, token; ///< of the first
    bool acrossHeads;
};

struct Sequence {
    int64_t batch;
    int64_t queries, keys;
    int64_t queryStart, keyStart; ///< if they are packed, and otherwise 0
    int64_t queriesBefore;
    int64_t shift; ///< from a query's number to its position
};

/// Its rows are all the tokens of its first head, then those of the next.
struct AttentionTask {
    Sequence sequence;
    int64_t kvHead, kvHeads, head, heads, token, tokens;
    int64_t split;
    KeyRange keys;

    KUKRI_HOST_DEVICE explicit operator bool() const { return tokens > 0; }
    KUKRI_HOST_DEVICE int64_t Rows() const { return heads * tokens; }

    /// Tasks that share keys start at different ones, as with ShuffleK, so that they do not ask for the same lines at
    /// once.
    KUKRI_HOST_DEVICE Steps Shuffled(const KeyRange& range, int64_t depth) const
    {
        return {{{}, range.first, range.end - range.first}, depth, token / tokens + head};
    }

    /// From `row`, and not beyond `end`.
    KUKRI_HOST_DEVICE RowRun RunAt(int64_t row, int64_t end, bool mayCrossHeads) const
    {
        if (heads == 1) return {row, end - row, head, token + row, false};
        if (tokens == 1 && mayCrossHeads) return {row, end - row, head + row, token, true};
        return {row, Min(end - row, tokens - row % tokens), head + row / tokens, token + row % tokens, false};
    }

    template <class T>
    KUKRI_HOST_DEVICE Strided<T> RowsIn(const Heads<T>& array, const RowRun& run) const
    {
        return {array.At(sequence.batch, run.head, sequence.queryStart + run.token),
                run.acrossHeads ? array.head : array.token, 1};
    }

    /// Numbers the rows of a call. Those of a task are consecutive.
    KUKRI_HOST_DEVICE int64_t FirstRowOfCall(const AttentionShape& shape) const
    {
        return sequence.queriesBefore * shape.heads + head * sequence.queries + token;
    }

    KUKRI_HOST_DEVICE KeyRange SeenBy(int64_t query, const Window& window) const
    {
        const int64_t position = query + sequence.shift;
        return {Max(position - window.before, 0), Min(position + window.after + 1, sequence.keys)};
    }
};

/// A cube core has only so many requests in flight, so it takes neighbouring KV heads until they fill a line of 512
/// bytes.
KUKRI_HOST_DEVICE int64_t MostKvHeadsInTask(const AttentionShape& shape, int64_t elementBytes, bool onCpu)
{
    return onCpu ? 1 : Max(512 / elementBytes / RoundUp(Max(shape.dim, shape.valueDim), 16), 1);
}

/// How a sequence's queries are cut. Short ones fill a task with the heads of a KV head, and then with further KV
/// heads.
struct RowCut {
    KUKRI_HOST_DEVICE RowCut() {}
    KUKRI_HOST_DEVICE RowCut(const AttentionShape& shape, int64_t queries, int64_t rows, bool folds,
                             int64_t mostKvHeads)
        : tokens(Max(Min(rows, queries), 1)), tokenBlocks(CeilDiv(queries, tokens))
    {
        const int64_t group = shape.heads / shape.kvHeads, each = group * tokens;
        heads = folds ? Min(group, rows / tokens) : 1;
        headBlocks = CeilDiv(group, heads);
        // Each KV head's rows start a fractal, and all lie in one tile.
        kvHeads = folds ? Max(Min(Min(mostKvHeads, rows / each), 128 / RoundUp(each, 16)), 1) : 1;
        tasks = CeilDiv(shape.kvHeads, kvHeads) * headBlocks * tokenBlocks;
    }

    int64_t tokens = 0, tokenBlocks = 0;
    int64_t heads = 0, headBlocks = 0; ///< of each KV head
    int64_t kvHeads = 0, tasks = 0;
};

/// One core's tasks. Those of a KV head are neighbours, and run at the same time, which keeps its keys in the cache.
/// The last queries come first and the turns go back and forth, which evens out a causal mask.
template <class ArchTag, class T>
class AttentionTasks {
public:
    KUKRI_DEVICE AttentionTasks(const AttentionOperands<T>& args, int64_t splits, int64_t core, int64_t cores)
        : args_(args),
          splits_(splits),
          group_(args.shape.heads / args.shape.kvHeads),
          next_(core),
          turn_(2 * (cores - core) - 1),
          round_(2 * cores)
    {
    }

    KUKRI_DEVICE AttentionTask Next()
    {
        while (next_ >= count_) {
            if (sequence_.batch + 1 >= args_.shape.batch) return {};
            next_ -= count_;
            Enter(sequence_.batch + 1);
        }
        const AttentionTask task = At(next_);
        next_ += turn_;
        turn_ = round_ - turn_;
        return task;
    }

private:
    KUKRI_DEVICE void Enter(int64_t batch)
    {
        const AttentionShape& shape = args_.shape;
        const Sequences& lists = args_.sequences;
        const KeyRange queries = Extent(lists.queryStarts.data, batch, shape.queries, lists.totalQueries);
        KeyRange keys = Extent(lists.keyStarts.data, batch, shape.keys, lists.totalKeys);
        if (lists.keyLengths.data != nullptr) keys.end = lists.keyLengths.data[batch];
        const int64_t length = queries.end - queries.first, seen = keys.end - keys.first;
        if (length > shape.queries || seen < 0 || seen > shape.keys)
            ThisCore<ArchTag>::Abort("a sequence's length is negative, or more than the shape has");
        if (length != sequence_.queries) {
            cut_ = {shape, length, args_.tiling.rows, args_.projection.weights.data == nullptr,
                    MostKvHeadsInTask(shape, sizeof(T), std::is_same_v<ArchTag, Arch::Cpu>)};
        }
        sequence_ = {batch,
                     length,
                     seen,
                     queries.first,
                     keys.first,
                     sequence_.queriesBefore + sequence_.queries,
                     args_.window.fromEnd ? seen - length : 0};
        count_ = cut_.tasks * splits_;
    }

    KUKRI_DEVICE static KeyRange Extent(const __gm__ int32_t* starts, int64_t batch, int64_t usual, int64_t total)
    {
        if (starts == nullptr) return {0, usual};
        const KeyRange extent{starts[batch], starts[batch + 1]};
        if (extent.first < 0 || extent.end < extent.first || extent.end > total)
            ThisCore<ArchTag>::Abort("the starts of the sequences decrease, or lie beyond their tokens");
        return extent;
    }

    KUKRI_DEVICE AttentionTask At(int64_t index) const
    {
        const int64_t split = TakeDigit(index, splits_);
        const int64_t token = (cut_.tokenBlocks - 1 - TakeDigit(index, cut_.tokenBlocks)) * cut_.tokens;
        const int64_t inGroup = TakeDigit(index, cut_.headBlocks) * cut_.heads;
        const int64_t kvHead = index * cut_.kvHeads, kvHeads = Min(cut_.kvHeads, args_.shape.kvHeads - kvHead);
        const int64_t heads = kvHeads * Min(cut_.heads, group_ - inGroup),
                      tokens = Min(cut_.tokens, sequence_.queries - token);
        AttentionTask task{sequence_, kvHead, kvHeads, kvHead * group_ + inGroup, heads, token, tokens, split, {}};
        const int64_t first = task.SeenBy(token, args_.window).first / kKeyBlock * kKeyBlock;
        const int64_t end = Max(task.SeenBy(token + task.tokens - 1, args_.window).end, first);
        const int64_t blocks = CeilDiv(end - first, kKeyBlock);
        task.keys = splits_ == 1 ? KeyRange{first, end}
                                 : KeyRange{first + blocks * split / splits_ * kKeyBlock,
                                            Min(first + blocks * (split + 1) / splits_ * kKeyBlock, end)};
        return task;
    }

    const AttentionOperands<T>& args_;
    int64_t splits_, group_, next_, turn_, round_, count_ = 0;
    Sequence sequence_{-1, 0, 0, 0, 0, 0, 0};
    RowCut cut_;
};

/// The keys or values of a task's first KV head from `key` on, as far as they are evenly spaced, and not beyond `end`.
template <class ArchTag, class T>
KUKRI_DEVICE Tensor<const T, RowMajor> KeysAt(const AttentionOperands<T>& args, const Heads<const T>& array,
                                              const AttentionTask& task, int64_t key, int64_t end, int64_t cols)
{
    const Pages& pages = args.pages;
    if (pages.table.data == nullptr)
        return {{array.At(task.sequence.batch, task.kvHead, task.sequence.keyStart + key)},
                {end - key, cols, array.token}};
    const int64_t entry = key / pages.size, within = key - entry * pages.size;
    const int64_t page = pages.table.data[task.sequence.batch * pages.table.ld + entry];
    if (page < 0 || page >= pages.count) ThisCore<ArchTag>::Abort("the page table has an index that is out of range");
    return {{array.At(page, task.kvHead, within)}, {Min(end - key, pages.size - within), cols, array.token}};
}

} // namespace kukri::detail
