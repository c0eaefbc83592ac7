// The host side of quant_matmul and grouped_quant_matmul.
#include <algorithm>
#include <cmath>

#include "quantized/quantized.hpp"

namespace kukri::ops {
namespace {

bool IsInteger(DType type) { return type == DType::Int8 || type == DType::UInt8; }

/// A call's inputs by name.
struct Layer {
    explicit Layer(const Problem& call)
        : problem(call),
          grouped(call.inputs.size() > 6),
          first(grouped ? 3 : 2),
          name(grouped ? "grouped_quant_matmul" : "quant_matmul"),
          x(*call.inputs[0]),
          w(*call.inputs[1]),
          weightScale(call.inputs[first]),
          xScale(call.inputs[first + 1]),
          zeroPoint(call.inputs[first + 2]),
          bias(call.inputs[first + 3]),
          dynamic(call.Get<bool>("quantize_x")),
          weightOnly(!IsInteger(x.type) && !dynamic)
    {
    }

    /// `shape` after the dimension of the groups, if there is one.
    Dims ForEachGroup(Dims shape) const
    {
        if (grouped) shape.insert(shape.begin(), w.shape[0]);
        return shape;
    }

    int64_t N() const { return w.shape[w.shape.size() - 2]; }
    int64_t ScalesInRow() const { return weightScale->shape.size() == w.shape.size() ? weightScale->shape.back() : 1; }
    Activation Activated() const { return ActivationOf(name, problem.Get<std::string>("activation"), problem); }

