#include "common.hpp"

#include <algorithm>
#include <cmath>

namespace kukri::ops {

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

const char* ArchName(int arch)
{
    return arch == 0 ? "Cpu" : Arch::Visit(arch, [](auto chip) { return chip.kName; });
}

bool IsCoupled(int arch)
{
    return Arch::Visit(arch, [](auto chip) { return chip.kCoupled; });
}

bool HasTypes(const Signature& types, int arch)
{
    const auto count = [](const std::vector<DType>& side) {
        return std::count(side.begin(), side.end(), DType::BFloat16);
    };
    return count(types.inputs) + count(types.outputs) == 0 || Multiplies<bfloat16_t>(arch);
}

bool HasProduct(const Signature& types, int arch)
{
    const DType first = types.inputs[0];
    return HasTypes(types, arch) && (first != DType::Float32 || Multiplies<float>(arch)) &&
           (first != DType::UInt8 || Multiplies<Int4x2>(arch));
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

Dims BroadcastStrides(const TensorDesc& tensor, const Dims& shape)
{
    Dims strides(shape.size() - tensor.shape.size());
    for (size_t dim = 0; dim < tensor.shape.size(); ++dim)
        strides.push_back(tensor.shape[dim] == 1 ? 0 : tensor.strides[dim]);
    return strides;
}

} // namespace kukri::ops
