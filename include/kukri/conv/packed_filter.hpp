// A filter that is packed once, for any number of calls.
#pragma once

#include "kukri/arch/device_array.hpp"
#include "kukri/conv/check_arguments.hpp"
#include "kukri/conv/cpu_conv.hpp"
#include "kukri/conv/cube_filter.hpp"

namespace kukri {

/// It suits any batch, image size, stride, padding and dilation. The order belongs to the machine, so it is no file
/// format.
template <class ArchTag, class T>
class PackedFilter {
public:
    /// `filter` is in device memory, and is not needed afterwards. Throws std::runtime_error.
    PackedFilter(const ConvShape& shape, const T* filter, Stream stream = nullptr) : shape_(shape)
    {
        detail::CheckFilterShape(shape).ThrowIfFailed();
        detail::Span("the filter", reinterpret_cast<uintptr_t>(filter), sizeof(T), 1, shape.FilterElements(), 0)
            .Check()
            .ThrowIfFailed();
        if (shape.outChannels == 0) return;
        if constexpr (std::is_same_v<ArchTag, Arch::Cpu>) {
            const ConvShape ofFilter{0,
                                     shape.channels,
                                     shape.outChannels,
                                     {1, shape.height.taps},
                                     {1, shape.width.taps},
                                     shape.groups,
                                     shape.layout};
            simd::ConvProblem problem = detail::CpuProblemOf(ofFilter, DTypeOf<T>(), DTypeOf<T>());
            problem.filter = filter;
            panels_ = simd::PackFilter(problem);
            if (!panels_.empty()) return;
            values_ = DeviceArray<ArchTag, T>(shape.FilterElements());
            std::copy_n(filter, values_.Size(), values_.Data());
        } else {
            values_ = DeviceArray<ArchTag, T>(shape.outChannels * detail::Bundles(shape, sizeof(T)).pitch);
            detail::PackOnVectorCores<ArchTag>(values_.Data(), filter, shape, 0, stream).ThrowIfFailed();
            Runtime<ArchTag>::Synchronize(stream).ThrowIfFailed();
        }
    }

    const ConvShape& Shape() const { return shape_; }
    const T* Data() const { return values_.Data(); }
    const simd::PackedMatrix* Panels() const { return panels_.empty() ? nullptr : panels_.data(); }

private:
    ConvShape shape_;
    DeviceArray<ArchTag, T> values_{size_t{0}};
    std::vector<simd::PackedMatrix> panels_;
};

} // namespace kukri
