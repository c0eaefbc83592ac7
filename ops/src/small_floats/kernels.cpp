// The descriptions of fp8_matmul and mx_matmul, compiled for each architecture that has their types.
#include "product/launch.hpp"
#include "small_floats/small_floats.hpp"

namespace kukri::ops {
namespace {

template <class T, class C, class... Options>
using SmallGemm = TiledGemm<T, ElementC<C>, LayoutB<ColumnMajor>, Schedule<RuntimeSwizzle>, Options...>;

template <class T, class C>
Status MultiplyFp8(const KernelCall& call)
{
    const auto& tiling = TilingOf<SmallFloatTiling>(call);
    const auto perColumn = [&](int input, int64_t count) { return Optional(PerColumn(In<float>(call, input), count)); };
    const auto epilogue =
        Activate(acc * Optional(PerRow(In<float>(call, 3), tiling.scalePerToken ? tiling.shape.m : 1)) *
                         perColumn(2, tiling.scalePerChannel ? tiling.shape.n : 1) +
                     perColumn(4, tiling.shape.n),
                 tiling.activation);
    return LaunchProduct<SmallGemm<T, C, Epilogue<decltype(epilogue)>>>(call,
                                                                        [&](auto& args) { args.epilogue = epilogue; });
}

template <class T, class C>
Status MultiplyMx(const KernelCall& call)
{
    const auto& tiling = TilingOf<SmallFloatTiling>(call);
    return LaunchProduct<SmallGemm<Mx<T>, C, Bias<float>>>(call, [&](auto& args) {
        args.a = {{In<T>(call, 0), tiling.lda}, In<Float8E8M0>(call, 3)};
        args.b = {{In<T>(call, 1), tiling.ldb}, In<Float8E8M0>(call, 2)};
    });
}

} // namespace

Status LaunchSmallFloatProduct(const KernelCall& call)
{
    const auto& tiling = TilingOf<SmallFloatTiling>(call);
    return WithFloatType(tiling.output, [&](auto output) {
        using C = decltype(output);
        if constexpr (kMultiplies<Float8E4M3>) {
            return tiling.inBlocks
                       ? WithFormat(tiling.format, [&](auto type) { return MultiplyMx<decltype(type), C>(call); })
                       : WithFp8(tiling.format, [&](auto type) { return MultiplyFp8<decltype(type), C>(call); });
        } else {
            return Status::Error("this chip's cube has no 8-bit floats");
        }
    });
}

} // namespace kukri::ops
