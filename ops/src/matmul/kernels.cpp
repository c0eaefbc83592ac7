// matmul's instantiations, compiled for each architecture.
#include "matmul/launch.hpp"
#include "matmul/matmul.hpp"

namespace kukri::ops {
namespace {

template <class T, unsigned kKeys, class... Options>
Status LaunchAs(const KernelCall& call)
{
    const auto key = static_cast<GemmKey>(call.tilingKey);
    if constexpr (!kOnCpu && !kCoupled) {
        if (key == GemmKey::Split) return LaunchProduct<SplitGemm<T, Options...>>(call);
    }
    if constexpr (!kOnCpu && !kCoupled && (kKeys & GemmWork::Bit(GemmKey::SmallShape)) != 0) {
        if (key == GemmKey::SmallShape)
            return LaunchProduct<Gemm<Arch::Target, T, RuntimeTiles, Schedule<SmallShape>, Options...>>(call);
        if (key == GemmKey::Gemv) return LaunchProduct<Gemm<Arch::Target, T, Schedule<Gemv>, Options...>>(call);
    }
    if (key != GemmKey::WholeTiles) return Status::Error("matmul has no tiling key ", call.tilingKey);
    const auto& tiling = TilingOf<MatmulTiling>(call);
    return LaunchProduct<TiledGemm<T, Schedule<Batched<RuntimeSwizzle>>, Options...>>(call, [&](auto& args) {
        args.batch = {tiling.batch, tiling.strideA, tiling.strideB, tiling.strideC};
    });
}

} // namespace

Status LaunchMatmul(const KernelCall& call)
{
    const auto& tiling = TilingOf<MatmulTiling>(call);
    return WithMatmulTypes(tiling, [&](auto input, auto output) {
        return WithLayout(tiling.aColumnMajor, [&](auto a) {
            return WithLayout(tiling.bColumnMajor, [&](auto b) {
                using T = decltype(input);
                using C = decltype(output);
                constexpr unsigned kKeys =
                    MatmulTiling::KeysFor(DTypeOf<T>(), DTypeOf<C>(), std::is_same_v<decltype(a), ColumnMajor>);
                return LaunchAs<T, kKeys, ElementC<C>, Bias<Accumulator<T>>, LayoutA<decltype(a)>,
                                LayoutB<decltype(b)>>(call);
            });
        });
    });
}

} // namespace kukri::ops
