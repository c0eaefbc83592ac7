// The loads from L1 into L0A and L0B on Atlas A2. The 910 has those of them that move fractals one by one.
//
// Both operands are seen as lines of K values: the rows of A, the columns of B. L0A and L0B differ only in the order
// of their fractals, so one load serves both. A zN source has K along its fractals' lines already; an nZ source
// must be transposed, and each element size has its own instruction for that.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

/// Fractals between neighbours of a grid, along the lines and along K.
struct FractalSteps {
    int64_t line, depth;
};

/// One instruction follows one axis of a grid, so the longer axis needs fewer. The 910 leaves no gaps in what it
/// writes.
template <class T, Memory kTo>
KUKRI_DEVICE void LoadGrid(const Address<T, kTo>& dst, FractalSteps to, const Address<T, Memory::L1>& src,
                           FractalSteps from, int64_t lines, int64_t depth, bool transpose)
{
    const bool alongLines = Arch::Npu::kCoupled ? to.line == 1 : lines >= depth;
    AscendC::LoadData2DParams params;
    params.repeatTimes = alongLines ? lines : depth;
    params.srcStride = alongLines ? from.line : from.depth;
    params.dstGap = (alongLines ? to.line : to.depth) - 1;
    params.ifTranspose = transpose;
    const int64_t dstStep = (alongLines ? to.depth : to.line) * Fractal<T>::kElements;
    const int64_t srcStep = (alongLines ? from.depth : from.line) * Fractal<T>::kElements;
    for (int64_t i = 0; i < (alongLines ? depth : lines); ++i)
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

/// For `Copy`.
template <class T, Memory kTo, class To, class From>
KUKRI_DEVICE void LoadOperand(const Tensor<T, To, kTo>& dst, const Tensor<T, From, Memory::L1>& src)
{
    if constexpr (kTo == Memory::L0A) {
        LoadLines(dst.address, {dst.layout.pitch / Fractal<T>::kWidth, 1}, src);
    } else {
        LoadLines(dst.address, {1, dst.layout.pitch / Fractal<T>::kLines}, Transposed(src));
    }
}

template <Memory kMemory>
KUKRI_DEVICE void ClearFractals(const Address<half, kMemory>& place, int64_t count)
{
    AscendC::InitConstValueParams<half> params;
    params.repeatTimes = Arch::Npu::kCoupled ? count : 1; // that core writes one fractal in each
    params.blockNum = Arch::Npu::kCoupled ? 1 : count;
    params.initValue = 0;
    AscendC::InitConstValue(Native(place), params);
}

/// `params` describe the image. This loads its windows from `first` on, as many as `dst` has rows.
template <class T>
KUKRI_DEVICE void LoadWindows(const Tensor<T, zZ<T>, Memory::L0A>& dst, const Address<T, Memory::L1>& image,
                              AscendC::LoadData3DParamsV2<T> params, int64_t first)
{
    // The load leaves no gap between rows of fractals, and a 32-bit tile may have one.
    const int64_t most = dst.layout.pitch == dst.Cols() ? dst.Rows() : Fractal<T>::kLines;
    for (int64_t row = 0; row < dst.Rows(); row += most) {
        params.mStartPt = first + row;
        params.mExtension = Min(most, dst.Rows() - row);
        AscendC::LoadData(Native(dst.address + row * dst.layout.pitch), Native(image), params);
    }
}

} // namespace kukri::detail
