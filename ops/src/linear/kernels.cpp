// The fused products' descriptions, compiled for each architecture.
#include "linear/linear.hpp"
#include "product/launch.hpp"

namespace kukri::ops {
namespace {

template <class T>
auto InputFor(const KernelCall& call, const Term& term)
{
    const GemmShape& shape = TilingOf<LinearTiling>(call).shape;
    return Input(term.input < 0 ? nullptr : In<T>(call, term.input), {shape.m, shape.n},
                 {term.rowStride, term.colStride});
}

template <class OfB>
constexpr bool kPacked = std::is_same_v<OfB, LayoutB<Prepacked>>;

template <class T, class OfB, class... Options>
using FusedGemm = std::conditional_t<kPacked<OfB>, TiledGemm<T, OfB, Bias<float>, Options...>,
                                     SplitGemm<T, OfB, Bias<float>, Options...>>;

/// A is always row-major, which halves the instantiations.
template <class T, class C, class OfB>
Status Linear(const KernelCall& call)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    if constexpr (kPacked<OfB>) {
        if (tiling.Only(Activation::None)) return LaunchProduct<FusedGemm<T, OfB, ElementC<C>>>(call);
    } else if (tiling.Only(Activation::Relu)) {
        using Rectified = Epilogue<decltype(Relu(acc))>;
        return LaunchProduct<TiledGemm<T, ElementC<C>, Bias<float>, OfB, Schedule<RuntimeSwizzle>, Rectified>>(call);
    }
    const auto sums = acc * When(tiling.alpha != 1, tiling.alpha) * Optional(InputFor<float>(call, tiling.rowScale)) *
                          Optional(InputFor<float>(call, tiling.columnScale)) +
                      Optional(InputFor<float>(call, tiling.lateBias));
    const auto before =
        Optional(Output(tiling.savesSums ? Out<C>(call, 1) : nullptr, {tiling.shape.m, tiling.shape.n}));
    const auto epilogue = Activate(Save(before, sums), tiling.activation) +
                          When(tiling.Adds(), InputFor<T>(call, tiling.residual) * When(tiling.beta != 1, tiling.beta));
    return LaunchProduct<FusedGemm<T, OfB, ElementC<C>, Epilogue<decltype(epilogue)>>>(
        call, [&](auto& args) { args.epilogue = epilogue; });
}

/// Calls `launch(T{}, LayoutB<...>{})`.
template <class Launch>
Status WithOperands(const KernelCall& call, const Launch& launch)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    return WithMultipliedType(tiling.input, [&](auto type) {
        return WithLayout(tiling.bColumnMajor, [&](auto layout) { return launch(type, LayoutB<decltype(layout)>{}); });
    });
}

/// The same, where the weights may be packed.
template <class Launch>
Status WithWeights(const KernelCall& call, const Launch& launch)
{
    if constexpr (kOnCpu) {
        const auto packed = [&](auto type) { return launch(type, LayoutB<Prepacked>{}); };
        if (call.packed != nullptr) return WithFloatType(TilingOf<LinearTiling>(call).input, packed);
    }
    return WithOperands(call, launch);
}

} // namespace

Status LaunchLinear(const KernelCall& call)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    if (tiling.Only(Activation::None) && call.packed == nullptr) return LaunchMatmul(call);
    return WithWeights(call, [&](auto type, auto b) {
        using T = decltype(type);
        return tiling.output == tiling.input ? Linear<T, T, decltype(b)>(call) : Linear<T, float, decltype(b)>(call);
    });
}

#if KUKRI_ARCH != 1001
Status LaunchSwiGlu(const KernelCall& call)
{
    return WithWeights(call, [&](auto type, auto b) {
        return LaunchProduct<FusedGemm<decltype(type), decltype(b), Epilogue<decltype(Silu(gate) * up)>>>(call);
    });
}

Status LaunchMaskedMatmul(const KernelCall& call)
{
    const GemmShape& shape = TilingOf<LinearTiling>(call).shape;
    return WithOperands(call, [&](auto type, auto b) {
        return LaunchProduct<TiledGemm<decltype(type), decltype(b), Masked>>(call, [&](auto& args) {
            args.mask = {In<uint8_t>(call, 2), shape.m, CeilDiv(shape.n, 8)};
        });
    });
}
#endif

} // namespace kukri::ops
