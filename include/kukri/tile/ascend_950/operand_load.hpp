// The loads from L1 into L0A and L0B on the 950. Both hold lines of K values in zN order, so one instruction moves a
// whole operand, and transposes it if K runs across its lines.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

/// Of a load into lines that lie `pitch` apart.
template <class T, class Layout>
KUKRI_DEVICE AscendC::LoadData2DParamsV2 RectangleOf(int64_t pitch, const Tensor<T, Layout, Memory::L1>& src)
{
    using F = Fractal<T>;
    constexpr bool kTransposes = std::is_same_v<Layout, nZ<T>>;
    AscendC::LoadData2DParamsV2 params;
    params.mStep = kTransposes ? RoundUp(src.Cols(), F::kSide) / F::kLines : CeilDiv(src.Rows(), F::kLines);
    params.kStep = kTransposes ? RoundUp(src.Rows(), F::kSide) / F::kWidth : CeilDiv(src.Cols(), F::kWidth);
    params.srcStride = src.layout.pitch / F::kLines;
    params.dstStride = pitch / F::kLines;
    params.ifTranspose = kTransposes;
    return params;
}

template <class T, Memory kTo, class To, class From>
KUKRI_DEVICE AscendC::LoadData2DParamsV2 RectangleOf(const Tensor<T, To, kTo>& dst,
                                                     const Tensor<T, From, Memory::L1>& src)
{
    if constexpr (kTo == Memory::L0A) {
        return RectangleOf(dst.layout.pitch, src);
    } else {
        return RectangleOf(dst.layout.pitch, Transposed(src));
    }
}

template <class T, Memory kTo, class To, class From>
KUKRI_DEVICE void LoadOperand(const Tensor<T, To, kTo>& dst, const Tensor<T, From, Memory::L1>& src)
{
    AscendC::LoadData(NativeValues(dst.address), NativeValues(src.address), RectangleOf(dst, src));
}

/// With a pair of scales for each line and each step of K.
template <class T, Memory kTo, class To, class From>
KUKRI_DEVICE void LoadOperand(const Tensor<T, To, kTo>& dst, const Tensor<T, From, Memory::L1>& src,
                              const Tensor<uint16_t, nZ<uint16_t>, Memory::L1>& scales)
{
    AscendC::LoadData2DMxParams tiles;
    tiles.xStep = CeilDiv(scales.Rows(), 16);
    tiles.yStep = scales.Cols();
    tiles.srcStride = scales.layout.pitch;
    tiles.dstStride = scales.Cols();
    AscendC::LoadData(NativeValues(dst.address), NativeValues(src.address),
                      NativeValues(As<Float8E8M0>(scales.address)), RectangleOf(dst, src), tiles);
}

template <class T, Memory kTo>
KUKRI_DEVICE void LoadWindows(const Address<T, kTo>& dst, int64_t pitch, const Address<T, Memory::L1>& image,
                              const AscendC::LoadData3DParamsV2<T>& params)
{
    AscendC::SetLoadDataRepeatWithStride({0, 1, 0, static_cast<uint16_t>(pitch / Fractal<T>::kLines)});
    AscendC::LoadDataWithStride(Native(dst), Native(image), params);
}

/// `params` describe the image. This loads its windows from `first` on, as many as `dst` has rows.
template <class T>
KUKRI_DEVICE void LoadWindows(const Tensor<T, zN<T>, Memory::L0A>& dst, const Address<T, Memory::L1>& image,
                              AscendC::LoadData3DParamsV2<T> params, int64_t first)
{
    params.mStartPt = first;
    params.mExtension = dst.Rows();
    LoadWindows(dst.address, dst.layout.pitch, image, params);
}

/// Nothing fills L0A or L0B here. So this loads windows that lie wholly in the padding below a one-pixel image.
template <Memory kMemory>
KUKRI_DEVICE void ClearFractals(const Address<half, kMemory>& place, int64_t count)
{
    AscendC::LoadData3DParamsV2<half> params;
    params.padList[1] = params.padList[3] = 255;
    params.l1H = params.l1W = 1;
    params.channelSize = params.kExtension = 16;
    params.mStartPt = 256;
    params.mExtension = 16 * count;
    LoadWindows(place, 16 * (kMemory == Memory::L0A ? count : 1), Address<half, Memory::L1>{0, 32}, params);
}

} // namespace kukri::detail
