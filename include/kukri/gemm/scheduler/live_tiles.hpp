// Which tiles of a masked GEMM have a bit set. Dealing out only those keeps the cores evenly loaded, wherever the empty
// ones lie. The vector cores look at the mask first, and leave a byte for each tile in the workspace.
#pragma once

#include "kukri/gemm/fused_arguments.hpp"

namespace kukri::detail {

template <class Neighbour>
class LiveTiles {
    using Core = ThisCore<Arch::AtlasA2>;
    using Slot = Buffer<uint8_t, RowMajor, Memory::UB>;
    /// A core looks at this many tiles of a row at a time, so that its bursts are long.
    static constexpr int64_t kBatch = 16;

public:
    enum Duty : uint8_t { Nothing, Compute, Clear };

    KUKRI_HOST_DEVICE static int64_t Bytes(const GemmShape& problem, const GemmShape& tile)
    {
        return CeilDiv(problem.m, tile.m) * CeilDiv(problem.n, tile.n);
    }

    /// With a mask every block looks at every tile, and without one only at its own.
    KUKRI_DEVICE static int64_t FirstTask(bool masked) { return masked ? 0 : Core::Index(); }
    KUKRI_DEVICE static int64_t TaskStep(bool masked) { return masked ? 1 : Core::Count(); }

    KUKRI_DEVICE LiveTiles(const GemmShape& problem, const GemmShape& tile, __gm__ uint8_t* flags)
        : problem_(problem),
          tile_(tile),
          across_(CeilDiv(problem.n, tile.n)),
          flags_(flags),
          untilLive_(Core::Index()),
          untilEmpty_(Core::Count() - 1 - Core::Index())
    {
    }

    /// Every core calls this, and returns when all the tiles are known.
    KUKRI_DEVICE void Find(const BitMask& mask) const
    {
        if (Core::HasVectorUnit()) Scan(mask);
        AwaitAllCores(Flags());
    }

    /// What this block does about the next tile. Every core passes the same tiles in the same order.
    KUKRI_DEVICE Duty Deal(const Region& at)
    {
        const bool live = Flags().GetValue(at.row / tile_.m * across_ + at.col / tile_.n) != 0;
        int64_t& until = live ? untilLive_ : untilEmpty_;
        if (until-- > 0) return Nothing;
        until = Core::Count() - 1;
        return live ? Compute : Clear;
    }

private:
    KUKRI_DEVICE AscendC::GlobalTensor<uint8_t> Flags() const
    {
        return Native(Address<uint8_t, Memory::Global>{flags_});
    }

    KUKRI_DEVICE void Scan(const BitMask& mask) const
    {
        using Fetched = RingPlan<Pipe::MTE2, Pipe::V, 1, Slot>;
        using Folded = RingPlan<Pipe::V, Pipe::S, 1, Slot>;
        using Verdicts = RingPlan<Pipe::S, Pipe::MTE3, 1, Slot>;
        const int64_t pitch = RoundUp(kBatch * tile_.n / 8, 32);
        MemoryPlan<Arch::AtlasA2, Neighbour> plan;
        const Quiescent quiescent;
        Ring<Fetched> fetched(Fetched(plan, tile_.m * pitch));
        Ring<Folded> folded(Folded(plan, pitch));
        Ring<Verdicts> verdicts(Verdicts(plan, 32));

        const int64_t batches = CeilDiv(across_, kBatch);
        for (int64_t task = Core::VectorIndex(); task < CeilDiv(problem_.m, tile_.m) * batches;
             task += Core::VectorCount()) {
            const int64_t row = task / batches * tile_.m;
            const int64_t first = task % batches * kBatch;
            const int64_t rows = Min(tile_.m, problem_.m - row);
            const int64_t bytes = CeilDiv(Min(kBatch * tile_.n, problem_.n - first * tile_.n), 8);
            const int64_t words = RoundUp(bytes, 32) / 2;
            {
                const auto bits = fetched.Produce();
                FetchRuns(bits->address, mask.At(row, first * tile_.n), {rows, bytes, 2 * words, mask.bytesPerRow},
                          true);
            }
            {
                const auto bits = fetched.Consume();
                const auto any = folded.Produce();
                FoldRows(As<uint16_t>(any->address), As<uint16_t>(bits->address), rows, words);
            }
            const int64_t count = Min(kBatch, across_ - first);
            {
                const auto any = folded.Consume();
                const auto flags = verdicts.Produce();
                for (int64_t i = 0; i < count; ++i) {
                    const int64_t end = Min((i + 1) * tile_.n / 16, words);
                    int64_t word = i * tile_.n / 16;
                    while (word < end && Native(As<uint16_t>(any->address)).GetValue(word) == 0) ++word;
                    Native(flags->address).SetValue(i, word < end ? 1 : 0);
                }
            }
            const auto flags = verdicts.Consume();
            StoreRuns(flags_ + task / batches * across_ + first, flags->address, {1, count, 0, 0});
        }
    }

    GemmShape problem_, tile_;
    int64_t across_;
    __gm__ uint8_t* flags_;
    int64_t untilLive_, untilEmpty_;
};

} // namespace kukri::detail
