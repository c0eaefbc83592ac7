// The tiling structs that host and kernel share.
#pragma once

#include <cstdint>

// Each lists its fields as Field(type, name), so that the host's classes with accessors come from the same list.
// clang-format off
#define KUKRI_SIM_CUBE_TILING(Field) \
    Field(int32_t, usedCoreNum) Field(int32_t, M) Field(int32_t, N) Field(int32_t, Ka) Field(int32_t, Kb) \
    Field(int32_t, singleCoreM) Field(int32_t, singleCoreN) Field(int32_t, singleCoreK) \
    Field(int32_t, baseM) Field(int32_t, baseN) Field(int32_t, baseK) Field(int32_t, depthA1) Field(int32_t, depthB1) \
    Field(int32_t, stepM) Field(int32_t, stepN) Field(int32_t, isBias) Field(int32_t, transLength) \
    Field(int32_t, iterateOrder) Field(int32_t, shareMode) Field(int32_t, shareL1Size) Field(int32_t, shareL0CSize) \
    Field(int32_t, shareUbSize) Field(int32_t, batchM) Field(int32_t, batchN) Field(int32_t, singleBatchM) \
    Field(int32_t, singleBatchN) Field(int32_t, stepKa) Field(int32_t, stepKb) Field(int32_t, depthAL1CacheUB) \
    Field(int32_t, depthBL1CacheUB) Field(int32_t, dbL0A) Field(int32_t, dbL0B) Field(int32_t, dbL0C) \
    Field(int32_t, ALayoutInfoB) Field(int32_t, ALayoutInfoS) Field(int32_t, ALayoutInfoN) \
    Field(int32_t, ALayoutInfoG) Field(int32_t, ALayoutInfoD) Field(int32_t, BLayoutInfoB) \
    Field(int32_t, BLayoutInfoS) Field(int32_t, BLayoutInfoN) Field(int32_t, BLayoutInfoG) \
    Field(int32_t, BLayoutInfoD) Field(int32_t, CLayoutInfoB) Field(int32_t, CLayoutInfoS1) \
    Field(int32_t, CLayoutInfoN) Field(int32_t, CLayoutInfoG) Field(int32_t, CLayoutInfoS2) \
    Field(int32_t, BatchNum) Field(int32_t, mxTypePara)

#define KUKRI_SIM_SOFTMAX_TILING(Field) \
    Field(uint32_t, srcM) Field(uint32_t, srcK) Field(uint32_t, srcSize) Field(uint32_t, outMaxM) \
    Field(uint32_t, outMaxK) Field(uint32_t, outMaxSize) Field(uint32_t, splitM) Field(uint32_t, splitK) \
    Field(uint32_t, splitSize) Field(uint32_t, reduceM) Field(uint32_t, reduceK) Field(uint32_t, reduceSize) \
    Field(uint32_t, rangeM) Field(uint32_t, tailM) Field(uint32_t, tailSplitSize) Field(uint32_t, tailReduceSize)

#define KUKRI_SIM_ROWS_TILING(Field) \
    Field(uint32_t, bLength) Field(uint32_t, sLength) Field(uint32_t, hLength) Field(uint32_t, originalHLength)

#define KUKRI_SIM_RMS_NORM_TILING(Field) \
    KUKRI_SIM_ROWS_TILING(Field) Field(float, reciprocalOfHLength) Field(uint32_t, mainBshLength) \
    Field(uint32_t, mainBsLength) Field(uint32_t, mainBsLengthAlign) Field(uint32_t, loopRound) \
    Field(uint32_t, inputTailPos) Field(uint32_t, tailBshLength) Field(uint32_t, tailBsLength)

#define KUKRI_SIM_LAYER_NORM_TILING(Field) \
    KUKRI_SIM_ROWS_TILING(Field) Field(kukri::sim::Chunking, chunking) Field(float, lastDimValueBack)

#define KUKRI_SIM_SEPARATE_TILING(Field) \
    Field(uint32_t, aLength) Field(uint32_t, rLength) Field(kukri::sim::Chunking, chunking)

#define KUKRI_SIM_TILINGS(Struct) \
    Struct(TCubeTiling, KUKRI_SIM_CUBE_TILING) \
    Struct(SoftMaxTiling, KUKRI_SIM_SOFTMAX_TILING) \
    Struct(LogSoftMaxTiling, KUKRI_SIM_SOFTMAX_TILING) \
    Struct(RmsNormTiling, KUKRI_SIM_RMS_NORM_TILING) \
    Struct(LayerNormTiling, KUKRI_SIM_LAYER_NORM_TILING) \
    Struct(LayerNormSeparateTiling, KUKRI_SIM_SEPARATE_TILING)
// clang-format on

namespace kukri::sim {
/// How the vendor's library cuts its work into pieces, which changes no result.
struct Chunking {
    uint32_t words[21];
};
} // namespace kukri::sim

// NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-using-decls)
#define KUKRI_SIM_FIELD(Type, name) Type name = {};
#define KUKRI_SIM_PLAIN_TILING(Name, Fields) \
    namespace AscendC::tiling {              \
    struct Name {                            \
        Fields(KUKRI_SIM_FIELD)              \
    };                                       \
    }                                        \
    using AscendC::tiling::Name;             \
    namespace AscendC {                      \
    using tiling::Name;                      \
    }
KUKRI_SIM_TILINGS(KUKRI_SIM_PLAIN_TILING)
// NOLINTEND(bugprone-macro-parentheses,misc-unused-using-decls)
