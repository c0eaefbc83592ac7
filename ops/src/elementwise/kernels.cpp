// The elementwise operators' expressions, compiled for each architecture.
#include "backend/dispatch.hpp"
#include "elementwise/elementwise.hpp"
#include "kukri/elementwise/elementwise.hpp"

namespace kukri::ops {
namespace {

template <class T>
Status LaunchAs(const KernelCall& call)
{
    const auto& tiling = TilingOf<ElementwiseTiling>(call);
    const auto input = [&](int index) { return Input(In<T>(call, index), tiling.shape, tiling.strides[index]); };
    const auto x = input(0);
    const Elementwise<Arch::Target> launch{call.stream, call.cores};
    const auto run = [&](const auto& expression) { return launch(Output(Out<T>(call), tiling.shape), expression); };
    switch (static_cast<Formula>(call.tilingKey)) {
        case Formula::Add:
            if (tiling.factor == 1 && tiling.activation.function == Activation::None) return run(x + input(1));
            return run(Activate(x + input(1) * tiling.factor, tiling.activation));
        case Formula::Mul: return run(x * input(1));
        case Formula::Pow: return run(Pow(x, input(1)));
        case Formula::Scale: return run(x * tiling.factor);
        case Formula::Activate: return run(Activate(x, tiling.activation));
        case Formula::Exp: return run(Exp(x));
        case Formula::Log: return run(Log(x));
        case Formula::Sqrt: return run(Sqrt(x));
        case Formula::Rsqrt: return run(Rsqrt(x));
        case Formula::Erf: return run(Erf(x));
        case Formula::Sin: return run(Sin(x));
        case Formula::Cos: return run(Cos(x));
        case Formula::Cast: break;
    }
    return WithFloatType(tiling.output,
                         [&](auto to) { return launch(Output(Out<decltype(to)>(call), tiling.shape), x); });
}

} // namespace

Status LaunchElementwise(const KernelCall& call)
{
    return WithFloatType(TilingOf<ElementwiseTiling>(call).input,
                         [&](auto type) { return LaunchAs<decltype(type)>(call); });
}

} // namespace kukri::ops
