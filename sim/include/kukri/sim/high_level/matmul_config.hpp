// The types and configurations of the Matmul object.
#pragma once

#include "kukri/sim/ascendc/position.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"

enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode : uint8_t { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class MatmulConfigMode : uint8_t { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };

/// It picks a schedule. Only `intrinsicsCheck` and `doMultiDataLoad` change what is legal, and none changes a result.
struct MatmulConfig {
    bool doNorm = true, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, stepM = 0, stepN = 0;
    bool enUnitFlag = true, enableInit = true, enableSetBias = true, enableEnd = true, enableGetTensorC = true;
    bool enableSetOrgShape = true, enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, enableKdimReorderLoad = false;
    BatchMode batchMode = BatchMode::NONE;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
};

template <class... Hints>
KUKRI_SIM_CALL constexpr MatmulConfig GetNormalConfig(bool intrinsicsCheck = false, Hints... /*hints*/)
{
    MatmulConfig config;
    config.intrinsicsCheck = intrinsicsCheck;
    return config;
}

template <class... Hints>
KUKRI_SIM_CALL constexpr MatmulConfig GetMDLConfig(bool intrinsicsCheck = false, bool /*batchLoop*/ = false,
                                                   uint32_t /*doMTE2Preload*/ = 0, bool /*isVecND2NZ*/ = false,
                                                   bool /*isPerTensor*/ = false, bool /*hasAntiQuantOffset*/ = false,
                                                   bool enUnitFlag = false, Hints... /*hints*/)
{
    MatmulConfig config = GetNormalConfig(intrinsicsCheck);
    config.enUnitFlag = enUnitFlag;
    config.doNorm = false;
    config.doMultiDataLoad = true;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();

// The arguments of GetMMConfig.

struct MatmulShapeParams {
    KUKRI_SIM_CALL constexpr void ApplyTo(MatmulConfig& config) const
    {
        config.singleCoreM = singleCoreM;
        config.singleCoreN = singleCoreN;
        config.singleCoreK = singleCoreK;
        config.basicM = basicM;
        config.basicN = basicN;
        config.basicK = basicK;
    }

    uint32_t singleCoreM = 0, singleCoreN = 0, singleCoreK = 0, basicM = 0, basicN = 0, basicK = 0;
};

struct MatmulQuantParams {
    KUKRI_SIM_CALL constexpr void ApplyTo(MatmulConfig& /*config*/) const {}

    bool isPerTensor = false, hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
    KUKRI_SIM_CALL constexpr void ApplyTo(MatmulConfig& config) const { config.isNBatch = isNBatch; }

    bool isNBatch = false;
    BatchMode batchMode = BatchMode::NONE;
    bool isBiasBatch = true;
};

struct MatmulFuncParams {
    KUKRI_SIM_CALL constexpr void ApplyTo(MatmulConfig& config) const { config.intrinsicsCheck = intrinsicsLimit; }

    bool intrinsicsLimit = false, enVecND2NZ = false, enableDoubleCache = false, enableL1CacheUB = false;
    uint32_t doMTE2Preload = 0;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableReuse = true, enableUBReuse = true;
};

template <MatmulConfigMode mode, class... Params>
KUKRI_SIM_CALL constexpr MatmulConfig GetMMConfig(const Params&... params)
{
    MatmulConfig config = mode == MatmulConfigMode::CONFIG_MDL || mode == MatmulConfigMode::CONFIG_SPECIALMDL
                              ? GetMDLConfig()
                              : GetNormalConfig();
    (params.ApplyTo(config), ...);
    return config;
}

/// A field that is 0 is left to the host's tiling.
struct MatmulApiStaticTiling : TCubeTiling {
    MatmulConfig cfg;
};

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::MatmulConfig, ::MatmulApiStaticTiling,
    ::GetMMConfig; // NOLINT(misc-unused-using-decls)

/// Two buffers wherever they fit, and as many K steps in each of L1's as there is room for.
template <class A, class B, class C, class Bias = C>
KUKRI_SIM_CALL constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                                  int32_t l1Bytes = 512 * 1024)
{
    MatmulApiStaticTiling t{};
    t.cfg = config;
    t.M = t.singleCoreM = config.singleCoreM;
    t.N = t.singleCoreN = config.singleCoreN;
    t.Ka = t.Kb = t.singleCoreK = config.singleCoreK;
    t.baseM = config.basicM;
    t.baseN = config.basicN;
    t.baseK = config.basicK;
    t.stepM = t.stepN = 1;
    t.isBias = config.enableSetBias ? 1 : 0;
    const int32_t lineBytes = kukri::sim::BytesOf<typename A::T>(t.baseK);
    if (t.baseM * t.baseN * lineBytes == 0) return t;
    t.dbL0A = t.baseM * lineBytes <= 32 * 1024 ? 2 : 1;
    t.dbL0B = t.baseN * lineBytes <= 32 * 1024 ? 2 : 1;
    t.dbL0C = t.baseM * t.baseN * 4 <= 64 * 1024 ? 2 : 1;
    t.stepKa = t.stepKb = Std::max(1, l1Bytes / 2 / ((t.baseM + t.baseN) * lineBytes));
    t.depthA1 = t.depthB1 = 2 * t.stepKa;
    return t;
}

template <auto copyOut = nullptr, auto copyA = nullptr, auto copyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr bool kNone = copyOut == nullptr && copyA == nullptr && copyB == nullptr;
};

template <TPosition position, CubeFormat layoutOfTile, class Element, bool transposable = false,
          LayoutMode batching = LayoutMode::NONE, bool shared = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = layoutOfTile;
    static constexpr LayoutMode layout = batching;
    static constexpr bool isTrans = transposable, ibShare = shared;
};

} // namespace AscendC

namespace matmul = AscendC; // NOLINT(misc-unused-alias-decls)
