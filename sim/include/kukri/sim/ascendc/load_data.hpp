// The loads of whole fractals into L0A and L0B.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

struct LoadData2DParams {
    KUKRI_SIM_CALL LoadData2DParams() {}
    KUKRI_SIM_CALL LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t srcPitch, uint8_t sidIn, uint16_t gap,
                                    bool transpose, uint8_t mode)
        : startIndex(start),
          dstGap(gap),
          srcStride(srcPitch),
          ifTranspose(transpose),
          repeatTimes(repeats),
          sid(sidIn),
          addrMode(mode)
    {
    }

    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
    KUKRI_SIM_CALL LoadData2dTransposeParams() {}
    KUKRI_SIM_CALL LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t srcPitch, uint16_t gap,
                                             uint16_t fractalGap, uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(srcPitch),
          dstGap(gap),
          dstFracGap(fractalGap),
          addrMode(mode)
    {
    }

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

/// Its start and its source's pitch count fractals, not squares.
struct LoadData2dTransposeParamsV2 {
    KUKRI_SIM_CALL LoadData2dTransposeParamsV2() {}
    KUKRI_SIM_CALL LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t srcPitch, uint16_t gap,
                                               uint16_t dstFractalGap, uint16_t srcFractalGap, uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(srcPitch),
          dstGap(gap),
          dstFracGap(dstFractalGap),
          srcFracGap(srcFractalGap),
          addrMode(mode)
    {
    }

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadData2DParamsV2 {
    KUKRI_SIM_CALL LoadData2DParamsV2() {}
    KUKRI_SIM_CALL LoadData2DParamsV2(uint32_t mStart, uint32_t kStart, uint16_t mCount, uint16_t kCount,
                                      int32_t srcPitch, uint16_t dstPitch, bool transpose, uint8_t sidIn)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(mCount),
          kStep(kCount),
          srcStride(srcPitch),
          dstStride(dstPitch),
          ifTranspose(transpose),
          sid(sidIn)
    {
    }

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    KUKRI_SIM_CALL LoadData2DMxParams() {}
    KUKRI_SIM_CALL LoadData2DMxParams(uint16_t xStart, uint16_t yStart, uint8_t xCount, uint8_t yCount,
                                      uint16_t srcPitch, uint16_t dstPitch)
        : xStartPosition(xStart),
          yStartPosition(yStart),
          xStep(xCount),
          yStep(yCount),
          srcStride(srcPitch),
          dstStride(dstPitch)
    {
    }

    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;
};

} // namespace AscendC

namespace kukri::sim {

namespace cube {
KUKRI_SIM_CALL void Load2D(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params);
KUKRI_SIM_CALL void LoadSquares(const Operand& dst, const Operand& src,
                                const AscendC::LoadData2dTransposeParamsV2& params, bool inFractals);
KUKRI_SIM_CALL void LoadRectangle(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params);
KUKRI_SIM_CALL void LoadScaled(const Operand& dst, const Operand& src, const Operand& scales,
                               const AscendC::LoadData2DParamsV2& params, const AscendC::LoadData2DMxParams& tiles);
KUKRI_SIM_CALL void LoadSparse(const Operand& dst, const Operand& src, const Operand& indices,
                               const AscendC::LoadData2DParams& params);
} // namespace cube

} // namespace kukri::sim

namespace AscendC {

template <class T>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params)
{
    kukri::sim::cube::Load2D(dst, src, params);
}

template <class T>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params)
{
    kukri::sim::cube::Load2D(dst, src, params);
}

template <class T = int8_t, class U = uint8_t>
KUKRI_SIM_CALL void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LocalTensor<U>& indices, const LoadData2DParams& params)
{
    kukri::sim::cube::LoadSparse(dst, src, indices, params);
}

template <class T>
KUKRI_SIM_CALL void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                          const LoadData2dTransposeParams& params)
{
    kukri::sim::cube::LoadSquares(
        dst, src,
        {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, params.dstFracGap, 0, params.addrMode},
        false);
}

template <class T>
KUKRI_SIM_CALL void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                          const LoadData2dTransposeParamsV2& params)
{
    kukri::sim::cube::LoadSquares(dst, src, params, true);
}

template <class T>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& params)
{
    kukri::sim::cube::LoadRectangle(dst, src, params);
}

template <class T>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParamsV2& params)
{
    kukri::sim::cube::LoadRectangle(dst, src, params);
}

template <class T, class U = T, class Scale = fp8_e8m0_t>
KUKRI_SIM_CALL void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scales,
                             const LoadData2DParamsV2& params, const LoadData2DMxParams& tiles)
{
    kukri::sim::cube::LoadScaled(dst, src, scales, params, tiles);
}

} // namespace AscendC
