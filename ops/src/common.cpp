#include "common.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kukri::ops {

std::vector<Signature> FloatSignatures(size_t inputs, size_t outputs)
{
    std::vector<Signature> signatures;
    for (const DType type : kFloatTypes) signatures.push_back({std::vector(inputs, type), std::vector(outputs, type)});
    return signatures;
}

void AllowFloat32(std::vector<Signature>& signatures, size_t input)
{
    for (size_t i = 0, count = signatures.size(); i < count; ++i) {
        if (SizeOf(signatures[i].inputs[input]) == 2)
            signatures.emplace_back(Signature(signatures[i])).inputs[input] = DType::Float32;
    }
}

const char* ElementName(DType type)
{
    switch (type) {
        case DType::Float16: return "half";
        case DType::BFloat16: return "bfloat16_t";
        case DType::Float32: return "float";
        case DType::Int8: return "int8_t";
        case DType::UInt8: return "Int4x2";
        default: return "int32_t";
    }
}

Conversion NarrowedToInt32()
{
    return {DType::Int64, [](const TensorDesc& given) { return TensorDesc::Dense(DType::Int32, given.shape); },
            [](const TensorRef& staged, const TensorRef& given) {
                std::copy_n(static_cast<const int64_t*>(given.data), given.desc.Elements(),
                            static_cast<int32_t*>(staged.data));
            }};
}

Dims Integers(const TensorRef& list)
{
    const HostTensor dense = DenseCopy(list, list.desc.type);
    const auto read = [&](const auto* values) { return Dims(values, values + dense.desc.Elements()); };
    return list.desc.type == DType::Int64 ? read(static_cast<const int64_t*>(dense.data))
                                          : read(static_cast<const int32_t*>(dense.data));
}

DType OutputType(std::string_view op, const Problem& problem, DType usual)
{
    const auto& wanted = problem.Get<std::string>("out_dtype");
    return wanted.empty() ? usual : ParseDType(wanted, Concat(op, ": out_dtype"));
}

constexpr const char* kActivationNames = "relu, leaky_relu, gelu, gelu_tanh, silu, sigmoid, tanh or clamp";

std::vector<AttributeSpec> ActivationAttributes()
{
    return {{"activation", std::string(), kActivationNames},
            {"negative_slope", 0.01, "of leaky_relu"},
            {"min", -HUGE_VAL, "of clamp"},
            {"max", HUGE_VAL, "of clamp"}};
}

Activation ActivationOf(std::string_view op, std::string_view name, const Problem& problem)
{
    // In the order of Activation::Function.
    constexpr std::string_view kNames[] = {"",     "relu",    "leaky_relu", "gelu", "gelu_tanh",
                                           "silu", "sigmoid", "tanh",       "clamp"};
    const auto* found = std::find(std::begin(kNames), std::end(kNames), name == "none" ? "" : name);
    if (found == std::end(kNames))
        throw ValueError(Concat(op, ": activation is '", name, "'; it must be ", kActivationNames));
    Activation activation{static_cast<Activation::Function>(found - kNames)};
    if (activation.function == Activation::LeakyRelu) activation.slope = problem.Get<double>("negative_slope");
    if (activation.function == Activation::Clamp) {
        activation.least = problem.Get<double>("min");
        activation.most = problem.Get<double>("max");
    }
    return activation;
}

double Activated(const Activation& activation, double x)
{
    switch (activation.function) {
        case Activation::Relu: return std::max(x, 0.0);
        case Activation::LeakyRelu: return x < 0 ? x * activation.slope : x;
        case Activation::Gelu: return x * std::erfc(-x * M_SQRT1_2) / 2;
        case Activation::GeluTanh: return x * (1 + std::tanh(std::sqrt(M_2_PI) * (x + 0.044715 * x * x * x))) / 2;
        case Activation::Silu: return x / (1 + std::exp(-x));
        case Activation::Sigmoid: return 1 / (1 + std::exp(-x));
        case Activation::Tanh: return std::tanh(x);
        case Activation::Clamp: return std::min<double>(std::max<double>(x, activation.least), activation.most);
        default: return x;
    }
}

void RequireShape(std::string_view op, std::string_view name, const std::optional<TensorDesc>& input,
                  const std::vector<Dims>& shapes)
{
    if (!input || std::count(shapes.begin(), shapes.end(), input->shape) > 0) return;
    std::string wanted;
    for (auto shape = shapes.begin(); shape != shapes.end(); ++shape) {
        if (std::find(shapes.begin(), shape, *shape) == shape)
            wanted += (wanted.empty() ? "" : " or ") + Format(*shape);
    }
    throw ValueError(Concat(op, ": ", name, " has shape ", Format(input->shape), "; it must be ", wanted));
}

void RequireBroadcast(std::string_view op, std::string_view input, const Dims& given, const Dims& shape)
{
    const auto fits = [](int64_t extent, int64_t wanted) { return extent == 1 || extent == wanted; };
    if (given.size() > shape.size() || !std::equal(given.rbegin(), given.rend(), shape.rbegin(), fits))
        throw ValueError(
            Concat(op, ": ", input, " has shape ", Format(given), ", which does not broadcast to ", Format(shape)));
}

Dims BroadcastStrides(const TensorDesc& tensor, const Dims& shape)
{
    Dims strides(shape.size() - tensor.shape.size());
    for (size_t dim = 0; dim < tensor.shape.size(); ++dim)
        strides.push_back(tensor.shape[dim] == 1 ? 0 : tensor.strides[dim]);
    return strides;
}

int64_t Product(const Dims& shape, size_t first, size_t end)
{
    return std::accumulate(shape.begin() + first, shape.begin() + end, int64_t{1}, std::multiplies<>());
}

Expected Rounded(DType output, const Expected& exact)
{
    if (output == DType::Int32) return {exact.value, 0};
    const double rounding = output == DType::Float16 ? 0x1p-11 : (output == DType::BFloat16 ? 0x1p-8 : 0);
    return {exact.value, exact.tolerance + rounding * (std::abs(exact.value) + exact.tolerance) +
                             (output == DType::Float16 ? 0x1p-25 : 0)};
}

TensorRef InputOf(const Problem& problem, const std::vector<const void*>& inputs, size_t index)
{
    return {*problem.inputs[index], const_cast<void*>(inputs[index])};
}

Workload MatrixWorkload(size_t inputs)
{
    Workload workload;
    workload.sizes = {"rows", "cols"};
    workload.problem = [inputs](const Sizes& sizes, DType type) {
        return Problem{{inputs, TensorDesc::Dense(type, {sizes.at("rows"), sizes.at("cols")})}, {}};
    };
    return workload;
}

} // namespace kukri::ops
