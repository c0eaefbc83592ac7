// What the 950 adds at the two ends of a cube core: a fetch that transposes, and the store into UB.
#pragma once

#include "kukri/tile/atlas_a2/global_copy.hpp"

namespace kukri::detail {

template <class T>
KUKRI_DEVICE void FetchTurned(const Tensor<T, nZ<T>, Memory::L1>& dst, const Tensor<const T, RowMajor>& src)
{
    if (src.Rows() == 0 || src.Cols() == 0) return;
    AscendC::Dn2NzParams params;
    params.dnNum = 1;
    params.nValue = src.Cols();
    params.dValue = src.Rows();
    params.srcDValue = src.layout.pitch;
    params.dstNzC0Stride = dst.layout.pitch;
    params.dstNzNStride = 1;
    AscendC::DataCopy(Native(dst.address), Native(src.address), params);
}

inline constexpr AscendC::FixpipeConfig kRowsToUb{AscendC::CO2Layout::ROW_MAJOR, true};

/// An odd row and the end of a block go along; the fractals and the slot have room for them.
template <class Sum, class Order>
KUKRI_DEVICE void StoreHalves(const Tensor<Sum, HalvedRows, Memory::UB>& dst,
                              const Tensor<Sum, Order, Memory::L0C>& src)
{
    AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> params;
    params.nSize = RoundUp(dst.Cols(), Fractal<Sum>::kWidth);
    params.mSize = RoundUp(dst.Rows(), 2);
    params.srcStride = src.layout.pitch;
    params.dstStride = dst.layout.pitch;
    params.unitFlag = Order::kUnitFlag ? 3 : 0;
    params.dualDstCtl = 1;
    AscendC::Fixpipe<Sum, Sum, kRowsToUb>(Native(dst.address), Native(src.address), params);
}

} // namespace kukri::detail
