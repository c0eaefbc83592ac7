// The stores out of L0C.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    KUKRI_SIM_CALL constexpr FixpipeConfig(CO2Layout layout, bool toUb = false, bool /*fixedPoint*/ = false)
        : format(layout), isToUB(toUb)
    {
    }

    CO2Layout format;
    bool isToUB;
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

enum class ReluMode : uint8_t { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode : uint8_t { NOCLIP_RELU, CLIP_RELU };

struct Nz2NdParams {
    KUKRI_SIM_CALL Nz2NdParams() {}
    KUKRI_SIM_CALL Nz2NdParams(uint16_t matrices, uint16_t srcPitch, uint32_t dstPitch)
        : ndNum(matrices), srcNdStride(srcPitch), dstNdStride(dstPitch)
    {
    }

    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
};

struct Nz2DnParams {
    KUKRI_SIM_CALL Nz2DnParams() {}
    KUKRI_SIM_CALL Nz2DnParams(uint16_t matrices, uint16_t srcPitch, uint32_t dstPitch, uint16_t rowPitch)
        : dnNum(matrices), srcNzMatrixStride(srcPitch), dstDnMatrixStride(dstPitch), srcNzC0Stride(rowPitch)
    {
    }

    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

} // namespace AscendC

namespace kukri::sim {

/// The fields of FixpipeParamsArch3510 that do not depend on the format.
struct FixpipeFields {
    KUKRI_SIM_CALL static AscendC::Nz2DnParams Matrices(uint8_t /*none*/) { return {1, 0, 0, 1}; }
    KUKRI_SIM_CALL static AscendC::Nz2DnParams Matrices(const AscendC::Nz2NdParams& rows)
    {
        return {rows.ndNum, rows.srcNdStride, rows.dstNdStride, 1};
    }
    KUKRI_SIM_CALL static AscendC::Nz2DnParams Matrices(const AscendC::Nz2DnParams& columns) { return columns; }

    AscendC::ReluMode preReluMode = AscendC::ReluMode::NO_RELU;
    AscendC::ClipReluMode preClipReluMode = AscendC::ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false, isChannelSplit = false;
};

} // namespace kukri::sim

namespace AscendC {

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : kukri::sim::FixpipeFields {
    KUKRI_SIM_CALL FixpipeParamsArch3510() {}
    KUKRI_SIM_CALL FixpipeParamsArch3510(uint16_t n, uint16_t m, uint16_t srcPitch, uint32_t dstPitch)
    {
        nSize = n;
        mSize = m;
        srcStride = srcPitch;
        dstStride = dstPitch;
    }

    std::conditional_t<format == CO2Layout::NZ, uint8_t,
                       std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
        params{};
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

struct DataCopyCO12DstParams {
    KUKRI_SIM_CALL DataCopyCO12DstParams() {}
    KUKRI_SIM_CALL DataCopyCO12DstParams(uint16_t n, uint16_t m, uint32_t dstPitch, uint16_t srcPitch, QuantMode_t mode,
                                         uint8_t relu, bool split, bool toRows)
        : nSize(n),
          mSize(m),
          dstStride(dstPitch),
          srcStride(srcPitch),
          quantPre(mode),
          reluPre(relu),
          channelSplit(split),
          nz2ndEn(toRows)
    {
    }

    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

} // namespace AscendC

namespace kukri::sim::cube {
KUKRI_SIM_CALL void Fixpipe(const Operand& dst, const Operand& src, const Operand* scales,
                            const AscendC::FixpipeParamsV220& params, AscendC::CO2Layout layout);
KUKRI_SIM_CALL void Fixpipe(const Operand& dst, const Operand& src, const Operand* scales, const FixpipeFields& params,
                            const AscendC::Nz2DnParams& matrices, AscendC::CO2Layout layout, bool toUb);
KUKRI_SIM_CALL void CopyOut(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& params);
KUKRI_SIM_CALL void SetScaleTable(const Operand& table, bool clearUnitFlags);
} // namespace kukri::sim::cube

namespace AscendC {

KUKRI_SIM_CALL void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride);
KUKRI_SIM_CALL void SetFixpipePreQuantFlag(uint64_t scale);

template <class T, bool setRelu = false>
KUKRI_SIM_CALL void SetFixPipeConfig(const LocalTensor<T>& scales, bool isUnitFlag = false)
{
    static_assert(!setRelu, "this chip has no ReLU table");
    kukri::sim::cube::SetScaleTable(scales, isUnitFlag);
}

template <class T>
KUKRI_SIM_CALL void SetFixPipeConfig(const LocalTensor<T>& /*reserved*/, const LocalTensor<T>& scales,
                                     bool isUnitFlag = false)
{
    kukri::sim::cube::SetScaleTable(scales, isUnitFlag);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_STORES_TO(Tensor)                                                                                    \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                           \
    KUKRI_SIM_CALL void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params)      \
    {                                                                                                                  \
        constexpr CO2Layout kLayout = config.format;                                                                   \
        kukri::sim::cube::Fixpipe(dst, src, nullptr, params, kLayout);                                                 \
    }                                                                                                                  \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t>                       \
    KUKRI_SIM_CALL void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,         \
                                const FixpipeParamsV220& params)                                                       \
    {                                                                                                                  \
        constexpr CO2Layout kLayout = config.format;                                                                   \
        const kukri::sim::Operand table = scales;                                                                      \
        kukri::sim::cube::Fixpipe(dst, src, &table, params, kLayout);                                                  \
    }                                                                                                                  \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                           \
    KUKRI_SIM_CALL void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src,                                       \
                                const FixpipeParamsArch3510<config.format>& params)                                    \
    {                                                                                                                  \
        constexpr FixpipeConfig kConfig = config;                                                                      \
        kukri::sim::cube::Fixpipe(dst, src, nullptr, params, params.Matrices(params.params), kConfig.format,           \
                                  kConfig.isToUB);                                                                     \
    }                                                                                                                  \
    template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t>                       \
    KUKRI_SIM_CALL void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,         \
                                const FixpipeParamsArch3510<config.format>& params)                                    \
    {                                                                                                                  \
        constexpr FixpipeConfig kConfig = config;                                                                      \
        const kukri::sim::Operand table = scales;                                                                      \
        kukri::sim::cube::Fixpipe(dst, src, &table, params, params.Matrices(params.params), kConfig.format,            \
                                  kConfig.isToUB);                                                                     \
    }                                                                                                                  \
    template <class T, class U>                                                                                        \
    KUKRI_SIM_CALL void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) \
    {                                                                                                                  \
        kukri::sim::cube::CopyOut(dst, src, params);                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
KUKRI_SIM_STORES_TO(GlobalTensor)
KUKRI_SIM_STORES_TO(LocalTensor)
#undef KUKRI_SIM_STORES_TO

} // namespace AscendC
