// DataCopy and Fill.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct DataCopyParams {
    KUKRI_SIM_CALL DataCopyParams() {}
    KUKRI_SIM_CALL DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGapIn, uint16_t dstGapIn)
        : blockCount(count), blockLen(length), srcGap(srcGapIn), dstGap(dstGapIn)
    {
    }

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcGap = 0;
        uint16_t srcStride;
    };
    union {
        uint16_t dstGap = 0;
        uint16_t dstStride;
    };
};

struct Nd2NzParams {
    KUKRI_SIM_CALL Nd2NzParams() {}
    KUKRI_SIM_CALL Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t cols, uint16_t srcMatrixPitch,
                               uint16_t srcRowPitch, uint16_t dstGroupPitch, uint16_t dstRowPitch,
                               uint16_t dstMatrixPitch)
        : ndNum(matrices),
          nValue(rows),
          dValue(cols),
          srcNdMatrixStride(srcMatrixPitch),
          srcDValue(srcRowPitch),
          dstNzC0Stride(dstGroupPitch),
          dstNzNStride(dstRowPitch),
          dstNzMatrixStride(dstMatrixPitch)
    {
    }

    uint16_t ndNum = 0, nValue = 0, dValue = 0;
    uint16_t srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

template <class T>
struct InitConstValueParams {
    KUKRI_SIM_CALL InitConstValueParams() {}
    KUKRI_SIM_CALL InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value)
    {
    }
    KUKRI_SIM_CALL InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};
};

} // namespace AscendC

namespace kukri::sim {
KUKRI_SIM_ENTRY void CopyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params);
KUKRI_SIM_ENTRY void CopyElements(const Operand& dst, const Operand& src, uint32_t count);
KUKRI_SIM_ENTRY void CopyNdToNz(const Operand& dst, const Operand& src, const AscendC::Nd2NzParams& params);
KUKRI_SIM_ENTRY void Fill(const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, uint64_t value);
} // namespace kukri::sim

namespace AscendC {

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params)
{
    kukri::sim::CopyBursts(dst, src, params);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    kukri::sim::CopyBursts(dst, src, params);
}

template <class T, class U = T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params)
{
    kukri::sim::CopyBursts(dst, src, params);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count)
{
    kukri::sim::CopyElements(dst, src, count);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    kukri::sim::CopyElements(dst, src, count);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count)
{
    kukri::sim::CopyElements(dst, src, count);
}

template <class T>
KUKRI_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params)
{
    kukri::sim::CopyNdToNz(dst, src, params);
}

template <class T, class U = T>
KUKRI_SIM_CALL void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    kukri::sim::Fill(dst, params.repeatTimes, params.blockNum, params.dstGap, kukri::sim::BitsOf(params.initValue));
}

template <class T, class U = T>
KUKRI_SIM_CALL void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params)
{
    Fill(dst, params);
}

} // namespace AscendC
