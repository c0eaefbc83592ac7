// The fused products' descriptions, compiled for each architecture.
#include "backend/dispatch.hpp"
#include "kukri/gemm/gemm.hpp"
#include "linear/linear.hpp"

namespace kukri::ops {
namespace {

/// `finish(args)` fills in what the options add. A is always row-major, which halves the instantiations.
template <class T, class C, class... Options, class Finish>
Status Run(const KernelCall& call, const float* bias, const Finish& finish)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    const auto run = [&](auto layout) {
        using Matmul = Gemm<Arch::Target, T, ElementC<C>, Bias<float>, LayoutB<decltype(layout)>, Options...>;
        typename Matmul::Arguments args{{tiling.shape,
                                         {In<T>(call, tiling.a), tiling.lda},
                                         {In<T>(call, tiling.b), tiling.ldb},
                                         Out<C>(call),
                                         bias}};
        finish(args);
        return Matmul{}(args);
    };
    return tiling.bColumnMajor ? run(ColumnMajor{}) : run(RowMajor{});
}

template <class T>
auto InputFor(const KernelCall& call, const Term& term)
{
    const GemmShape& shape = TilingOf<LinearTiling>(call).shape;
    return Input(term.input < 0 ? nullptr : In<T>(call, term.input), {shape.m, shape.n},
                 {term.rowStride, term.colStride});
}

template <class T, class C>
Status Linear(const KernelCall& call)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    const auto bias = InputFor<float>(call, tiling.bias);
    const bool scaled = tiling.alpha != 1 || tiling.rowScale.input >= 0 || tiling.columnScale.input >= 0;
    const bool adds = tiling.residual.input >= 0 && tiling.beta != 0;
    // The multiply adds a bias for nothing, unless a scale must come first.
    const float* early = scaled || tiling.bias.input < 0 ? nullptr : In<float>(call, tiling.bias.input);
    if (!scaled && !adds && !tiling.savesSums) {
        if (tiling.activation.function == Activation::None)
            return Run<T, C, Epilogue<decltype(acc)>>(call, early, [](auto&) {});
        if (tiling.activation.function == Activation::Relu)
            return Run<T, C, Epilogue<decltype(Relu(acc))>>(call, early, [](auto&) {});
    }

    const auto sums = acc * When(tiling.alpha != 1, tiling.alpha) * Optional(InputFor<float>(call, tiling.rowScale)) *
                          Optional(InputFor<float>(call, tiling.columnScale)) +
                      When(scaled && tiling.bias.input >= 0, bias);
    const auto before =
        Optional(Output(tiling.savesSums ? Out<C>(call, 1) : nullptr, {tiling.shape.m, tiling.shape.n}));
    const auto epilogue = Activate(Save(before, sums), tiling.activation) +
                          When(adds, InputFor<T>(call, tiling.residual) * When(tiling.beta != 1, tiling.beta));
    return Run<T, C, Epilogue<decltype(epilogue)>>(call, early, [&](auto& args) { args.epilogue = epilogue; });
}

} // namespace

Status LaunchLinear(const KernelCall& call)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    return WithFloatType(tiling.input, [&](auto type) {
        using T = decltype(type);
        return tiling.output == tiling.input ? Linear<T, T>(call) : Linear<T, float>(call);
    });
}

Status LaunchSwiGlu(const KernelCall& call)
{
    return WithFloatType(TilingOf<LinearTiling>(call).input, [&](auto type) {
        return Run<decltype(type), decltype(type), Epilogue<decltype(Silu(gate) * up)>>(call, In<float>(call, 2),
                                                                                        [](auto&) {});
    });
}

Status LaunchMaskedMatmul(const KernelCall& call)
{
    const auto& tiling = TilingOf<LinearTiling>(call);
    const BitMask mask(In<uint8_t>(call, 2), tiling.shape.m, CeilDiv(tiling.shape.n, 8));
    return WithFloatType(tiling.input, [&](auto type) {
        return Run<decltype(type), decltype(type), Masked>(call, nullptr, [&](auto& args) { args.mask = mask; });
    });
}

} // namespace kukri::ops
