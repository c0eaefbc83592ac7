// The quantised products' descriptions, compiled for each architecture. A plain product is one group.
#include "grouped/launch.hpp"
#include "kukri/elementwise/elementwise.hpp"
#include "kukri/rowwise/operators.hpp"
#include "kukri/rowwise/rowwise.hpp"
#include "quantized/quantized.hpp"

namespace kukri::ops {
namespace {

template <class T, class... Options>
using QuantizedGemm = TiledGemm<T, LayoutB<ColumnMajor>, Schedule<GroupedByM<RuntimeSwizzle>>, Options...>;

Status QuantizeRows(int8_t* values, int64_t pitch, float* scales, const void* x, const QuantizeRowsTiling& size,
                    int cores)
{
    if (size.cols == 0) return Elementwise<Arch::Target>{}(Output(scales, {size.rows}), 1.0F);
    return WithFloatType(size.type, [&](auto type) {
        return Rowwise<Arch::Target>{nullptr, cores}(
            row::Quantize{}, Output(values, {size.rows, size.cols}, {pitch, 1}), Output(scales, {size.rows, 1}),
            Input(static_cast<const decltype(type)*>(x), {size.rows, size.cols}));
    });
}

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
        args.groups = ListOf(call, tiling.groups);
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

} // namespace

Status LaunchQuantizedProduct(const KernelCall& call)
{
    const auto& tiling = TilingOf<QuantizedTiling>(call);
    if (tiling.activations != tiling.input) {
        if (tiling.shape.m == 0) return {};
        auto* x = static_cast<int8_t*>(call.workspace);
        auto* scales = reinterpret_cast<float*>(x + tiling.QuantizedBytes());
        KUKRI_TRY(QuantizeRows(x, tiling.lda, scales, call.inputs[0],
                               {tiling.activations, tiling.shape.m, tiling.shape.k}, 0));
        return MultiplyDynamic(call, x, scales);
    }
    const auto* xScale = In<float>(call, tiling.first + 1);
    if (tiling.input == DType::Int8) return MultiplyIntegers(call, In<int8_t>(call, 0), xScale);
    if (tiling.input == DType::UInt8) return MultiplyIntegers(call, In<Int4x2>(call, 0), xScale);
    return WithFloatType(tiling.input, [&](auto type) {
        using T = decltype(type);
        return tiling.int4Weights ? MultiplyByWeights<T, Int4x2>(call) : MultiplyByWeights<T, int8_t>(call);
    });
}

Status LaunchQuantizeRows(const KernelCall& call)
{
    const auto& tiling = TilingOf<QuantizeRowsTiling>(call);
    return QuantizeRows(Out<int8_t>(call), tiling.cols, Out<float>(call, 1), call.inputs[0], tiling, call.cores);
}

} // namespace kukri::ops
