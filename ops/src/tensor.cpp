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
