// Atlas A2 and A3: a cube core and two vector cores that share only GM.
#include "generations/generation.hpp"

namespace kukri::sim {

const Generation& AtlasA2()
{
    using F = Feature;
    constexpr unsigned kNone = Conversion::kNone, kFive = Conversion::kFive, kOdd = Conversion::kOdd;
    // clang-format off
    static const Generation& generation = *new Generation{ // outlives the program's static destructors
        2201, "Atlas A2",
        Generation::Having(F::FractalCopies, F::GlobalToL0, F::WindowLoads, F::MmadModes, F::SelectModes, F::StaticTensors),
        /*capacities=*/{0, 192 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 128 * kKiB, kKiB, 2 * kKiB},
        /*keptOfUb=*/256, /*keptOfL1=*/256, /*scratchInUb=*/184 * kKiB, /*blocksInBankRow=*/2048, /*eventIds=*/8,
        /*cubeTypes=*/{Type::Half, Type::BFloat16, Type::Float, Type::Int8, Type::Int4},
        /*atomicTypes=*/kNumbers | TypeSet{Type::Int8, Type::BFloat16},
        /*fillable=*/{Memory::L1, Memory::L0A, Memory::L0B},
        /*paths=*/{
            {Memory::GM, Memory::UB, PIPE_MTE2, false}, {Memory::UB, Memory::GM, PIPE_MTE3, false},
            {Memory::UB, Memory::UB, PIPE_V, false}, {Memory::GM, Memory::L1, PIPE_MTE2, true},
            {Memory::L1, Memory::GM, PIPE_MTE3, true}, {Memory::L1, Memory::BT, PIPE_MTE1, true, 64},
            {Memory::L1, Memory::FB, PIPE_FIX, true, 128}},
        /*conversions=*/{
            {Type::Float, Type::Half, kNone | kFive | kOdd}, {Type::Float, Type::BFloat16, kFive},
            {Type::Float, Type::Float, kFive}, {Type::Float, Type::Int16, kFive}, {Type::Float, Type::Int32, kFive},
            {Type::Float, Type::Int64, kFive},
            {Type::Half, Type::Float, kNone}, {Type::Half, Type::Int16, kFive}, {Type::Half, Type::Int32, kFive},
            {Type::Half, Type::Int8, kNone | kFive}, {Type::Half, Type::UInt8, kNone | kFive},
            {Type::Half, Type::Int4, kNone | kFive},
            {Type::BFloat16, Type::Float, kNone}, {Type::BFloat16, Type::Int32, kFive},
            {Type::Int4, Type::Half, kNone}, {Type::Int8, Type::Half, kNone}, {Type::UInt8, Type::Half, kNone},
            {Type::Int16, Type::Half, kNone | kFive}, {Type::Int16, Type::Float, kNone},
            {Type::Int32, Type::Float, kNone | kFive}, {Type::Int32, Type::Int16, kNone}, {Type::Int32, Type::Int64, kNone},
            {Type::Int32, Type::Half, kNone | kFive | kOdd},
            {Type::Int64, Type::Int32, kNone}, {Type::Int64, Type::Float, kFive}},
        /*calls=*/{},
    };
    // clang-format on
    return generation;
}

} // namespace kukri::sim
