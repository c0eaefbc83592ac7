// Ascend 950: as Atlas A2, with paths between the cube core and its vector cores, and floats of 8 and 4 bits.
#include "generations/generation.hpp"

namespace kukri::sim {

const Generation& Ascend950()
{
    using F = Feature;
    constexpr unsigned kNone = Conversion::kNone, kFive = Conversion::kFive, kOdd = Conversion::kOdd,
                       kRint = Conversion::kRint;
    // clang-format off
    static const Generation& generation = *new Generation{ // outlives the program's static destructors
        3510, "Ascend 950",
        Generation::Having(F::FractalCopies, F::WideCopies, F::RectangleLoads, F::WindowLoads, F::ColumnsInL0A,
                           F::MmadModes, F::SumsToUb, F::BlockScales, F::SelectModes, F::StaticTensors,
                           F::PipesWaitAlone, F::FlushesSubnormals),
        /*capacities=*/{0, 256 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 256 * kKiB, 4 * kKiB, 4 * kKiB},
        /*keptOfUb=*/8 * kKiB, /*keptOfL1=*/0, /*scratchInUb=*/248 * kKiB, /*blocksInBankRow=*/8192, /*eventIds=*/8,
        /*cubeTypes=*/kFp8 | TypeSet{Type::Half, Type::BFloat16, Type::Float, Type::Int8},
        /*atomicTypes=*/kNumbers | TypeSet{Type::Int8, Type::BFloat16},
        /*fillable=*/{Memory::L1},
        /*paths=*/{
            {Memory::GM, Memory::UB, PIPE_MTE2, false}, {Memory::UB, Memory::GM, PIPE_MTE3, false},
            {Memory::UB, Memory::UB, PIPE_V, false}, {Memory::GM, Memory::L1, PIPE_MTE2, true},
            {Memory::UB, Memory::L1, PIPE_MTE3, false}, {Memory::L1, Memory::BT, PIPE_MTE1, true},
            {Memory::L1, Memory::FB, PIPE_FIX, true, 64}},
        /*conversions=*/{
            {Type::Float, Type::Half, kNone | kFive | kOdd}, {Type::Float, Type::BFloat16, kFive},
            {Type::Float, Type::Float, kFive}, {Type::Float, Type::Int16, kFive}, {Type::Float, Type::Int32, kFive},
            {Type::Float, Type::Int64, kFive}, {Type::Float, Type::Fp8E4M3, kRint}, {Type::Float, Type::Fp8E5M2, kRint},
            {Type::Half, Type::Float, kNone}, {Type::Half, Type::BFloat16, kFive}, {Type::Half, Type::Int16, kFive},
            {Type::Half, Type::Int32, kFive}, {Type::Half, Type::Int8, kFive}, {Type::Half, Type::UInt8, kFive},
            {Type::Half, Type::Int4, kFive},
            {Type::BFloat16, Type::Float, kNone}, {Type::BFloat16, Type::Half, kFive}, {Type::BFloat16, Type::Int32, kFive},
            {Type::Fp8E4M3, Type::Float, kNone}, {Type::Fp8E5M2, Type::Float, kNone},
            {Type::Fp4E2M1, Type::BFloat16, kNone}, {Type::Fp4E1M2, Type::BFloat16, kNone},
            {Type::Int4, Type::Half, kNone}, {Type::Int4, Type::BFloat16, kNone}, {Type::Int4, Type::Int16, kNone},
            {Type::Int8, Type::Half, kNone}, {Type::Int8, Type::Int16, kNone}, {Type::Int8, Type::Int32, kNone},
            {Type::UInt8, Type::Half, kNone}, {Type::UInt8, Type::UInt16, kNone}, {Type::UInt8, Type::UInt32, kNone},
            {Type::Int16, Type::Half, kFive}, {Type::Int16, Type::Float, kNone}, {Type::Int16, Type::Int32, kNone},
            {Type::Int32, Type::Float, kFive}, {Type::Int32, Type::Int16, kNone}, {Type::Int32, Type::Int64, kNone},
            {Type::Int32, Type::Half, kNone | kFive | kOdd},
            {Type::Int64, Type::Int32, kNone}, {Type::Int64, Type::Float, kFive}},
        /*calls=*/{{"GetReduceMaxMinCount", {}}, {"LoadDataWithSparse", {}}, {"MmadWithSparse", {}},
                   {"SetLoadDataBoundary", {}}},
    };
    // clang-format on
    return generation;
}

} // namespace kukri::sim
