// The main loop of a CPU core. Packing and register tiles are compiled code in the SIMD core, which keeps this
// template quick to instantiate and lets the instruction set be chosen at run time.
#pragma once

#include "kukri/arch/cpu.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri {

template <class L1, class A, class B, class C, class BiasElement>
class CpuBlock {
public:
    using ArchTag = Arch::Cpu;
    using Params = GemmArguments<A, B, C, BiasElement>;
    using Rules = detail::CpuTileRules;
    static constexpr bool kRuntimeTiles = std::is_same_v<L1, RuntimeTiles>;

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

    /// How many of `available` cores are worth waking.
    static int CoresFor(const Params& params, int available)
    {
        const bool alone = available == 1 || simd::GemmPlan::IsTiny(params.shape.m, params.shape.n, params.shape.k);
        return alone ? 1 : Plan(params, available).Workers();
    }

    // A lone core plans for all threads that it is allowed: a deep product has one tile, and spreads it itself.
    explicit CpuBlock(const Params& params) : plan_(Plan(params, Threads(params))) {}

    static int Threads(const Params& params)
    {
        return ThisCore<ArchTag>::Count() > 1 ? static_cast<int>(ThisCore<ArchTag>::Count()) : params.cores;
    }

    GemmShape Tile() const { return {plan_.TileRows(), plan_.TileCols(), 0}; }

    /// Computes one tile of C.
    void operator()(const Region& tile) const { plan_.Multiply({tile.row, tile.col, tile.rows, tile.cols}); }

    /// The arguments as the SIMD core takes them.
    static simd::GemmProblem ProblemOf(const Params& params)
    {
        simd::GemmProblem problem;
        problem.m = params.shape.m;
        problem.n = params.shape.n;
        problem.k = params.shape.k;
        problem.input = DTypeOf<typename A::Element>();
        problem.output = DTypeOf<typename C::Element>();
        problem.a = Refer(params.MatrixA());
        if constexpr (Params::kPrepacked) {
            problem.packedB = params.b;
        } else {
            problem.b = Refer(params.MatrixB());
        }
        problem.c = (void*)params.c.data;
        problem.ldc = params.MatrixC().layout.pitch;
        if constexpr (Params::kHasBias) {
            problem.bias = (const void*)params.bias.data;
            problem.biasType = DTypeOf<BiasElement>();
        }
        return problem;
    }

private:
    template <class View>
    static simd::MatrixRef Refer(const View& matrix)
    {
        return {(const void*)matrix.address.pointer, matrix.layout.Offset(1, 0), matrix.layout.Offset(0, 1)};
    }

    static simd::GemmPlan Plan(const Params& params, int threads)
    {
        const GemmShape tile = TilingOf(params).l1;
        return simd::GemmPlan(ProblemOf(params), {threads, tile.m, tile.n, tile.k});
    }

    simd::GemmPlan plan_;
};

} // namespace kukri
