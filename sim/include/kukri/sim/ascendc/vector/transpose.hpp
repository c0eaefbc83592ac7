// Transposes within UB.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_ND2ND_B16 = 10,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
    KUKRI_SIM_CALL TransposeParamsExt() {}
    KUKRI_SIM_CALL TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type)
    {
    }

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
    KUKRI_SIM_CALL TransDataTo5HDParams() {}
    KUKRI_SIM_CALL TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat,
                                        uint16_t srcRepeat)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat)
    {
    }

    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

} // namespace AscendC

namespace kukri::sim::vec {
KUKRI_SIM_CALL void Transpose(const Operand& dst, const Operand& src, const Operand& tmp,
                              const AscendC::TransposeParamsExt& params);
KUKRI_SIM_CALL void TransposeBlocks(const Operand dst[16], const Operand src[16],
                                    const AscendC::TransDataTo5HDParams& params);
KUKRI_SIM_CALL void ReadAddressList(uint64_t addresses[16], const Operand& list);
} // namespace kukri::sim::vec

namespace AscendC {

template <class T>
KUKRI_SIM_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src)
{
    kukri::sim::vec::Transpose(dst, src, {}, {1, 1, 16, 16, TransposeType::TRANSPOSE_ND2ND_B16});
}

template <class T>
KUKRI_SIM_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                              const TransposeParamsExt& params)
{
    kukri::sim::vec::Transpose(dst, src, tmp, params);
}

template <class T>
KUKRI_SIM_CALL void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                                   const TransDataTo5HDParams& params)
{
    kukri::sim::Operand to[16], from[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = dst[i];
        from[i] = src[i];
    }
    kukri::sim::vec::TransposeBlocks(to, from, params);
}

template <class T>
KUKRI_SIM_CALL void TransDataTo5HD(const uint64_t dst[16], const uint64_t src[16], const TransDataTo5HDParams& params)
{
    kukri::sim::Operand to[16], from[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = kukri::sim::InUb<T>(dst[i], false);
        from[i] = kukri::sim::InUb<T>(src[i], false);
    }
    kukri::sim::vec::TransposeBlocks(to, from, params);
}

template <class T>
KUKRI_SIM_CALL void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                   const TransDataTo5HDParams& params)
{
    uint64_t to[16] = {}, from[16] = {};
    kukri::sim::vec::ReadAddressList(to, dst);
    kukri::sim::vec::ReadAddressList(from, src);
    TransDataTo5HD<T>(to, from, params);
}

} // namespace AscendC
