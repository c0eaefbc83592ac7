#include "kukri/ops/tensor.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "kukri/core/status.hpp"

namespace kukri::ops {
namespace {

constexpr int64_t kHugePage = 2 << 20;

template <class T>
T* CopyRange(T* dst, const T* src, const TensorDesc& desc, size_t dim)
{
    if (dim == desc.shape.size()) {
        *dst = *src;
        return dst + 1;
    }
    const bool innermost = dim + 1 == desc.shape.size();
    for (int64_t i = 0; i < desc.shape[dim]; ++i, src += desc.strides[dim]) {
        if (innermost) {
            *dst++ = *src;
        } else {
            dst = CopyRange(dst, src, desc, dim + 1);
        }
    }
    return dst;
}

} // namespace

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

double TensorRef::At(int64_t offset) const
{
    return VisitType(desc.type,
                     [&](auto value) -> double { return static_cast<const decltype(value)*>(data)[offset]; });
}

void AdviseHugePages(void* data, int64_t bytes)
{
    const int64_t skipped = -reinterpret_cast<uintptr_t>(data) % kHugePage;
    if (bytes >= 2 * kHugePage)
        madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

HostTensor::HostTensor(TensorDesc description) : TensorRef{std::move(description)}
{
    const int64_t bytes = std::max<int64_t>(desc.SpanBytes(), 1);
    if (posix_memalign(&data, bytes >= 2 * kHugePage ? kHugePage : 64, bytes) != 0) {
        throw MemoryError(Concat("no memory for a tensor of shape ", Format(desc.shape)));
    }
    AdviseHugePages(data, bytes);
    memory_.reset(data, std::free);
}

HostTensor DenseCopy(const TensorRef& source, DType type)
{
    HostTensor copy(TensorDesc::Dense(source.desc.type, source.desc.shape));
    if (copy.desc.Elements() > 0) {
        VisitType(source.desc.type, [&](auto value) {
            using T = decltype(value);
            CopyRange(static_cast<T*>(copy.data), static_cast<const T*>(source.data), source.desc, 0);
        });
    }
    if (type == source.desc.type) return copy;
    HostTensor wide(TensorDesc::Dense(type, source.desc.shape));
    simd::Widen(wide.data, copy.data, source.desc.type, copy.desc.Elements());
    return wide;
}

} // namespace kukri::ops
