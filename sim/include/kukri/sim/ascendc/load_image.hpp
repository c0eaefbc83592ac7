// The 3D loads, which unfold an image on its way into L0A or L0B.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace kukri::sim {

/// The fields of LoadData3DParamsV2 that do not depend on the element type.
struct Load3DFields {
    uint8_t padList[4] = {}; // left, right, top, bottom
    uint16_t l1H = 0, l1W = 0, channelSize = 0;
    uint16_t kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

/// The same of LoadData3DParamsV1.
struct Load3DFieldsV1 {
    uint8_t padList[4] = {};
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0, fetchFilterW = 0, fetchFilterH = 0;
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    int16_t leftTopW = 0, leftTopH = 0;
};

namespace cube {
KUKRI_SIM_CALL void Load3D(const Operand& dst, const Operand& src, const Load3DFields& params, bool setImage);
KUKRI_SIM_CALL void Load3D(const Operand& dst, const Operand& src, const Load3DFieldsV1& params, bool setImage);
} // namespace cube

KUKRI_SIM_CALL void SetLoadPadding(uint64_t bits);

} // namespace kukri::sim

namespace AscendC {

template <class T>
struct LoadData3DParamsV1 : kukri::sim::Load3DFieldsV1 {
    KUKRI_SIM_CALL LoadData3DParamsV1() {}
    KUKRI_SIM_CALL LoadData3DParamsV1(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t group,
                                      uint8_t tapW, uint8_t tapH, int16_t x, int16_t y, uint8_t stepW, uint8_t stepH,
                                      uint8_t tapsW, uint8_t tapsH, uint8_t dilationW, uint8_t dilationH,
                                      uint8_t dstPitch, uint8_t mode, uint8_t repeats, uint8_t compact, T pad)
        : Load3DFieldsV1{{pads[0], pads[1], pads[2], pads[3]},
                         stepW,
                         stepH,
                         tapsW,
                         tapsH,
                         dilationW,
                         dilationH,
                         dstPitch,
                         mode,
                         repeats,
                         compact,
                         tapW,
                         tapH,
                         height,
                         width,
                         group,
                         x,
                         y},
          padValue(pad)
    {
    }

    T padValue{};
};

template <class T>
struct LoadData3DParamsV2 : kukri::sim::Load3DFields {
    KUKRI_SIM_CALL LoadData3DParamsV2() {}
    KUKRI_SIM_CALL LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels,
                                      uint16_t kExtent, uint16_t mExtent, uint16_t kStart, uint16_t mStart,
                                      uint8_t stepW, uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW,
                                      uint8_t dilationH, bool transpose, bool smallK, T pad, bool wideFilter = false,
                                      bool tallFilter = false, bool rightImage = false)
        : Load3DFields{{pads[0], pads[1], pads[2], pads[3]},
                       height,
                       width,
                       channels,
                       kExtent,
                       mExtent,
                       kStart,
                       mStart,
                       stepW,
                       stepH,
                       tapsW,
                       tapsH,
                       dilationW,
                       dilationH,
                       transpose,
                       smallK,
                       wideFilter,
                       tallFilter,
                       rightImage},
          padValue(pad)
    {
    }

    T padValue{};
};

struct LoadData3DParamsV2Pro {
    KUKRI_SIM_CALL LoadData3DParamsV2Pro() {}
    KUKRI_SIM_CALL LoadData3DParamsV2Pro(uint16_t channels, bool transpose, bool smallK, bool wideFilter,
                                         bool tallFilter, bool rightImage, uint64_t window, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightImage),
          extConfig(window),
          filterConfig(filter)
    {
    }

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
    KUKRI_SIM_CALL LoadDataRepeatParam() {}
    KUKRI_SIM_CALL LoadDataRepeatParam(uint16_t pitch, uint8_t windows, uint8_t mode)
        : repeatStride(pitch), repeatTime(windows), repeatMode(mode)
    {
    }

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
};

struct LoadDataRepeatParamWithStride {
    KUKRI_SIM_CALL LoadDataRepeatParamWithStride() {}
    KUKRI_SIM_CALL LoadDataRepeatParamWithStride(uint16_t pitch, uint8_t windows, uint8_t mode, uint16_t dstPitch)
        : repeatStride(pitch), repeatTime(windows), repeatMode(mode), dstStride(dstPitch)
    {
    }

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;
};

struct IsResetLoad3dConfig {
    KUKRI_SIM_CALL constexpr IsResetLoad3dConfig(bool setImage, bool setPadding)
        : isSetFMatrix(setImage), isSetPadding(setPadding)
    {
    }

    bool isSetFMatrix, isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

KUKRI_SIM_CALL void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode);
KUKRI_SIM_CALL void SetLoadDataRepeat(const LoadDataRepeatParam& params);
KUKRI_SIM_CALL void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params);
KUKRI_SIM_CALL void SetLoadDataBoundary(uint32_t bytes);

template <class T>
KUKRI_SIM_CALL void SetLoadDataPaddingValue(T value)
{
    kukri::sim::SetLoadPadding(kukri::sim::BitsOf(value));
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params)
{
    if constexpr (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    kukri::sim::cube::Load3D(dst, src, params, config.isSetFMatrix);
}

template <class T>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params)
{
    const uint64_t window = params.extConfig, filter = params.filterConfig;
    kukri::sim::cube::Load3D(dst, src,
                             {{},
                              0,
                              0,
                              params.channelSize,
                              uint16_t(window),
                              uint16_t(window >> 16),
                              uint16_t(window >> 32),
                              uint16_t(window >> 48),
                              uint8_t(filter),
                              uint8_t(filter >> 8),
                              uint8_t(filter >> 16),
                              uint8_t(filter >> 24),
                              uint8_t(filter >> 32),
                              uint8_t(filter >> 40),
                              params.enTranspose,
                              params.enSmallK,
                              params.filterSizeW,
                              params.filterSizeH,
                              params.fMatrixCtrl},
                             false);
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
KUKRI_SIM_CALL void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV1<U>& params)
{
    if constexpr (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    kukri::sim::cube::Load3D(dst, src, params, config.isSetFMatrix);
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = PrimT<T>>
KUKRI_SIM_CALL void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                       const LoadData3DParamsV2<U>& params)
{
    static_assert(KUKRI_SIM_ARCH == 3510 || sizeof(T) == 0, "only the 950 has LoadDataWithStride");
    LoadData<T, config>(dst, src, params);
}

} // namespace AscendC
