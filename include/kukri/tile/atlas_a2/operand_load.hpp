// The loads from L1 into L0A, L0B and the bias table.
//
// Both operands are seen as lines of K values: the rows of A, the columns of B. L0A and L0B differ only in the order
// of their fractals, so one load serves both. A zN source has K along its fractals' lines already; an nZ source
// must be transposed, and each element size has its own instruction for that.
#pragma once

#include "kukri/tile/atlas_a2/native.hpp"

namespace kukri::detail {

/// Fractals between neighbours of a grid, along the lines and along K.
struct FractalSteps {
    int64_t line, depth;
};

/// One instruction follows one axis of a grid, so the longer axis needs fewer.
template <class T, Memory kTo>
KUKRI_DEVICE void LoadGrid(const Address<T, kTo>& dst, FractalSteps to, const Address<T, Memory::L1>& src,
                           FractalSteps from, int64_t lines, int64_t depth, bool transpose)
{
    const bool alongLines = lines >= depth;
    AscendC::LoadData2DParams params;
    params.repeatTimes = alongLines ? lines : depth;
    params.srcStride = alongLines ? from.line : from.depth;
    params.dstGap = (alongLines ? to.line : to.depth) - 1;
    params.ifTranspose = transpose;
    const int64_t dstStep = (alongLines ? to.depth : to.line) * Fractal<T>::kElements;
    const int64_t srcStep = (alongLines ? from.depth : from.line) * Fractal<T>::kElements;
    for (int64_t i = 0; i < Min(lines, depth); ++i)
        AscendC::LoadData(Native(dst + i * dstStep), Native(src + i * srcStep), params);
}

/// 8-bit data transposes in squares of two fractals.
template <class T, Memory kTo>
KUKRI_DEVICE void LoadSquares(const Address<T, kTo>& dst, FractalSteps to, const Tensor<T, nZ<T>, Memory::L1>& src)
{
    constexpr int64_t kSide = Fractal<T>::kSide;
    AscendC::LoadData2dTransposeParams params;
    params.repeatTimes = CeilDiv(src.Rows(), kSide);
    params.srcStride = src.layout.pitch / kSide;
    params.dstGap = 2 * to.line - 1;
    params.dstFracGap = to.line - 1;
    for (int64_t i = 0; i < CeilDiv(src.Cols(), kSide); ++i) {
        AscendC::LoadDataWithTranspose(Native(dst + i * to.depth * Fractal<T>::kElements),
                                       Native(src.address + i * kSide * kSide), params);
    }
}

/// 32-bit data transposes only in the image load: the tile is an image one pixel high, with a pixel for each K.
template <class T, Memory kTo>
KUKRI_DEVICE void LoadAsImage(const Address<T, kTo>& dst, const Tensor<T, nZ<T>, Memory::L1>& src)
{
    AscendC::LoadData3DParamsV2<T> params;
    params.l1H = 1;
    params.l1W = src.layout.pitch;
    params.channelSize = RoundUp(src.Rows(), Fractal<T>::kWidth);
    params.kExtension = params.channelSize;
    params.mExtension = RoundUp(src.Cols(), Fractal<T>::kLines);
    params.enTranspose = kTo == Memory::L0A; // L0B always transposes
    AscendC::LoadData(Native(dst), Native(src.address), params);
}

template <class T, Memory kTo, class Layout>
KUKRI_DEVICE void LoadLines(const Address<T, kTo>& dst, FractalSteps to, const Tensor<T, Layout, Memory::L1>& src)
{
    using F = Fractal<T>;
    const int64_t lines = CeilDiv(src.Rows(), F::kLines);
    const int64_t depth = CeilDiv(src.Cols(), F::kWidth);
    const int64_t group = src.layout.pitch / F::kLines;
    if constexpr (std::is_same_v<Layout, zN<T>>) {
        LoadGrid(dst, to, src.address, {1, group}, lines, depth, false);
    } else if constexpr (sizeof(T) == 2) {
        LoadGrid(dst, to, src.address, {group, 1}, lines, depth, true);
    } else if constexpr (sizeof(T) == 1) {
        LoadSquares(dst, to, src);
    } else {
        LoadAsImage(dst, src);
    }
}

/// A half bias is widened on the way.
template <class Sum, class T>
KUKRI_DEVICE void LoadBias(const Address<Sum, Memory::BiasTable>& dst, const Tensor<T, RowMajor, Memory::L1>& src)
{
    constexpr int64_t kBurstBytes = 64;
    AscendC::DataCopyParams params;
    params.blockLen = CeilDiv(src.Cols() * int64_t{sizeof(T)}, kBurstBytes);
    AscendC::DataCopy(Native(dst), Native(src.address), params);
}

} // namespace kukri::detail
