// What a convolution is called with. The same plain struct goes from the host to the kernel.
#pragma once

#include "kukri/core/slide.hpp"
#include "kukri/gemm/fused_arguments.hpp"

namespace kukri {

/// Images are dense. The filter has its channels in the same place: (out, in, y, x) or (out, y, x, in).
enum class ImageLayout : uint8_t { Nchw, Nhwc };

struct ConvShape {
    int64_t batch = 0, channels = 0, outChannels = 0;
    Slide height{}, width{}; ///< a 1-D convolution leaves the height as it is
    int64_t groups = 1;
    ImageLayout layout = ImageLayout::Nchw;

    KUKRI_HOST_DEVICE bool ChannelsLast() const { return layout == ImageLayout::Nhwc; }
    KUKRI_HOST_DEVICE int64_t Taps() const { return height.taps * width.taps; }
    KUKRI_HOST_DEVICE int64_t InPixels() const { return height.extent * width.extent; }
    KUKRI_HOST_DEVICE int64_t OutPixels() const { return height.Outputs() * width.Outputs(); }
    KUKRI_HOST_DEVICE int64_t FilterElements() const { return outChannels * (channels / groups) * Taps(); }

    /// One image of the result: pixels by channels if they come last, and else the reverse.
    KUKRI_HOST_DEVICE RowMajor Result() const
    {
        return ChannelsLast() ? RowMajor::Dense(OutPixels(), outChannels) : RowMajor::Dense(outChannels, OutPixels());
    }
};

/// What a core computes at a time, and how much of K it fetches for that. All zeros leave it to the library.
struct ConvTiling {
    int64_t pixels = 0, channels = 0, depth = 0;
};

template <class ArchTag, class T>
class PackedFilter;

/// A pointer to device memory, or a `PackedFilter`, which must outlive the call.
template <class T>
struct FilterArgument {
    KUKRI_HOST_DEVICE FilterArgument(const T* plain = nullptr) : data((const __gm__ T*)plain) {}
    template <class ArchTag>
    FilterArgument(const PackedFilter<ArchTag, T>& filter)
        : data((const __gm__ T*)filter.Data()),
          panels(filter.Panels()),
          packedFor(&filter.Shape()),
          onCpu(std::is_same_v<ArchTag, Arch::Cpu>)
    {
    }

    const __gm__ T* data;
    // Only the host reads these.
    const simd::PackedMatrix* panels = nullptr;
    const ConvShape* packedFor = nullptr;
    bool onCpu = false;
};

template <class T, class Out>
struct ConvOperands {
    ConvShape shape;
    MatrixArgument<const T> x;
    FilterArgument<T> filter;
    MatrixArgument<Out> y;
    MatrixArgument<const Accumulator<T>> bias{}; ///< one for each output channel; may be null
    ConvTiling tiling{};
    int cores = 0; ///< the most to use; 0 for all
    Workspace workspace{};
};

template <class T, class Out, class Expression>
struct ConvArguments : ConvOperands<T, Out> {
    EpilogueArgument<Expression> epilogue{};

    /// The first image of the result, for a `BlockEpilogue`.
    KUKRI_HOST_DEVICE Tensor<Out, RowMajor> MatrixC() const { return {{this->y.data}, this->shape.Result()}; }
};

/// For an epilogue: a value for each output channel, in either layout.
template <class U>
KUKRI_HOST_DEVICE auto PerChannel(U* data, const ConvShape& shape)
{
    return shape.ChannelsLast() ? PerColumn(data, shape.outChannels) : PerRow(data, shape.outChannels);
}

/// For an epilogue: an array like the result, such as a residual.
template <class U>
KUKRI_HOST_DEVICE auto LikeResult(U* data, const ConvShape& shape)
{
    return Input(data, {shape.batch, shape.Result().rows, shape.Result().cols});
}

} // namespace kukri
