// The instantiations of convolution, compiled for each architecture.
#include "backend/dispatch.hpp"
#include "conv/conv.hpp"
#include "kukri/conv/convolution.hpp"

namespace kukri::ops {
namespace {

template <class T, class Y>
ConvOperands<T, Y> OperandsOf(const KernelCall& call)
{
    const auto& given = TilingOf<ConvCall>(call);
    const auto* packed = static_cast<const PackedFilter<Arch::Target, T>*>(call.packed);
    return {given.shape,
            In<T>(call, ConvCall::X),
            packed != nullptr ? FilterArgument<T>(*packed) : In<T>(call, ConvCall::W),
            Out<Y>(call),
            In<Accumulator<T>>(call, ConvCall::Bias),
            given.tiling,
            call.cores,
            {call.workspace, call.workspaceBytes}};
}

template <class T>
Status Plain(const KernelCall& call)
{
    return Convolution<Arch::Target, T>{}({OperandsOf<T, DefaultOutput<T>>(call)}, call.stream);
}

template <class T, class Y>
Status Fused(const KernelCall& call)
{
    const auto& given = TilingOf<ConvCall>(call);
    const auto epilogue = Activate(acc * Optional(PerChannel(In<float>(call, ConvCall::Scale), given.shape)) +
                                       Optional(LikeResult(In<Y>(call, ConvCall::Residual), given.shape)),
                                   given.activation);
    return Convolution<Arch::Target, T, ElementC<Y>, Epilogue<decltype(epilogue)>>{}({OperandsOf<T, Y>(call), epilogue},
                                                                                     call.stream);
}

} // namespace

Status LaunchConvolution(const KernelCall& call)
{
    const auto& given = TilingOf<ConvCall>(call);
    if (given.input == DType::Int8) {
        if (!given.fused) return Plain<int8_t>(call);
        return given.output == DType::Int8 ? Fused<int8_t, int8_t>(call) : Fused<int8_t, float>(call);
    }
    return WithFloatType(given.input, [&](auto type) {
        using T = decltype(type);
        return given.fused ? Fused<T, T>(call) : Plain<T>(call);
    });
}

} // namespace kukri::ops
