// The first-generation Ascend 910: one core with both units, no Fixpipe, and far fewer vector instructions.
#include "generations/generation.hpp"

namespace kukri::sim {

const Generation& Ascend910()
{
    using F = Feature;
    constexpr unsigned kNone = Conversion::kNone, kFive = Conversion::kFive, kOdd = Conversion::kOdd,
                       kFour = kFive & ~Conversion::kRint;
    constexpr TypeSet kHalf{Type::Half}, kWide = kFloats | TypeSet{Type::Int32};
    // clang-format off
    static const Generation& generation = *new Generation{ // outlives the program's static destructors
        1001, "Ascend 910",
        Generation::Having(F::CoupledCore, F::GlobalToL0),
        /*capacities=*/{0, 256 * kKiB, 1024 * kKiB, 64 * kKiB, 64 * kKiB, 256 * kKiB, 0, 0},
        /*keptOfUb=*/0, /*keptOfL1=*/0, /*scratchInUb=*/248 * kKiB, /*blocksInBankRow=*/2048, /*eventIds=*/4,
        /*cubeTypes=*/{Type::Half, Type::Int8},
        /*atomicTypes=*/{Type::Float},
        /*fillable=*/{Memory::L0A, Memory::L0B},
        /*paths=*/{
            {Memory::GM, Memory::UB, PIPE_MTE2, false}, {Memory::UB, Memory::GM, PIPE_MTE3, false},
            {Memory::UB, Memory::UB, PIPE_V, false}, {Memory::GM, Memory::L1, PIPE_MTE2, true},
            {Memory::UB, Memory::L1, PIPE_MTE3, false}, {Memory::L1, Memory::UB, PIPE_MTE1, true}},
        /*conversions=*/{
            {Type::Float, Type::Half, kNone | kOdd}, {Type::Float, Type::Int64, kFive},
            {Type::Half, Type::Float, kNone}, {Type::Half, Type::Int32, kFive},
            {Type::Half, Type::Int8, kNone | kFour}, {Type::Half, Type::UInt8, kNone | kFour},
            {Type::Int8, Type::Half, kNone}, {Type::UInt8, Type::Half, kNone}, {Type::Int16, Type::Half, kNone},
            {Type::Int32, Type::Float, kNone}},
        /*calls=*/{
            {"Add", kWide}, {"Sub", kWide}, {"Mul", kWide}, {"Max", kWide}, {"Min", kWide}, {"Adds", kFloats},
            {"Muls", kFloats}, {"Duplicate", kFloats | kShorts | kInts}, {"TransDataTo5HD", kBytes | kShorts | kHalf},
            {"Transpose", kShorts | kHalf},
            {"Relu", kHalf}, {"BlockReduceMax", kHalf}, {"BlockReduceMin", kHalf}, {"BlockReduceSum", kHalf},
            {"PairReduceSum", kHalf}, {"ReduceDataBlock", kHalf}, {"ReduceMax", kHalf}, {"ReduceMin", kHalf},
            {"ReducePairElem", kHalf}, {"ReduceRepeat", kHalf}, {"ReduceSum", kHalf}, {"RepeatReduceSum", kHalf},
            {"WholeReduceMax", kHalf}, {"WholeReduceMin", kHalf}, {"WholeReduceSum", kHalf}, {"Fill", kHalf},
            {"AddDeqRelu", {}}, {"AddRelu", {}}, {"AddReluCast", {}}, {"Brcb", {}}, {"CastDeq", {}},
            {"CompareScalar", {}}, {"Copy", {}}, {"CreateVecIndex", {}}, {"CrossCoreSetFlag", {}},
            {"CrossCoreWaitFlag", {}}, {"DataCacheCleanAndInvalid", {}}, {"DataCopyPad", {}}, {"Fixpipe", {}},
            {"FusedMulAdd", {}}, {"FusedMulAddRelu", {}}, {"Gather", {}}, {"GatherMask", {}}, {"Gatherb", {}},
            {"GetAccVal", {}}, {"GetCmpMask", {}}, {"GetReduceMaxMinCount", {}}, {"GetSubBlockIdx", {}},
            {"GetSubBlockNum", {}}, {"InitSocState", {}}, {"LeakyRelu", {}}, {"LoadDataWithSparse", {}},
            {"LoadDataWithTranspose", {}}, {"Maxs", {}}, {"Mins", {}}, {"MmadWithSparse", {}}, {"MrgSort", {}},
            {"MulAddDst", {}}, {"MulCast", {}}, {"SetCmpMask", {}}, {"SetDeqScale", {}}, {"SetFixPipeConfig", {}},
            {"SetFixpipeNz2ndFlag", {}}, {"SetFixpipePreQuantFlag", {}}, {"SetHF32Mode", {}}, {"SetHF32TransMode", {}},
            {"SetLoadDataBoundary", {}}, {"SetLoadDataRepeat", {}}, {"SetMaskCount", {}}, {"SetMaskNorm", {}},
            {"SetPadValue", {}}, {"ShiftLeft", {}}, {"ShiftRight", {}}, {"Sort", {}}, {"Sort32", {}}, {"SubRelu", {}},
            {"SubReluCast", {}}, {"Trap", {}}, {"printf", {}}},
    };
    // clang-format on
    return generation;
}

} // namespace kukri::sim
