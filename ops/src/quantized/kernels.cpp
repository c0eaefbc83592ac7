// The quantised products' descriptions, compiled for each architecture. A plain product is one group.
#include "grouped/launch.hpp"
#include "kukri/elementwise/elementwise.hpp"
#include "kukri/rowwise/operators.hpp"
#include "kukri/rowwise/rowwise.hpp"
#include "quantized/quantized.hpp"

namespace kukri::ops {
namespace {

template <class T, class... Options>
using QuantizedGemm =
    TiledGemm<T, LayoutB<ColumnMajor>,
              Schedule<std::conditional_t<kCoupled, RuntimeSwizzle, GroupedByM<RuntimeSwizzle>>>, Options...>;

/// A value for each group, and perhaps for each of its columns.
auto PerGroup(const KernelCall& call, int input, bool perColumn)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    return Optional(Input(In<float>(call, input), {tiling.groups.count, 1, perColumn ? tiling.shape.n : 1}));
}

template <class Q>
Status MultiplyPacked(const KernelCall& call, const Q* x, const float* xScale)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    const auto perColumn = [&](int input, int64_t count) { return Optional(PerColumn(In<float>(call, input), count)); };
    const auto epilogue = Activate(
        acc * PerRow(xScale, tiling.shape.m) * perColumn(tiling.first, tiling.scalePerChannel ? tiling.shape.n : 1) +
            perColumn(tiling.first + 3, tiling.shape.n),
        tiling.activation);
    return WithFloatType(tiling.output, [&](auto type) {
        using Matmul = TiledGemm<Q, LayoutB<Prepacked>, ElementC<decltype(type)>, Epilogue<decltype(epilogue)>>;
        return LaunchProduct<Matmul>(call, [&](auto& args) {
            args.a = {x, tiling.lda};
            args.epilogue = epilogue;
        });
    });
}

template <class Q>
Status MultiplyIntegers(const KernelCall& call, const Q* x, const float* xScale)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    const auto finish = [&](auto& args) {
        args.a = {x, tiling.lda};
        if constexpr (!kCoupled) args.groups = ListOf(call, tiling.groups);
    };
    if (tiling.output == DType::Int32) return LaunchProduct<QuantizedGemm<Q>>(call, finish);
    const auto epilogue = Activate(acc * Optional(PerRow(xScale, tiling.scalePerToken ? tiling.shape.m : 1)) *
                                           PerGroup(call, tiling.first, tiling.scalePerChannel) +
                                       PerGroup(call, tiling.first + 3, true),
                                   tiling.activation);
    return WithFloatType(tiling.output, [&](auto type) {
        return LaunchProduct<QuantizedGemm<Q, ElementC<decltype(type)>, Epilogue<decltype(epilogue)>>>(
            call, [&](auto& args) {
                finish(args);
                args.epilogue = epilogue;
            });
    });
}

#if KUKRI_ARCH != 1001 // it has no row-wise kernels and no prologues
Status QuantizeRows(int8_t* values, int64_t pitch, float* scales, const void* x, const QuantizeRowsTiling& size,
                    Stream stream, int cores)
{
    if (size.cols == 0) return Elementwise<Arch::Target>{stream}(Output(scales, {size.rows}), 1.0F);
    return WithFloatType(size.type, [&](auto type) {
        return Rowwise<Arch::Target>{stream, cores}(
            row::Quantize{}, Output(values, {size.rows, size.cols}, {pitch, 1}), Output(scales, {size.rows, 1}),
            Input(static_cast<const decltype(type)*>(x), {size.rows, size.cols}));
    });
}

template <class Q>
Status MultiplyDynamic(const KernelCall& call, const Q* x, const float* xScale)
{
    if constexpr (kOnCpu) {
        if (call.packed != nullptr) return MultiplyPacked(call, x, xScale);
    }
    return MultiplyIntegers(call, x, xScale);
}

template <class T, class Q>
Status MultiplyByWeights(const KernelCall& call)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    const auto epilogue = Activate(acc, tiling.activation);
    using Matmul = QuantizedGemm<T, Prologue<Dequantize<Q>>, Bias<float>, Epilogue<decltype(epilogue)>>;
    return LaunchProduct<Matmul>(call, [&](auto& args) {
        args.b = {In<Q>(call, 1), In<T>(call, tiling.first), In<T>(call, tiling.first + 2), tiling.groupSize};
        args.groups = ListOf(call, tiling.groups);
        args.epilogue = epilogue;
    });
}

Status MultiplyFloats(const KernelCall& call)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    if (tiling.activations == tiling.input) {
        return WithFloatType(tiling.input, [&](auto type) {
            using T = decltype(type);
            return tiling.int4Weights ? MultiplyByWeights<T, Int4x2>(call) : MultiplyByWeights<T, int8_t>(call);
        });
    }
    if (tiling.shape.m == 0) return {};
    auto* x = static_cast<int8_t*>(call.workspace);
    auto* scales = reinterpret_cast<float*>(x + tiling.QuantizedBytes());
    KUKRI_TRY(QuantizeRows(x, tiling.lda, scales, call.inputs[0], {tiling.activations, tiling.shape.m, tiling.shape.k},
                           call.stream, 0));
    return MultiplyDynamic(call, x, scales);
}
#endif

template <class Q>
Status MultiplyGiven([[maybe_unused]] const KernelCall& call)
{
    if constexpr (kMultiplies<Q>) {
        return MultiplyIntegers(call, In<Q>(call, 0), In<float>(call, TilingOf<QuantizedTiling>(call).first + 1));
    } else {
        return Status::Error("this chip's cube lacks that type");
    }
}

} // namespace

Status LaunchQuantizedProduct(const KernelCall& call)
{
    const DType x = TilingOf<QuantizedTiling>(call).activations;
#if KUKRI_ARCH != 1001
    if (x != DType::Int8 && x != DType::UInt8) return MultiplyFloats(call);
#endif
    return x == DType::Int8 ? MultiplyGiven<int8_t>(call) : MultiplyGiven<Int4x2>(call);
}

#if KUKRI_ARCH != 1001
Status LaunchQuantizeRows(const KernelCall& call)
{
    const auto& tiling = TilingOf<QuantizeRowsTiling>(call);
    return QuantizeRows(Out<int8_t>(call), tiling.cols, Out<float>(call, 1), call.inputs[0], tiling, call.stream,
                        call.cores);
}
#endif

} // namespace kukri::ops
