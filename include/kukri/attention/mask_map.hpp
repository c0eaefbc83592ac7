// Finds the blocks that a mask hides whole, before the main kernel runs, so that every core can skip them.
#pragma once

#include "kukri/attention/scores.hpp"

namespace kukri::detail {

/// The largest value of the mask in each block, as it would be added. What is broadcast is stored once.
class MaskMap {
public:
    static constexpr int64_t kQueryBlock = 64;

    KUKRI_HOST_DEVICE MaskMap(const AttentionShape& shape, const AttentionMask& mask)
        : batches(mask.values.batch == 0 ? 1 : shape.batch),
          heads(mask.values.head == 0 ? 1 : shape.heads),
          queries(mask.values.token == 0 ? 1 : shape.queries),
          down(CeilDiv(queries, kQueryBlock)),
          across(mask.kind == AttentionMask::None ? 0 : CeilDiv(shape.keys, kKeyBlock))
    {
    }

    /// The map starts the workspace.
    template <class T>
    KUKRI_HOST_DEVICE explicit MaskMap(const AttentionOperands<T>& args) : MaskMap(args.shape, args.mask)
    {
        tops = (__gm__ float*)args.workspace.data;
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return batches * heads * down * across; }

    KUKRI_DEVICE bool Hides(const AttentionTask& task, int64_t key) const
    {
        if (across == 0) return false;
        const int64_t firstHead = heads == 1 ? 0 : task.head, endHead = heads == 1 ? 1 : task.head + task.heads;
        const int64_t last = Min((task.token + task.tokens - 1) / kQueryBlock, down - 1);
        for (int64_t head = firstHead; head < endHead; ++head) {
            const int64_t plane = (batches == 1 ? 0 : task.sequence.batch) * heads + head;
            for (int64_t block = Min(task.token / kQueryBlock, last); block <= last; ++block) {
                if (tops[(plane * down + block) * across + key / kKeyBlock] != kMinusInfinity) return false;
            }
        }
        return true;
    }

    __gm__ float* tops = nullptr;
    int64_t batches, heads, queries, down, across;
};

template <class ArchTag, class T>
struct MaskMapKernel {
    using Params = AttentionOperands<T>;

    KUKRI_DEVICE void operator()(const Params& args) const
    {
        using Unit = VectorUnit<ArchTag, Beside<>>;
        using Tile = typename Unit::Tile;
        constexpr int64_t kElements = 4096, kSpread = Tile::kSpreadPitch;
        const MaskMap map(args);
        VectorNeeds needs = NeedsOf(args.mask) | VectorNeeds::ToMove<float>(true);
        needs.reservedBytes = MaskMap::kQueryBlock * kSpread * sizeof(float);
        Unit unit(needs, kElements);
        const int64_t most = kElements / Unit::PitchOf(kKeyBlock, needs);
        for (int64_t i = ThisCore<ArchTag>::VectorIndex(); i < map.Count(); i += ThisCore<ArchTag>::VectorCount()) {
            const int64_t key = i % map.across * kKeyBlock, plane = i / map.across / map.down;
            const int64_t first = i / map.across % map.down * MaskMap::kQueryBlock;
            const int64_t rows = Min(MaskMap::kQueryBlock, map.queries - first),
                          cols = Min(kKeyBlock, args.shape.keys - key);
            const Tile ofRows{unit.Reserved(0, MaskMap::kQueryBlock * kSpread), 1, rows * kSpread, rows * kSpread};
            for (int64_t row = 0; row < rows; row += most) {
                const Tile zeros = unit.Result(Min(most, rows - row), cols);
                kukri::Fill(zeros, 0);
                ApplyMask<T>(args.mask, unit,
                             {{first + row, key, zeros.rows, cols}, {0, 0, plane / map.heads, plane % map.heads}},
                             zeros);
                ReduceRows<Reduction::Max>(Tile{ofRows.address + row * kSpread, 0, 0, 0}, zeros,
                                           unit.template Spare<1>(1, 1));
            }
            const Tile top = ReduceRows<Reduction::Max>(unit.Result(1, 1), ofRows, unit.template Spare<1>(1, 1));
            unit.Store(Strided<float>{map.tops + i, 1, 1}, Tile{top.address, 1, 1, kSpread});
        }
    }
};

/// Some keys of a task. One that sees none at all has a single step, which is empty.
struct KeyStep {
    KeyRange keys;
    bool first, last;

    KUKRI_HOST_DEVICE int64_t Count() const { return keys.end - keys.first; }
};

/// From `start` to the task's last key, and then from its first up to there.
class KeySteps {
public:
    KUKRI_DEVICE KeySteps(const AttentionTask& task, const MaskMap& map, int64_t most, int64_t start)
        : task_(task), map_(map), most_(most), left_{start, task.keys.end}, later_{task.keys.first, start}
    {
        SkipHidden();
    }

    KUKRI_DEVICE bool Done() const { return started_ && left_.first >= left_.end; }

    KUKRI_DEVICE KeyStep Next()
    {
        const int64_t first = left_.first, limit = Max(Min(first + most_, left_.end), first);
        int64_t end = map_.across == 0 ? limit : Min(first + kKeyBlock, limit);
        while (end < limit && !map_.Hides(task_, end)) end = Min(end + kKeyBlock, limit);
        left_.first = end;
        SkipHidden();
        const KeyStep step{{first, end}, !started_, left_.first >= left_.end};
        started_ = true;
        return step;
    }

private:
    KUKRI_DEVICE void SkipHidden()
    {
        while (true) {
            while (left_.first < left_.end && map_.Hides(task_, left_.first)) left_.first += kKeyBlock;
            if (left_.first < left_.end || later_.first >= later_.end) return;
            left_ = later_;
            later_ = {};
        }
    }

    const AttentionTask& task_;
    const MaskMap& map_;
    int64_t most_;
    KeyRange left_, later_;
    bool started_ = false;
};

} // namespace kukri::detail
