// The types and configurations of the Matmul object.
#pragma once

#include "kukri/sim/ascendc/position.hpp"

enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode : uint8_t { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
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
KUKRI_SIM_CALL constexpr MatmulConfig GetMDLConfig(bool intrinsicsCheck = false, Hints... /*hints*/)
{
    MatmulConfig config = GetNormalConfig(intrinsicsCheck);
    config.doNorm = false;
    config.doMultiDataLoad = true;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::MatmulConfig; // NOLINT(misc-unused-using-decls)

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
