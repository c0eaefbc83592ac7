// An expression as a kernel of its own:
//
//     kukri::Elementwise<Arch>{}(Output(z, {m, n}), Gelu(Input(x, {m, n}) + Input(bias, {n})));
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/epilogue/array_list.hpp"
#include "kukri/epilogue/cpu_chain.hpp"
#include "kukri/epilogue/custom.hpp"
#include "kukri/epilogue/tile_grid.hpp"

namespace kukri {

/// `Expression` saves its result: it is the type of `Save(output, value)`.
template <class ArchTag, class Expression, class Neighbour = Beside<>>
struct ElementwiseKernel {
    using Unit = VectorUnit<ArchTag, Neighbour>;
    using Checked = typename detail::CheckUb<Expression, Neighbour>::Checked;
    static_assert(Expression::kNeeds.products == 0, "Kukri: `acc`, `gate` and `up` belong in the epilogue of a Gemm");

    struct Params {
        Expression expression;
        Extents shape;
        int64_t widest = INT64_MAX; ///< of a tile
        int64_t outputBytes = 0;
    };

    /// Every core of the launch calls this. When it returns, that core's tiles are in memory.
    KUKRI_DEVICE void operator()(const Params& params) const
    {
        KUKRI_PROBE(*this);
        using Core = ThisCore<ArchTag>;
        constexpr VectorNeeds kNeeds = Expression::kNeeds;
        constexpr int64_t kMost = Unit::MostElements(kNeeds), kLeast = Unit::LeastRun(kNeeds);
        const int64_t cols = params.shape.at[Extents::kCols], cores = cols < kLeast ? 1 : Core::VectorCount();
        if (!Core::HasVectorUnit() || Core::VectorIndex() >= cores) return;
        const int64_t elements = EvenTile(CeilDiv(params.shape.Product(), cores), kMost);
        Unit unit(kNeeds, kMost);
        unit.ExpectToStore(params.outputBytes);
        const auto grid = detail::TileGrid::Cut<Unit>(params.shape, kNeeds, kMost, Min(params.widest, elements), cores);
        for (detail::TileWalk walk(grid, Core::VectorIndex(), cores); !walk.Done(); walk.Advance()) {
            detail::Scope<Unit> scope{unit, walk.Here()};
            if constexpr (kLeast > 1) scope.at.region = WithoutSliver(scope.at.region, cols, kLeast);
            detail::StoreTile(params.expression.value, scope, params.expression.output.value.array.At(scope.at));
        }
    }

private:
    /// Cuts a core's share into equal tiles, which start on whole lines of memory.
    KUKRI_DEVICE static int64_t EvenTile(int64_t share, int64_t most)
    {
        return share == 0 ? most : RoundUp(CeilDiv(share, CeilDiv(share, most)), 256);
    }
};

/// The device layer. On an NPU a call only queues the work.
template <class ArchTag>
struct Elementwise {
    Stream stream = nullptr;
    int cores = 0; ///< the most that a call may use; 0 for all

    /// The output gives the shape. If it is the only one, it may be exactly one of the inputs.
    template <class T, class Expression>
    Status operator()(const OutputArray<T>& output, const Expression& expression) const
    {
        using Kernel = ElementwiseKernel<ArchTag, decltype(Save(output, expression))>;
        typename Kernel::Params params{Save(output, expression), output.array.shape};
        detail::ArrayList arrays;
        params.expression.Visit(arrays);
        KUKRI_TRY(detail::CheckCores(cores));
        KUKRI_TRY(arrays.Check(params.shape));
        if (params.shape.Product() == 0) return {};
        params.outputBytes = arrays.OutputBytes();
        params.shape = arrays.Simplify(params.shape, false);
        // Square tiles use the whole of each cache line that a transposed input brings.
        if (std::is_same_v<ArchTag, Arch::Cpu> && arrays.IsScattered() && params.shape.at[Extents::kRows] > 1)
            params.widest = 32;
        return detail::LaunchOnVectorCores<ArchTag, Kernel>(
            CeilDiv(params.shape.Product(), Kernel::Unit::kElementsPerCore), cores, stream, params);
    }
};

} // namespace kukri
