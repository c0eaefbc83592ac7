// The main loop of a CPU core. Packing and register tiles are compiled code in the SIMD core, which keeps this
// template quick to instantiate and lets the instruction set be chosen at run time. So it only translates.
#pragma once

#include "kukri/arch/cpu.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/task.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri {

template <class L1, class A, class B, class C, class BiasElement>
struct CpuBlock {
    using ArchTag = Arch::Cpu;
    using Params = GemmArguments<A, B, C, BiasElement>;
    using Rules = detail::CpuTileRules;
    using T = std::conditional_t<kIsInteger<typename A::Element>, int8_t,
                                 std::conditional_t<kIsSmallFloat<typename A::Element>, float, typename A::Element>>;
    using Sum = Accumulator<T>;
    static constexpr bool kRuntimeTiles = std::is_same_v<L1, RuntimeTiles>;

    /// Whether the SIMD core takes an operand as it lies.
    template <class Operand>
    static constexpr bool kReads =
        std::is_same_v<typename Operand::Element, T>&& kIsOneOf<typename Operand::Layout, RowMajor, ColumnMajor>;

    static Tiling TilingOf(const Params& params) { return kRuntimeTiles ? params.tiling : Tiling{L1::Shape()}; }

    static Status CanImplement([[maybe_unused]] const Params& params)
    {
        if constexpr (Params::kPrepacked) {
            if (params.b == nullptr) return Status::Error("B is null");
            if (params.b->Rows() != params.shape.k || params.b->Cols() != params.shape.n) {
                return Status::Error("B was packed as ", params.b->Rows(), 'x', params.b->Cols(), ", but K x N is ",
                                     params.shape.k, 'x', params.shape.n);
            }
        }
        return {};
    }

    /// A task as the SIMD core takes it, without C and without the operands that it cannot read.
    static simd::GemmProblem ProblemOf(const Params& params, const Task& task)
    {
        simd::GemmProblem problem;
        problem.m = task.tile.rows;
        problem.n = task.tile.cols;
        problem.k = task.depth;
        problem.input = DTypeOf<T>();
        if constexpr (kReads<A>) problem.a = Refer(params.MatrixA(), task.offsets.a, task.tile.row, task.k);
        if constexpr (kReads<B>) problem.b = Refer(params.MatrixB(), task.offsets.b, task.k, task.tile.col);
        if constexpr (Params::kPrepacked) problem.packedB = params.b;
        if constexpr (Params::kHasBias) {
            if (params.bias.data != nullptr)
                problem.bias = (const void*)(params.bias.data + task.offsets.bias + task.tile.col);
            problem.biasType = DTypeOf<BiasElement>();
        }
        return problem;
    }

private:
    template <class View>
    static simd::MatrixRef Refer(const View& matrix, int64_t offset, int64_t row, int64_t col)
    {
        const auto* first = matrix.address.pointer;
        return {first == nullptr ? nullptr : (const void*)(first + offset + matrix.layout.Offset(row, col)),
                matrix.layout.Offset(1, 0), matrix.layout.Offset(0, 1)};
    }
};

} // namespace kukri
