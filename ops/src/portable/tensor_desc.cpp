// Types and shapes, without data.
#include <algorithm>

#include "kukri/core/status.hpp"
#include "kukri/ops/tensor.hpp"

namespace kukri::ops {

DType ParseDType(std::string_view name, std::string_view owner)
{
    constexpr std::pair<const char*, DType> kTypes[] = {
        {"fp32", DType::Float32}, {"fp16", DType::Float16}, {"bf16", DType::BFloat16}, {"int8", DType::Int8},
        {"int32", DType::Int32},  {"uint8", DType::UInt8},  {"bool", DType::Bool},     {"int64", DType::Int64}};
    for (const auto& [shortName, type] : kTypes) {
        if (name == shortName || name == NameOf(type)) return type;
    }
    if (name == "float64")
        throw TypeError(
            Concat(owner, " is float64, which no NPU has; convert it with .astype(np.float32) or .float()"));
    throw TypeError(Concat(owner, " is ", name,
                           "; the supported dtypes are float32, float16, bfloat16, int8 and int32, and for masks and "
                           "labels bool, uint8 and int64"));
}

std::string Format(const Dims& shape)
{
    std::string text;
    for (const int64_t extent : shape) text += Concat(text.empty() ? "" : ", ", extent);
    return Concat('(', text, shape.size() == 1 ? ",)" : ")");
}

TensorDesc TensorDesc::Dense(DType type, Dims shape)
{
    Dims strides(shape.size());
    int64_t stride = 1;
    for (size_t dim = shape.size(); dim-- > 0;) {
        strides[dim] = stride;
        if (__builtin_mul_overflow(stride, std::max<int64_t>(shape[dim], 1), &stride) || stride > INT64_MAX / 8) {
            throw MemoryError(Concat("a tensor of shape ", Format(shape), " is larger than any memory"));
        }
    }
    return {type, std::move(shape), std::move(strides)};
}

int64_t TensorDesc::Elements() const
{
    int64_t elements = 1;
    for (const int64_t extent : shape) elements *= extent;
    return elements;
}

int64_t TensorDesc::SpanBytes() const
{
    if (Elements() == 0) return 0;
    int64_t span = 1;
    for (size_t dim = 0; dim < shape.size(); ++dim) span += (shape[dim] - 1) * strides[dim];
    return span * SizeOf(type);
}

bool TensorDesc::IsDense() const
{
    int64_t stride = 1;
    for (size_t dim = shape.size(); dim-- > 0; stride *= shape[dim]) {
        if (shape[dim] > 1 && strides[dim] != stride) return Elements() == 0;
    }
    return true;
}

} // namespace kukri::ops
