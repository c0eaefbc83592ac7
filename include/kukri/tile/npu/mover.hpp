// Moves a tile from one layout to another through UB. Copies gather and scatter the pieces, and between them the vector
// unit transposes and pads.
#pragma once

#include "kukri/tile/layout_pieces.hpp"
#include "kukri/tile/npu/run_copy.hpp"
#include "kukri/tile/npu/turn.hpp"

namespace kukri::detail {

template <class T>
class TileMover<Arch::Npu, T> {
    using Bits = BitsOf<T>;
    using Place = Address<Bits, Memory::UB>;
    using Slot = Buffer<Bits, RowMajor, Memory::UB>;
    using Loads = RingPlan<Pipe::MTE2, Pipe::V, 2, Slot>;
    using Stores = RingPlan<Pipe::V, Pipe::MTE3, 2, Slot>;
    static constexpr int64_t kWidth = Fractal<T>::kWidth;

public:
    static constexpr int64_t kElements = 32768 / sizeof(T), kSide = 128;
    static constexpr int64_t kElementsPerCore = 4096;

    KUKRI_DEVICE explicit TileMover(int64_t /*outputBytes*/, MemoryPlan<Arch::Npu> plan = {})
        : loads_(Loads(plan, kRoom)), stores_(Stores(plan, kRoom))
    {
    }

    /// `filled` is the corner of `tile` that the source has. The rest becomes zero.
    template <class To, class From>
    KUKRI_DEVICE void operator()(const Tensor<T, To>& dst, const Tensor<const T, From>& src, const Region& tile,
                                 const Region& filled)
    {
        constexpr bool kTurns = kHasPieces<To> != kHasPieces<From>;
        const Region to = InPieces<To>(tile);
        const Region from = InPieces<From>(filled);
        const int64_t toPitch = PitchOf<kTurns>(to.cols);
        const int64_t fromPitch = PitchOf<kTurns>(InPieces<From>(tile).cols);
        {
            const auto in = loads_.Produce();
            for (PieceWalk<decltype(InPieces(src).layout)> walk(InPieces(src).layout, from); !walk.Done();
                 walk.Advance()) {
                const Region& piece = walk.Here();
                FetchRuns(in->address + ((piece.row - from.row) * fromPitch + piece.col - from.col),
                          (const __gm__ Bits*)src.address.pointer + walk.Offset(),
                          {piece.rows, piece.cols, fromPitch, walk.Pitch()}, true);
            }
        }
        {
            const auto in = loads_.Consume();
            const auto out = stores_.Produce();
            if (filled.rows < tile.rows || filled.cols < tile.cols) Zero(out->address, to.rows * toPitch);
            if (from.rows > 0 && from.cols > 0) {
                kTurns ? Turn(out->address, toPitch, in->address, fromPitch, from)
                       : Pass(out->address, in->address, fromPitch, from);
            }
        }
        const auto out = stores_.Consume();
        for (PieceWalk<decltype(InPieces(dst).layout)> walk(InPieces(dst).layout, to); !walk.Done(); walk.Advance()) {
            const Region& piece = walk.Here();
            StoreRuns((__gm__ Bits*)dst.address.pointer + walk.Offset(),
                      out->address + ((piece.row - to.row) * toPitch + piece.col - to.col),
                      {piece.rows, piece.cols, toPitch, walk.Pitch()});
        }
    }

private:
    static constexpr int64_t kRoom = kElements * 11 / 8;

    /// A transposition reads a block from each of 16 rows, and an odd pitch puts those in different banks.
    template <bool kTurns>
    KUKRI_DEVICE static int64_t PitchOf(int64_t cols)
    {
        return kTurns ? RoundUp(cols, 16) + (cols >= 64 ? kWidth : 0) : RoundUp(cols, kWidth);
    }

    KUKRI_DEVICE static void Pass(const Place& dst, const Place& src, int64_t pitch, const Region& size)
    {
        const auto blocks = static_cast<uint16_t>(CeilDiv(size.cols, kWidth));
        const auto gap = static_cast<uint16_t>(pitch / kWidth - blocks);
        AscendC::DataCopy(Native(dst), Native(src),
                          AscendC::DataCopyParams(static_cast<uint16_t>(size.rows), blocks, gap, gap));
    }

    Quiescent quiescent_;
    Ring<Loads> loads_;
    Ring<Stores> stores_;
};

} // namespace kukri::detail
