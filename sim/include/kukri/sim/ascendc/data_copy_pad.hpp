// Copies between GM and UB that count in bytes.
#pragma once

#include "kukri/sim/ascendc/data_copy.hpp"

namespace AscendC {

struct DataCopyExtParams {
    KUKRI_SIM_CALL DataCopyExtParams() {}
    KUKRI_SIM_CALL DataCopyExtParams(uint16_t count, uint32_t bytes, uint32_t srcGap, uint32_t dstGap,
                                     uint32_t reserved)
        : blockCount(count), blockLen(bytes), srcStride(srcGap), dstStride(dstGap), rsv(reserved)
    {
    }

    uint16_t blockCount = 1;
    uint32_t blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    KUKRI_SIM_CALL DataCopyPadExtParams() {}
    KUKRI_SIM_CALL DataCopyPadExtParams(bool setValue, uint8_t left, uint8_t right, T value)
        : isPad(setValue), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }

    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};
};

/// Its value is a bit pattern.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    KUKRI_SIM_CALL DataCopyPadParams() {}
    KUKRI_SIM_CALL DataCopyPadParams(bool setValue, uint8_t left, uint8_t right, uint64_t bits)
        : DataCopyPadExtParams(setValue, left, right, bits)
    {
    }
};

} // namespace AscendC

namespace kukri::sim::vec {

KUKRI_SIM_CALL void LoadPadded(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                               const AscendC::DataCopyPadParams& padding, bool compact = false);
KUKRI_SIM_CALL void StoreBytes(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params);
KUKRI_SIM_CALL void StageToL1(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                              const WideToFractals& layout);
KUKRI_SIM_CALL void SetPadValue(uint64_t bits);

KUKRI_SIM_CALL inline AscendC::DataCopyExtParams Widened(const AscendC::DataCopyParams& params)
{
    return {params.blockCount, params.blockLen, params.srcGap, params.dstGap, 0};
}

} // namespace kukri::sim::vec

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };

template <class T, PaddingMode mode>
KUKRI_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                                const DataCopyPadExtParams<PrimT<T>>& padding)
{
    kukri::sim::vec::LoadPadded(
        dst, src, params,
        {padding.isPad, padding.leftPadding, padding.rightPadding, kukri::sim::BitsOf(padding.paddingValue)},
        mode == PaddingMode::Compact);
}

template <class T, class U = PrimT<T>>
KUKRI_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                                const DataCopyPadExtParams<PrimT<T>>& padding)
{
    DataCopyPad<T, PaddingMode::Normal>(dst, src, params, padding);
}

template <class T>
KUKRI_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                                const DataCopyPadParams& padding)
{
    kukri::sim::vec::LoadPadded(dst, src, kukri::sim::vec::Widened(params), padding);
}

template <class T>
KUKRI_SIM_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params)
{
    kukri::sim::vec::StoreBytes(dst, src, params);
}

template <class T>
KUKRI_SIM_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params)
{
    kukri::sim::vec::StoreBytes(dst, src, kukri::sim::vec::Widened(params));
}

template <class T>
KUKRI_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                                const Nd2NzParams& layout)
{
    kukri::sim::vec::StageToL1(dst, src, params, layout.Widened());
}

template <class T>
KUKRI_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                                const Nd2NzParams& layout)
{
    kukri::sim::vec::StageToL1(dst, src, kukri::sim::vec::Widened(params), layout.Widened());
}

template <class T, TPosition position = TPosition::MAX>
KUKRI_SIM_CALL void SetPadValue(T value)
{
    kukri::sim::vec::SetPadValue(kukri::sim::BitsOf(value));
}

} // namespace AscendC
