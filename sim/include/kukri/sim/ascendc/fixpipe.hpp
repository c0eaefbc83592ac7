// The stores out of L0C.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    KUKRI_SIM_CALL constexpr FixpipeConfig(CO2Layout layout, bool /*toUb*/ = false, bool /*fixedPoint*/ = false)
        : format(layout)
    {
    }

    CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    KUKRI_SIM_CALL FixpipeParamsV220() {}
    KUKRI_SIM_CALL FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t srcPitch, uint32_t dstPitch, bool relu)
        : nSize(n), mSize(m), srcStride(srcPitch), dstStride(dstPitch), reluEn(relu)
    {
    }
    KUKRI_SIM_CALL FixpipeParamsV220(uint16_t n, uint16_t m, uint16_t srcPitch, uint32_t dstPitch, bool relu,
                                     QuantMode_t mode, int64_t scale, uint16_t matrices, uint16_t srcMatrixPitch,
                                     uint16_t dstMatrixPitch, uint8_t flag, bool split = false)
        : nSize(n),
          mSize(m),
          srcStride(srcPitch),
          dstStride(dstPitch),
          quantPre(mode),
          deqScalar(scale),
          ndNum(matrices),
          srcNdStride(srcMatrixPitch),
          dstNdStride(dstMatrixPitch),
          reluEn(relu),
          unitFlag(flag),
          isChannelSplit(split)
    {
    }

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

} // namespace AscendC

namespace kukri::sim {
KUKRI_SIM_ENTRY void Fixpipe(const Operand& dst, const Operand& src, const AscendC::FixpipeParamsV220& params,
                             AscendC::CO2Layout layout);
}

namespace AscendC {

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
KUKRI_SIM_CALL void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params)
{
    constexpr CO2Layout kLayout = config.format;
    kukri::sim::Fixpipe(dst, src, params, kLayout);
}

} // namespace AscendC
