// The copies of a cube core that move plain bursts.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

/// Fractals need no conversion, and each group of columns is one burst.
template <class T>
KUKRI_DEVICE void FetchFractals(const Tensor<T, zN<T>, Memory::L1>& dst, const Tensor<const T, zN<T>>& src)
{
    const Lines groups = LinesOf(src.layout);
    const bool together = src.layout.pitch - src.Rows() <= UINT16_MAX;
    AscendC::DataCopyParams params;
    params.blockCount = together ? groups.count : 1;
    params.blockLen = src.Rows();
    params.srcStride = together ? src.layout.pitch - src.Rows() : 0;
    params.dstStride = dst.layout.pitch - src.Rows();
    for (int64_t group = 0; src.Rows() > 0 && group < groups.count; group += params.blockCount) {
        AscendC::DataCopy(Native(dst.address + group * LinesOf(dst.layout).pitch),
                          Native(src.address + group * groups.pitch), params);
    }
}

/// A half bias is widened on the way.
template <class Sum, class T>
KUKRI_DEVICE void LoadBias(const Address<Sum, Memory::BiasTable>& dst, const Tensor<T, RowMajor, Memory::L1>& src)
{
    constexpr int64_t kBurstBytes = 64, kUnitBytes = std::is_same_v<Arch::Npu, Arch::Ascend950> ? 32 : 64;
    AscendC::DataCopyParams params;
    params.blockLen = CeilDiv(src.Cols() * int64_t{sizeof(T)}, kBurstBytes) * kBurstBytes / kUnitBytes;
    AscendC::DataCopy(Native(dst), Native(src.address), params);
}

} // namespace kukri::detail
