// Which tiles of a masked GEMM have a bit set. Dealing out only those keeps the cores evenly loaded, wherever the empty
// ones lie. The vector cores look at the mask first, and leave a bit for each tile in the workspace.
#pragma once

#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/task.hpp"
#include "kukri/gemm/tiling/workspace.hpp"

namespace kukri::detail {

/// A word for each batch of 16 tiles in a row.
class TileMap {
    using Core = ThisCore<Arch::Npu>;

public:
    static constexpr int64_t kBatch = kTilesInWord;

    KUKRI_HOST_DEVICE TileMap(const GemmShape& problem, const GemmShape& tile, __gm__ uint8_t* memory)
        : problem_(problem),
          tile_(tile),
          across_(CeilDiv(problem.n, tile.n)),
          batches_(CeilDiv(across_, kBatch)),
          words_((__gm__ uint16_t*)memory)
    {
    }

    KUKRI_HOST_DEVICE int64_t Words() const { return CeilDiv(problem_.m, tile_.m) * batches_; }

    /// Every core calls this, and returns when the whole map is written.
    template <class Neighbour>
    KUKRI_DEVICE void Draw(const BitMask& mask) const
    {
        if (Core::HasVectorUnit()) Scan<Neighbour>(mask);
        AwaitAllCores(Native(Address<uint16_t, Memory::Global>{words_}));
    }

    KUKRI_DEVICE uint64_t Bits(int64_t word, bool live) const
    {
        const uint64_t bits = Native(Address<uint16_t, Memory::Global>{words_}).GetValue(word);
        return live ? bits : ~bits & ((uint64_t{1} << TilesIn(word)) - 1);
    }

    /// `count` tiles from the one at a bit of a word.
    KUKRI_DEVICE Region At(int64_t word, int64_t bit, int64_t count = 1) const
    {
        const int64_t row = word / batches_ * tile_.m;
        const int64_t col = (word % batches_ * kBatch + bit) * tile_.n;
        return {row, col, Min(tile_.m, problem_.m - row), Min(count * tile_.n, problem_.n - col)};
    }

private:
    KUKRI_DEVICE int64_t TilesIn(int64_t word) const { return Min(kBatch, across_ - word % batches_ * kBatch); }

    template <class Neighbour>
    KUKRI_DEVICE void Scan(const BitMask& mask) const
    {
        using Slot = Buffer<uint16_t, RowMajor, Memory::UB>;
        using Fetched = RingPlan<Pipe::MTE2, Pipe::V, 1, Slot>;
        using Folded = RingPlan<Pipe::V, Pipe::S, 1, Slot>;
        using Verdicts = RingPlan<Pipe::S, Pipe::MTE3, 1, Slot>;
        const int64_t widest = RoundUp(kBatch * tile_.n / 16, 16);
        MemoryPlan<Arch::Npu, Neighbour> plan;
        const Quiescent quiescent;
        Ring<Fetched> fetched(Fetched(plan, tile_.m * widest));
        Ring<Folded> folded(Folded(plan, widest));
        Ring<Verdicts> verdicts(Verdicts(plan, 16));

        for (int64_t word = Core::VectorIndex(); word < Words(); word += Core::VectorCount()) {
            const Region batch = At(word, 0, kBatch);
            const int64_t bytes = CeilDiv(batch.cols, 8);
            const int64_t pairs = RoundUp(bytes, 32) / 2;
            {
                const auto bits = fetched.Produce();
                FetchRuns(As<uint8_t>(bits->address), mask.At(batch.row, batch.col),
                          {batch.rows, bytes, 2 * pairs, mask.bytesPerRow}, true);
            }
            {
                const auto bits = fetched.Consume();
                const auto any = folded.Produce();
                FoldRows(any->address, bits->address, batch.rows, pairs);
            }
            {
                const auto any = folded.Consume();
                const auto verdict = verdicts.Produce();
                Native(verdict->address).SetValue(0, Judge(any->address, CeilDiv(bytes, 2)));
            }
            const auto verdict = verdicts.Consume();
            StoreRuns(words_ + word, verdict->address, {1, 1, 0, 0});
        }
    }

    /// `any` has a bit for each column. Where tiles allow, it is read 64 at a time.
    KUKRI_DEVICE uint16_t Judge(const Address<uint16_t, Memory::UB>& any, int64_t pairs) const
    {
        const bool wide = tile_.n % 64 == 0;
        uint16_t live = 0;
        for (int64_t bit = 0, pair = 0; pair < pairs; ++bit) {
            uint64_t seen = 0;
            for (const int64_t end = Min(pair + tile_.n / 16, pairs); pair < end; pair += wide ? 4 : 1)
                seen |= wide ? Native(As<uint64_t>(any)).GetValue(pair / 4) : Native(any).GetValue(pair);
            if (seen != 0) live |= 1 << bit;
        }
        return live;
    }

    GemmShape problem_, tile_;
    int64_t across_, batches_;
    __gm__ uint16_t* words_;
};

/// One block's share of the live tiles of a map, or of the empty ones. If the last round would leave half the blocks
/// idle, its tiles are halved.
class MappedTiles {
    using Core = ThisCore<Arch::Npu>;

public:
    KUKRI_DEVICE MappedTiles(const TileMap& map, bool live, int64_t depth) : map_(map), live_(live), depth_(depth)
    {
        int64_t total = 0;
        for (int64_t word = 0; word < map.Words(); ++word)
            total += AscendC::ScalarGetCountOfValue<1>(map.Bits(word, live));
        const int64_t last = total % Core::Count();
        rounds_ = total / Core::Count();
        halved_ = 2 * last <= Core::Count();
        count_ = rounds_ + (Core::Index() < (halved_ ? 2 * last : last) ? 1 : 0);
    }

    KUKRI_DEVICE Task Next()
    {
        if (round_ == count_) return {};
        const Region tile = TileIn(round_++);
        return tile.cols > 0 ? Task{tile, 0, depth_} : Task{};
    }

private:
    /// In rising order. Half of a narrow tile may have no columns.
    KUKRI_DEVICE Region TileIn(int64_t round)
    {
        const bool half = halved_ && round == rounds_;
        const int64_t wanted = round * Core::Count() + (half ? Core::Index() / 2 : Core::Index());
        uint64_t bits = map_.Bits(word_, live_);
        while (before_ + AscendC::ScalarGetCountOfValue<1>(bits) <= wanted) {
            before_ += AscendC::ScalarGetCountOfValue<1>(bits);
            bits = map_.Bits(++word_, live_);
        }
        for (int64_t skipped = before_; skipped < wanted; ++skipped) bits &= bits - 1;
        const Region tile = map_.At(word_, AscendC::ScalarGetSFFValue<1>(bits));
        if (!half) return tile;
        const int64_t left = Min(RoundUp(tile.cols / 2, 128), tile.cols);
        return Core::Index() % 2 == 0 ? Region{tile.row, tile.col, tile.rows, left}
                                      : Region{tile.row, tile.col + left, tile.rows, tile.cols - left};
    }

    const TileMap& map_;
    bool live_, halved_;
    int64_t depth_, rounds_, count_, round_ = 0;
    int64_t word_ = 0, before_ = 0; // the tiles before that word
};

} // namespace kukri::detail