    const Problem& problem;
    bool grouped;
    int first;
    const char* name;
    const TensorDesc &x, &w;
    const std::optional<TensorDesc>&weightScale, &xScale, &zeroPoint, &bias;
    bool dynamic, weightOnly;
};

void CheckOperands(const Layer& layer)
{
    const Dims &x = layer.x.shape, &w = layer.w.shape;
    if (x.empty() || (layer.grouped && x.size() != 2) || w.size() != (layer.grouped ? 3 : 2)) {
        throw ValueError(Concat(layer.name, ": x has shape ", Format(x), " and w has ", Format(w), "; they must be ",
                                layer.grouped ? "(M, K) and (groups, N, K)" : "(..., K) and (N, K)"));
    }
    const bool halved = layer.w.type == DType::UInt8 && layer.x.type != DType::UInt8;
    if (const int64_t cols = halved ? CeilDiv(x.back(), 2) : x.back(); w.back() != cols) {
        throw ValueError(Concat(layer.name, ": x has shape ", Format(x), " and w has ", Format(w), "; w must have ",
                                cols, halved ? " columns, each of two int4 values" : " columns"));
    }
    if (layer.dynamic && (IsInteger(layer.x.type) || layer.w.type != DType::Int8))
        throw TypeError(Concat(layer.name, ": quantize_x takes a floating-point x and an int8 w"));
    if (layer.xScale && !IsInteger(layer.x.type))
        throw ValueError(Concat(layer.name, ": x_scale belongs to a quantised x, and x is ", NameOf(layer.x.type)));
    if (layer.grouped) Groups::Count(layer.name, layer.problem, w[0]);
    RequireShape(layer.name, "bias", layer.bias, {layer.ForEachGroup({layer.N()})});
}

void CheckWeightScales(const Layer& layer)
{
    if (!layer.weightScale) throw TypeError(Concat(layer.name, ": a floating-point x needs weight_scale"));
    if (layer.weightScale->type != layer.x.type) {
        throw TypeError(Concat(layer.name, ": weight_scale is ", NameOf(layer.weightScale->type),
                               "; unless x is quantised, it must be ", NameOf(layer.x.type), " like x"));
    }
    const int64_t k = layer.x.shape.back(), count = layer.ScalesInRow();
    RequireShape(layer.name, "weight_scale", layer.weightScale,
                 {layer.ForEachGroup({layer.N()}), layer.ForEachGroup({layer.N(), count})});
    if (count != 1 && (count == 0 || k == 0 || k % count != 0 || k / count % 32 != 0)) {
        throw ValueError(Concat(layer.name, ": weight_scale has shape ", Format(layer.weightScale->shape), ", but ",
                                count, " groups do not cut K = ", k, " into multiples of 32"));
    }
    RequireShape(layer.name, "zero_point", layer.zeroPoint, {layer.weightScale->shape});
}

void CheckIntegerScales(const Layer& layer)
{
    if (layer.zeroPoint)
        throw ValueError(Concat(layer.name, ": zero_point needs a floating-point x, without quantize_x"));
    RequireShape(layer.name, "weight_scale", layer.weightScale,
                 {layer.ForEachGroup({}), layer.ForEachGroup({1}), layer.ForEachGroup({layer.N()}),
                  layer.ForEachGroup({layer.N(), 1})});
    Dims column = layer.x.shape;
    column.back() = 1;
    RequireShape(layer.name, "x_scale", layer.xScale, {{}, {1}, Dims(column.begin(), column.end() - 1), column});
}

std::vector<TensorDesc> Infer(const Problem& problem)
{
    const Layer layer(problem);
    CheckOperands(layer);
    layer.weightOnly ? CheckWeightScales(layer) : CheckIntegerScales(layer);
    DType usual = layer.Activated().function == Activation::None ? DType::Int32 : DType::Float32;
    for (const auto* input : {&layer.bias, &layer.xScale, &layer.weightScale}) usual = *input ? (*input)->type : usual;
    const DType type = OutputType(layer.name, problem, IsInteger(layer.x.type) ? usual : layer.x.type);
    if (type == DType::Int32 && usual != type)
        throw TypeError(Concat(layer.name, ": an int32 result takes no scale, bias or activation"));
    Dims shape = layer.x.shape;
    shape.back() = layer.N();
    return {TensorDesc::Dense(type, shape)};
}

ProductCall Describe(const Problem& problem, const std::vector<TensorDesc>& outputs)
{
    const Layer layer(problem);
    MatrixView x = AsMatrix(layer.x).value();
    if (layer.dynamic) x.pitch = RoundUp(x.cols, 128);
    QuantizedTiling tiling{ProductTiling::Of(layer.dynamic ? DType::Int8 : layer.x.type, outputs[0].type, x,
                                             {x.cols, layer.N(), x.cols, true})};
    if (layer.grouped) tiling.groups = Groups::Of(problem);
    tiling.first = layer.first;
    tiling.activations = layer.x.type;
    tiling.int4Weights = layer.w.type == DType::UInt8;
    if (layer.weightOnly && layer.ScalesInRow() > 1) tiling.groupSize = x.cols / layer.ScalesInRow();
    if (layer.weightOnly && layer.bias) tiling.bias = layer.first + 3;
    tiling.scalePerChannel = layer.weightScale && layer.weightScale->Elements() != tiling.groups.count;
    tiling.scalePerToken = layer.dynamic || (layer.xScale && layer.xScale->Elements() != 1);
    tiling.activation = layer.Activated();
    if (layer.dynamic) tiling.ownWorkspace = tiling.QuantizedBytes() + RoundUp(x.rows * int64_t{sizeof(float)}, 512);

    GemmWork work = tiling.Work();
    work.bias = layer.weightOnly;
    work.epilogue = tiling.output != DType::Int32;
    work.many = GemmWork::GroupsOfM;
    work.count = tiling.groups.count;
    if (layer.weightOnly) work.weightBits = tiling.int4Weights ? 4 : 8;
    return {tiling, work};
}

std::vector<Signature> Signatures()
{
    std::vector<Signature> all;
    for (const DType type : kFloatTypes) {
        for (const DType w : {DType::Int8, DType::UInt8}) all.push_back({{type, w, type, type, type, type}, {type}});
    }
    for (const DType integer : {DType::Int8, DType::UInt8}) {
        for (const DType type : kFloatTypes) all.push_back({{integer, integer, type, type, type, type}, {type}});
        for (const DType type : {DType::Float16, DType::BFloat16})
            all.push_back({{integer, integer, type, type, type, type}, {DType::Float32}});
        all.push_back(
            {{integer, integer, DType::Float32, DType::Float32, DType::Float32, DType::Float32}, {DType::Int32}});
    }
    for (const size_t input : {2, 3, 5}) AllowFloat32(all, input);
    return all;
}

/// Integers have a scale for each token and each channel, and give float16. Weights alone have groups of 128.
Problem BenchmarkProblem(const Sizes& sizes, DType type)
{
    const bool grouped = sizes.count("groups") > 0, dynamic = sizes.at("dynamic") != 0;
    const bool int4 = type == DType::UInt8 || sizes.at("int4") != 0, weightOnly = !IsInteger(type) && !dynamic;
    const int64_t m = sizes.at("m"), n = sizes.at("n"), k = sizes.at("k");
    const auto forEachGroup = [&](DType element, Dims shape) {
        if (grouped) shape.insert(shape.begin(), sizes.at("groups"));
        return TensorDesc::Dense(element, shape);
    };
    Problem problem{{TensorDesc::Dense(type, {m, type == DType::UInt8 ? CeilDiv(k, 2) : k}),
                     forEachGroup(int4 ? DType::UInt8 : DType::Int8, {n, int4 ? CeilDiv(k, 2) : k})},
                    {{"quantize_x", dynamic}}};
    if (grouped) problem.inputs.emplace_back(TensorDesc::Dense(DType::Int32, {sizes.at("groups")}));
    if (weightOnly) {
        const TensorDesc scales = forEachGroup(type, {n, k % 128 == 0 ? Max(k / 128, 1) : 1});
        problem.inputs.insert(problem.inputs.end(), {scales, std::nullopt, scales});
        return problem;
    }
    problem.inputs.emplace_back(forEachGroup(DType::Float32, {n}));
    if (dynamic) return problem;
    problem.inputs.emplace_back(TensorDesc::Dense(DType::Float32, {m}));
    problem.attributes["out_dtype"] = std::string("float16");
    return problem;
}

/// Scales as small as real ones keep the results within float16's range.
void Prepare(const std::vector<TensorRef>& inputs, bool grouped)
{
    if (grouped) Groups::DealUnevenly(inputs[2], inputs[0].desc.shape[0]);
    const TensorRef& scales = inputs[grouped ? 3 : 2];
    VisitType(scales.desc.type, [&](auto value) {
        for (int64_t i = 0; i < scales.desc.Elements(); ++i)
            static_cast<decltype(value)*>(scales.data)[i] =
                static_cast<decltype(value)>(static_cast<float>((2 + scales.At(i)) / 4096));
    });
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const Layer layer(problem);
    const TensorRef x = InputOf(problem, inputs, 0), w = InputOf(problem, inputs, 1),
                    scales = InputOf(problem, inputs, layer.first);
    const int64_t row = index / layer.N(), depth = x.desc.shape[1] * (x.desc.type == DType::UInt8 ? 2 : 1);
    int64_t line = index % layer.N();
    if (layer.grouped) {
        const Dims ends = Groups::Ends(layer.name, problem, inputs, 'M', x.desc.shape[0]);
        line += (std::upper_bound(ends.begin(), ends.end(), row) - ends.begin()) * layer.N();
        if (line >= scales.desc.shape[0] * layer.N()) return {0, 0};
    }
    if (IsInteger(x.desc.type)) {
        const double sum =
            Summed(0, depth, [&](int64_t k) { return QuantizedAt(x, row, k) * QuantizedAt(w, line, k); }).value;
        const double value = sum * scales.At(line) * InputOf(problem, inputs, layer.first + 1).At(row);
        return Rounded(output, {value, 0x1p-22 * std::abs(value)});
    }

    // Rounding each weight, or each activation, adds errors that sum like a random walk.
    double top = 0, variance = 0;
    for (int64_t k = 0; k < depth; ++k) top = std::max(top, std::abs(x.At(row * depth + k)));
    const int64_t count = layer.ScalesInRow();
    const TensorRef zeros = layer.zeroPoint ? InputOf(problem, inputs, layer.first + 2) : TensorRef{};
    const Expected sum = Summed(0, depth, [&](int64_t k) {
        const int64_t group = line * count + k * count / depth;
        const double weight = (QuantizedAt(w, line, k) - (layer.zeroPoint ? zeros.At(group) : 0)) * scales.At(group);
        const double value = x.At(row * depth + k);
        const double error = layer.dynamic
                                 ? weight * top / 254
                                 : 2 * value * Rounded(output, {weight, 0x1p-16 * scales.At(group)}).tolerance;
        variance += error * error;
        return value * weight;
    });
    return Rounded(output, {sum.value, sum.tolerance + 4 * std::sqrt(variance)});
}

Operator Define(bool grouped)
{
    Operator op;
    op.name = grouped ? "grouped_quant_matmul" : "quant_matmul";
    op.summary = grouped
                     ? "quant_matmul of each group of x's rows with its own w[g], scales and bias"
                     : "y = activation((x * x_scale) @ ((w - zero_point) * weight_scale).T + bias); uint8 packs int4";
    op.kernel = "quant_matmul";
    op.inputs = {{"x"},
                 {"w"},
                 {"weight_scale", Storage::Dense, /*optional=*/true},
                 {"x_scale", Storage::Dense, true, /*widened=*/true},
                 {"zero_point", Storage::Dense, true},
                 {"bias", Storage::Dense, true, true}};
    op.inputs[2].adapt = [](const Problem& problem, InputSpec& scale) { scale.widened = !Layer(problem).weightOnly; };
    op.outputs = {"y"};
    op.attributes = ActivationAttributes();
    op.attributes.push_back({"quantize_x", false, "each row of a floating-point x is quantised to int8 first"});
    op.attributes.push_back({"out_dtype", std::string(), "a floating-point x's dtype, else the scales', else int32"});
    op.types = Signatures();
    op.runsOn = [=](const Signature& types, int arch) {
        return HasProduct(types, arch) && (!IsCoupled(arch) || (!grouped && types.inputs[0] == DType::Int8));
    };
    op.infer = Infer;
    TileAsProduct(op, Describe);
    op.workload = grouped ? ProductWorkload({"groups"}) : ProductWorkload();
    op.workload.switches = {"int4", "dynamic"};
    op.workload.problem = BenchmarkProblem;
    op.workload.prepare = [=](const std::vector<TensorRef>& inputs) { Prepare(inputs, grouped); };
    op.workload.reference = Reference;
    if (!grouped) {
        op.packing = PackingOfWeights([](const Problem& problem) { return Layer(problem).dynamic; });
        return op;
    }
    Groups::Declare(op);
    op.workload.usual = "16x2048x1024x1024";
    op.checkValues = [name = op.name](const Problem& problem, const std::vector<const void*>& inputs) {
        Groups::Ends(name, problem, inputs, 'M', problem.inputs[0]->shape[0]);
    };
    return op;
}

} // namespace

int QuantizedAt(const TensorRef& tensor, int64_t row, int64_t col)
{
    const int8_t* values = static_cast<const int8_t*>(tensor.data) + row * tensor.desc.shape.back();
    return tensor.desc.type == DType::Int8 ? values[col] : ((values[col / 2] >> col % 2 * 4 & 15) ^ 8) - 8;
}

std::vector<Operator> DefineQuantizedProducts() { return {Define(false), Define(true)}; }

} // namespace kukri::ops
