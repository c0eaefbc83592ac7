// Moves a tile from one layout to another on the CPU.
#pragma once

#include <cstring>

#include "kukri/arch/arch.hpp"
#include "kukri/simd/elementwise.hpp"
#include "kukri/tile/layout_pieces.hpp"

namespace kukri::detail {

template <class T>
class TileMover<Arch::Cpu, T> {
public:
    static constexpr int64_t kElements = 16384 / sizeof(T), kSide = 64;
    static constexpr int64_t kElementsPerCore = 16384;

    explicit TileMover(int64_t outputBytes) : streaming_(simd::IsWorthStreaming(outputBytes)) {}
    ~TileMover()
    {
        if (streaming_) simd::FinishStreaming();
    }

    /// `filled` is the corner of `tile` that the source has. The rest becomes zero.
    template <class To, class From>
    void operator()(const Tensor<T, To>& dst, const Tensor<const T, From>& src, const Region& tile,
                    const Region& filled)
    {
        const Region to = InPieces<To>(tile);
        const T* rows = buffer_;
        int64_t pitch = to.cols;
        if constexpr (kHasPieces<To> && std::is_same_v<From, RowMajor>) {
            if (filled.rows == tile.rows && filled.cols == tile.cols) {
                rows = src.Tile(tile).address.pointer;
                pitch = src.layout.pitch;
            }
        }
        if (rows == buffer_) Gather<To>(src, tile, filled);
        for (PieceWalk walk(InPieces(dst).layout, to); !walk.Done(); walk.Advance()) {
            const Region& piece = walk.Here();
            simd::CopyRows(dst.address.pointer + walk.Offset(), walk.Pitch(),
                           rows + (piece.row - to.row) * pitch + (piece.col - to.col), pitch, piece.rows, piece.cols,
                           sizeof(T), streaming_);
        }
    }

private:
    /// Into the buffer, oriented as the destination is.
    template <class To, class From>
    void Gather(const Tensor<const T, From>& src, const Region& tile, const Region& filled)
    {
        const Region to = InPieces<To>(tile);
        const Region from = InPieces<From>(filled);
        if (filled.rows < tile.rows || filled.cols < tile.cols) std::memset(buffer_, 0, to.rows * to.cols * sizeof(T));
        for (PieceWalk walk(InPieces(src).layout, from); !walk.Done(); walk.Advance()) {
            const Region& piece = walk.Here();
            const int64_t row = piece.row - from.row;
            const int64_t col = piece.col - from.col;
            const T* source = src.address.pointer + walk.Offset();
            if constexpr (kHasPieces<To> == kHasPieces<From>) {
                simd::CopyRows(buffer_ + row * to.cols + col, to.cols, source, walk.Pitch(), piece.rows, piece.cols,
                               sizeof(T), false);
            } else {
                simd::Transpose(buffer_ + col * to.cols + row, to.cols, source, walk.Pitch(), piece.rows, piece.cols,
                                sizeof(T));
            }
        }
    }

    alignas(64) T buffer_[kElements];
    bool streaming_;
};

} // namespace kukri::detail
