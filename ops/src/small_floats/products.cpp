// The host side of fp8_matmul and mx_matmul.
#include <algorithm>

#include "small_floats/small_floats.hpp"

namespace kukri::ops {
namespace {

enum Input : uint8_t { kX, kW, kWeightScale, kXScale, kBias };
constexpr int64_t kBlock = Float8E8M0::kBlock;

const char* NameFor(bool inBlocks) { return inBlocks ? "mx_matmul" : "fp8_matmul"; }

void CheckScales(const Problem& problem, bool inBlocks)
{
    const char* name = NameFor(inBlocks);
    const int64_t n = problem.inputs[kW]->shape[0];
    Dims ofX = problem.inputs[kX]->shape;
    const int64_t values = ofX.back() * ValuesInByte(FormatOf(name, problem, inBlocks));
    if (inBlocks && values % (2 * kBlock) != 0)
        throw ValueError(Concat(name, ": a row of x has ", values, " values; it must have a multiple of 64"));
    ofX.back() = inBlocks ? values / kBlock : 1;
    using Shapes = std::vector<Dims>;
    RequireShape(name, "weight_scale", problem.inputs[kWeightScale],
                 inBlocks ? Shapes{{n, ofX.back()}} : Shapes{{}, {1}, {n}, {n, 1}});
    RequireShape(name, "x_scale", problem.inputs[kXScale],
                 inBlocks ? Shapes{ofX} : Shapes{{}, {1}, Dims(ofX.begin(), ofX.end() - 1), ofX});
    RequireShape(name, "bias", problem.inputs[kBias], {{n}});
}

ProductCall Describe(const Problem& problem, DType output, bool inBlocks)
{
    constexpr const char* kElements[][3] = {{"Float8E4M3", "Float8E5M2"},
                                            {"Mx<Float8E4M3>", "Mx<Float8E5M2>", "Mx<Float4x2E2M1>"}};
    const auto isVector = [&](Input input) { return problem.inputs[input] && problem.inputs[input]->Elements() != 1; };
    const MatrixView x = AsMatrix(*problem.inputs[kX]).value();
    SmallFloatTiling tiling{
        ProductTiling::Of(DType::UInt8, output, x, {x.cols, problem.inputs[kW]->shape[0], x.cols, true}),
        FormatOf(NameFor(inBlocks), problem, inBlocks), inBlocks, isVector(kWeightScale), isVector(kXScale)};
    if (!inBlocks) tiling.activation = ActivationOf(NameFor(inBlocks), problem.Get<std::string>("activation"), problem);
    if (inBlocks && problem.inputs[kBias]) tiling.bias = kBias;
    ProductCall call(tiling, tiling.Work());
    call.work.bias = call.work.blockScales = inBlocks;
    call.work.epilogue = !inBlocks;
    call.element = kElements[inBlocks ? 1 : 0][static_cast<int>(tiling.format)];
    return call;
}

Problem BenchmarkProblem(const Sizes& sizes, bool inBlocks)
{
    const bool fp4 = inBlocks && sizes.at("fp4") != 0;
    const int64_t m = sizes.at("m"), n = sizes.at("n"), k = sizes.at("k");
    const auto values = [&](int64_t rows) { return TensorDesc::Dense(DType::UInt8, {rows, fp4 ? k / 2 : k}); };
    const auto scales = [&](int64_t rows) {
        return inBlocks ? TensorDesc::Dense(DType::UInt8, {rows, k / kBlock})
                        : TensorDesc::Dense(DType::Float32, {rows});
    };
    return {{values(m), values(n), scales(n), scales(m)}, {{"format", std::string(fp4 ? "e2m1" : "e4m3")}}};
}

/// Values below 2, which no NaN is among, and block scales near 1.
void Prepare(const std::vector<TensorRef>& inputs)
{
    for (size_t i = 0; i < inputs.size() && inputs[i].desc.type == DType::UInt8; ++i) {
        std::for_each_n(static_cast<uint8_t*>(inputs[i].data), inputs[i].desc.Elements(),
                        [&](uint8_t& code) { code = i <= kW ? code & 0xBF : 125 + code % 5; });
    }
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index,
                   bool inBlocks)
{
    const SmallFormat format = FormatOf(NameFor(inBlocks), problem, inBlocks);
    const int64_t n = problem.inputs[kW]->shape[0], depth = problem.inputs[kW]->shape[1] * ValuesInByte(format);
    const auto valueOf = [&](Input values, Input scales, int64_t line, int64_t k) {
        float value = 0;
        WithFormat(format, [&](auto type) {
            simd::DecodeSmallFloats(&value, static_cast<const decltype(type)*>(inputs[values]), line * depth + k, 1, 1);
        });
        const double scale = InputOf(problem, inputs, scales).At(inBlocks ? (line * depth + k) / kBlock : line);
        return value * (inBlocks ? std::exp2(scale - 127) : scale);
    };
    return Rounded(output, Summed(0, depth, [&](int64_t k) {
                       return valueOf(kX, kXScale, index / n, k) * valueOf(kW, kWeightScale, index % n, k);
                   }));
}

Operator Define(bool inBlocks)
{
    Operator op;
    op.name = NameFor(inBlocks);
    op.summary = inBlocks ? "y = x @ w.T + bias in an MX format: each 32 values along K have a scale"
                          : "y = activation((x * x_scale) @ (w * weight_scale).T + bias), of 8-bit floats";
    op.kernel = "small_float_matmul";
    op.inputs = {{"x"},
                 {"w"},
                 {"weight_scale", Storage::Dense, /*optional=*/!inBlocks},
                 {"x_scale", Storage::Dense, !inBlocks},
                 {"bias", Storage::Dense, true, /*widened=*/true}};
    op.outputs = {"y"};
    op.attributes = inBlocks ? std::vector<AttributeSpec>{} : ActivationAttributes();
    op.attributes.push_back(FormatAttribute(inBlocks));
    op.attributes.push_back({"out_dtype", std::string(), "bfloat16 (the default), float16 or float32"});
    const DType scale = inBlocks ? DType::UInt8 : DType::Float32;
    for (const DType type : kFloatTypes) op.types.push_back({{DType::UInt8, DType::UInt8, scale, scale, type}, {type}});
    AllowFloat32(op.types, kBias);
    op.runsOn = [](const Signature& /*types*/, int arch) { return Multiplies<Float8E4M3>(arch); };
    op.infer = [=](const Problem& problem) {
        const char* name = NameFor(inBlocks);
        const Dims shape = ProductShape(name, {"x", "w"}, problem.inputs[kX]->shape, problem.inputs[kW]->shape, true);
        CheckScales(problem, inBlocks);
        return std::vector{TensorDesc::Dense(OutputType(name, problem, DType::BFloat16), shape)};
    };
    TileAsProduct(op, [=](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        return Describe(problem, outputs[0].type, inBlocks);
    });
    op.workload = ProductWorkload();
    if (inBlocks) op.workload.switches = {"fp4"};
    op.workload.problem = [=](const Sizes& sizes, DType /*type*/) { return BenchmarkProblem(sizes, inBlocks); };
    op.workload.prepare = Prepare;
    op.workload.reference = [=](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                int64_t index) { return Reference(problem, inputs, output, index, inBlocks); };
    return op;
}

} // namespace

AttributeSpec FormatAttribute(bool inBlocks)
{
    return {"format", std::string("e4m3"), inBlocks ? "e4m3, e5m2, or e2m1 for pairs of 4 bits" : "e4m3 or e5m2"};
}

SmallFormat FormatOf(std::string_view op, const Problem& problem, bool inBlocks)
{
    const auto& name = problem.Get<std::string>("format");
    if (name == "e4m3") return SmallFormat::E4M3;
    if (name == "e5m2") return SmallFormat::E5M2;
    if (name == "e2m1" && inBlocks) return SmallFormat::E2M1;
    throw ValueError(Concat(op, ": format is '", name, "'; it must be ", FormatAttribute(inBlocks).help));
}

std::vector<Operator> DefineSmallFloatProducts() { return {Define(false), Define(true)}; }

} // namespace kukri::ops
