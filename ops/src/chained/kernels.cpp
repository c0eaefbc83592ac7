// The instantiations of matmul_nz and linear_chain, compiled for each architecture.
#include "chained/chained.hpp"
#include "kukri/elementwise/elementwise.hpp"
#include "product/launch.hpp"

namespace kukri::ops {
namespace {

template <class T, class OfA>
Status MultiplyNz(const KernelCall& call)
{
    const auto& tiling = TilingOf<NzTiling>(call);
    using Order = Schedule<RuntimeSwizzle>;
    if (!tiling.cIsNz) return LaunchProduct<TiledGemm<T, Order, LayoutA<OfA>, LayoutB<zN<T>>>>(call);
    const int64_t m = tiling.shape.m, lines = RoundUp(m, 16), groups = tiling.shape.n / 16;
    if (m < lines && groups > 0) { // the product does not write the padding
        KUKRI_TRY(Elementwise<Arch::Target>{call.stream}(
            Output(Out<T>(call) + m * 16, {groups, (lines - m) * 16}, {lines * 16, 1}), 0.0F));
    }
    return LaunchProduct<TiledGemm<T, Order, LayoutA<OfA>, LayoutB<zN<T>>, LayoutC<zN<T>>>>(call);
}

template <class T>
Status Chain(const KernelCall& call)
{
    const auto& tiling = TilingOf<ChainTiling>(call);
    using Matmul = TiledGemm<T, Schedule<RuntimeSwizzle>, Prologue<BackToBack>, LayoutB<ColumnMajor>, Bias<float>>;
    return LaunchProduct<Matmul>(call, [&](auto& args) {
        args.a = {
            {In<T>(call, 0), tiling.lda}, {In<T>(call, 1), tiling.ldw}, tiling.depth, In<float>(call, 3), tiling.relu};
    });
}

} // namespace

Status LaunchMatmulNz(const KernelCall& call)
{
    const auto& tiling = TilingOf<NzTiling>(call);
    const auto launch = [&](auto type) {
        using T = decltype(type);
        return tiling.aIsNz ? MultiplyNz<T, zN<T>>(call) : MultiplyNz<T, RowMajor>(call);
    };
    return tiling.input == DType::Float16 ? launch(half{}) : launch(bfloat16_t{});
}

Status LaunchLinearChain(const KernelCall& call)
{
    return TilingOf<ChainTiling>(call).input == DType::Float16 ? Chain<half>(call) : Chain<bfloat16_t>(call);
}

} // namespace kukri::ops
