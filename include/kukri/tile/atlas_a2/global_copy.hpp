// The copies at the two ends of a cube core: from rows in GM into L1, and sums out of L0C. The 950 has them too.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

template <class T>
KUKRI_DEVICE void FetchRows(const Address<T, Memory::L1>& dst, int64_t dstPitch, const Tensor<const T, RowMajor>& src)
{
    if (src.Rows() == 0 || src.Cols() == 0) return;
    AscendC::Nd2NzParams params;
    params.ndNum = 1;
    params.dValue = src.Cols();
    params.dstNzC0Stride = dstPitch;
    params.dstNzNStride = 1;

    // The source pitch has 16 bits. Beyond them, each row is a copy of its own.
    const bool together = src.Rows() > 1 && src.layout.pitch <= UINT16_MAX;
    params.nValue = together ? src.Rows() : 1;
    params.srcDValue = together ? src.layout.pitch : src.Cols();
    for (int64_t row = 0; row < src.Rows(); row += params.nValue) {
        AscendC::DataCopy(Native(dst + row * Fractal<T>::kWidth), Native(src.address + row * src.layout.pitch), params);
    }
}

/// Into rows, or into whole groups of a 16-bit zN.
template <class T, class Layout, Memory kTo, class Sum, class Order>
KUKRI_DEVICE void StoreSums(const Tensor<T, Layout, kTo>& dst, const Tensor<Sum, Order, Memory::L0C>& src, bool relu)
{
    constexpr bool kRows = std::is_same_v<Layout, RowMajor>;
    AscendC::FixpipeParamsV220 params;
    params.nSize = kRows ? dst.Cols() : RoundUp(dst.Cols(), 16);
    params.mSize = dst.Rows();
    params.srcStride = src.layout.pitch;
    params.dstStride = dst.Rows() > 1 || !kRows ? dst.layout.pitch : dst.Cols();
    params.reluEn = relu;
    params.unitFlag = Order::kUnitFlag ? 3 : 0; // 3 frees each fractal as it is read
    if constexpr (std::is_same_v<T, half>) params.quantPre = QuantMode_t::F322F16;
    if constexpr (std::is_same_v<T, bfloat16_t>) params.quantPre = QuantMode_t::F322BF16;
    if constexpr (kRows) {
        AscendC::Fixpipe(Native(dst.address), Native(src.address), params);
    } else {
        AscendC::Fixpipe<T, Sum, AscendC::CFG_NZ>(Native(dst.address), Native(src.address), params);
    }
}

} // namespace kukri::detail
