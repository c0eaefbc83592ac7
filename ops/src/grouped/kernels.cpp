// grouped_matmul's instantiations, compiled for each architecture.
#include "grouped/launch.hpp"
#include "matmul/launch.hpp"

namespace kukri::ops {

Status LaunchGroupedMatmul(const KernelCall& call)
{
    const auto& tiling = TilingOf<GroupedTiling>(call);
    const auto finish = [&](auto& args) { args.groups = ListOf(call, tiling.groups); };
    return WithMatmulTypes(tiling, [&](auto input, auto output) {
        // Weights come either way round, and so do the activations of their gradient.
        return WithLayout(tiling.byK ? tiling.aColumnMajor : tiling.bColumnMajor, [&](auto layout) {
            using T = decltype(input);
            using C = ElementC<decltype(output)>;
            using ByM =
                TiledGemm<T, C, Bias<Accumulator<T>>, Schedule<GroupedByM<RuntimeSwizzle>>, LayoutB<decltype(layout)>>;
            using ByK =
                TiledGemm<T, C, Bias<Accumulator<T>>, Schedule<GroupedByK<RuntimeSwizzle>>, LayoutA<decltype(layout)>>;
            return tiling.byK ? LaunchProduct<ByK>(call, finish) : LaunchProduct<ByM>(call, finish);
        });
    });
}

} // namespace kukri::ops
