// The fetches from rows in GM into the 910's L1. They move whole blocks, so they read up to 31 bytes past a row, which
// lie beyond K or in columns that are not stored.
#pragma once

#include "kukri/tile/ascend_910/scratch.hpp"

namespace kukri::detail {

/// A copy goes down each group of columns if the rows start on blocks, and otherwise along each row.
template <class T>
KUKRI_DEVICE void FetchRows(const Address<T, Memory::L1>& dst, int64_t dstPitch, const Tensor<const T, RowMajor>& src)
{
    constexpr int64_t kWidth = Fractal<T>::kWidth;
    const int64_t groups = CeilDiv(src.Cols(), kWidth), pitch = src.layout.pitch;
    const bool down = GapOf<T>(pitch, 1) >= 0 && groups < src.Rows();
    for (int64_t i = 0; i < (down ? groups : src.Rows()); ++i) {
        down ? CopyBlocks(dst + i * dstPitch * kWidth, kWidth, src.address + i * kWidth, pitch, src.Rows(), 1)
             : CopyBlocks(dst + i * kWidth, dstPitch * kWidth, src.address + i * pitch, kWidth, groups, 1);
    }
}

/// No load transposes 8-bit data, so the vector unit does, a patch at a time.
template <class T>
KUKRI_DEVICE void FetchTurned(const Tensor<T, nZ<T>, Memory::L1>& dst, const Tensor<const T, RowMajor>& src)
{
    constexpr int64_t kSide = 32, kHalf = 16, kWidest = ScratchOfTurns::kBytes / 2 / kSide;
    const auto rows = ScratchOfTurns::At<T>(), columns = ScratchOfTurns::At<T>(kSide * kWidest);
    for (int64_t row = 0; row < src.Rows(); row += kSide) {
        for (int64_t col = 0; col < src.Cols(); col += kWidest) {
            const int64_t squares = CeilDiv(Min(kWidest, src.Cols() - col), kSide);
            Order<Pipe::V, Pipe::MTE2>();
            CopyBlocks(rows, kWidest, src.address + src.layout.Offset(row, col), src.layout.pitch,
                       Min(kSide, src.Rows() - row), squares);
            Order<Pipe::MTE2, Pipe::V>();
            Order<Pipe::MTE3, Pipe::V>();
            for (int quarter = 0; quarter < 4; ++quarter) {
                const bool lower = quarter / 2 == 1, right = quarter % 2 == 1;
                AscendC::LocalTensor<T> to[kHalf];
                AscendC::LocalTensor<T> from[kHalf];
                for (int64_t line = 0; line < kHalf; ++line) {
                    from[line] = Native(rows + (lower * kHalf + line) * kWidest);
                    to[line] = Native(columns + (right * kHalf + line) * kSide);
                }
                const uint16_t step = squares > 1 ? 1 : 0; // a lone repeat would take it first
                AscendC::TransDataTo5HD(
                    to, from, {lower, right, static_cast<uint8_t>(squares), static_cast<uint16_t>(kSide * step), step});
            }
            Order<Pipe::V, Pipe::MTE3>();
            CopyBlocks(dst.address + dst.layout.Offset(row, col), 0, columns, 0, 1, squares * kSide);
        }
    }
    Order<Pipe::MTE3, Pipe::MTE2>();
}

} // namespace kukri::detail
