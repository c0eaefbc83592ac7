// Tilings and scratch sizes for the high-level vector calls. The virtual NPU works from the shape alone, and needs
// less scratch than a card.
#pragma once

#include <algorithm>
#include <tuple>

#include "graph/tensor.h"
#include "kukri/sim/host/tiling_classes.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::sim {

constexpr uint32_t kLeastScratch = 256, kMostScratch = 4096;

/// Every such query ends in `max, min`.
template <class... Args>
bool AnswerScratchQuery(Args&... args)
{
    const auto all = std::tie(args...);
    std::get<sizeof...(Args) - 2>(all) = kMostScratch;
    std::get<sizeof...(Args) - 1>(all) = kLeastScratch;
    return true;
}

inline uint32_t LastOf(const ge::Shape& shape) { return shape.GetDim(shape.GetDimNum() - 1); }
inline uint32_t RowsOf(const ge::Shape& shape) { return shape.GetShapeSize() / std::max(LastOf(shape), 1U); }

template <class Tiling>
void TileSoftMax(const ge::Shape& shape, uint32_t typeSize, Tiling& tiling)
{
    const uint32_t m = RowsOf(shape), k = LastOf(shape), block = 32 / std::max(typeSize, 1U);
    Assign(tiling, SoftMaxTiling{m, k, m * k, m, block, m * block, m, k, m * k, m, block, m * block, 1, 0, 0, 0});
}

} // namespace kukri::sim

namespace AscendC {

using TensorShape = ge::Shape;

#define KUKRI_SIM_SCRATCH_QUERY(Name)                   \
    template <class... Args>                            \
    bool Get##Name##MaxMinTmpSize(Args&&... args)       \
    {                                                   \
        return kukri::sim::AnswerScratchQuery(args...); \
    }

#define KUKRI_SIM_SCRATCH_PAIR(Name)                         \
    template <class... Args>                                 \
    uint32_t Get##Name##MinTmpSize(const Args&... /*shape*/) \
    {                                                        \
        return kukri::sim::kLeastScratch;                    \
    }                                                        \
    template <class... Args>                                 \
    uint32_t Get##Name##MaxTmpSize(const Args&... /*shape*/) \
    {                                                        \
        return kukri::sim::kMostScratch;                     \
    }

// clang-format off
#define KUKRI_SIM_SCRATCH_USERS(Query) \
    Query(Sin) Query(Cos) Query(Tan) Query(Asin) Query(Acos) Query(Atan) Query(Sinh) Query(Cosh) Query(Tanh) \
    Query(Asinh) Query(Acosh) Query(Atanh) Query(Erf) Query(Erfc) Query(Lgamma) Query(Digamma) Query(Exp) Query(Log) \
    Query(Log2) Query(Log10) Query(Power) Query(Fmod) Query(Trunc) Query(Frac) Query(Sign) Query(Floor) Query(Ceil) \
    Query(Round) Query(Xor) Query(Clamp) Query(Sigmoid) Query(Gelu) Query(SwiGLU) Query(GeGLU) Query(ReGlu) \
    Query(Arange) Query(ArithProgression) Query(CumSum) Query(LayerNorm) Query(RmsNorm) Query(BroadCast) \
    Query(Broadcast) Query(Sum) Query(Mean) Query(ReduceSum) Query(ReduceMean) Query(ReduceProd) Query(ReduceMax) \
    Query(ReduceMin) Query(ReduceAny) Query(ReduceAll) Query(AscendQuant) Query(AscendDequant) Query(AscendAntiQuant)
KUKRI_SIM_SCRATCH_USERS(KUKRI_SIM_SCRATCH_QUERY)
KUKRI_SIM_SCRATCH_PAIR(SoftMax)
KUKRI_SIM_SCRATCH_PAIR(SoftMaxFlashV2)
KUKRI_SIM_SCRATCH_PAIR(SoftMaxGrad)
KUKRI_SIM_SCRATCH_PAIR(LogSoftMax)
KUKRI_SIM_SCRATCH_PAIR(Gelu)
// clang-format on

enum class ReducePattern : uint32_t { AR, RA };

template <class Tiling>
void SoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t /*tmpBytes*/, Tiling& tiling)
{
    kukri::sim::TileSoftMax(shape, typeSize, tiling);
}

template <class Tiling>
void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t /*tmpBytes*/, Tiling& tiling)
{
    kukri::sim::TileSoftMax(shape, typeSize, tiling);
}

template <class Tiling>
void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t typeSize, uint32_t /*tmpBytes*/, Tiling& tiling,
                           bool /*isFront*/ = false)
{
    kukri::sim::TileSoftMax(shape, typeSize, tiling);
}

template <class Tiling>
void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t /*dataSize*/, uint32_t statisticSize,
                              uint32_t /*tmpBytes*/, Tiling& tiling, bool /*isUpdate*/, bool /*isBasicBlock*/ = false,
                              bool /*isFlashOutputBrc*/ = false)
{
    kukri::sim::TileSoftMax(shape, statisticSize, tiling);
}

/// The shape is {B, S, H, the real H}.
template <class Tiling>
void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t /*tmpBytes*/, uint32_t /*typeSize*/,
                              bool /*isReuseSource*/, Tiling& tiling)
{
    const auto at = [&](size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); };
    const uint32_t real = kukri::sim::LastOf(shape);
    kukri::sim::Assign(tiling, LayerNormTiling{at(0), at(1), at(2), real, {}, 1.0F / static_cast<float>(real)});
}

/// The shape is {A, R}.
template <class Tiling>
void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t /*tmpBytes*/, uint32_t /*typeSize*/,
                              bool /*isReuseSource*/, bool /*isComputeRstd*/, Tiling& tiling)
{
    kukri::sim::Assign(tiling, LayerNormSeparateTiling{kukri::sim::RowsOf(shape), kukri::sim::LastOf(shape)});
}

template <class Tiling>
bool GetRmsNormTilingInfo(const TensorShape& shape, const TensorShape& originalShape, uint32_t /*tmpBytes*/,
                          uint32_t /*typeSize*/, Tiling& tiling, bool /*isBasicBlock*/ = false)
{
    if (shape.GetDimNum() != 3 || originalShape.GetShapeSize() <= 0) return false;
    const auto at = [&](size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); };
    const uint32_t real = kukri::sim::LastOf(originalShape), rows = kukri::sim::RowsOf(shape);
    kukri::sim::Assign(tiling, RmsNormTiling{at(0), at(1), at(2), real, 1.0F / static_cast<float>(real), rows * at(2),
                                             rows, (rows + 7) / 8 * 8, 1});
    return true;
}

} // namespace AscendC
