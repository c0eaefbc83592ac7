// How to benchmark a convolution, and its fp64 reference.
#include "conv/conv.hpp"

namespace kukri::ops {
namespace {

/// The filter is square, with half of its side as padding. A depthwise one keeps the number of channels.
ConvShape BenchmarkShape(const Sizes& sizes)
{
    const auto slide = [&](const char* axis) {
        return sizes.count(axis) == 0
                   ? Slide{}
                   : Slide{sizes.at(axis), sizes.at("filter"), sizes.at("stride"), sizes.at("filter") / 2};
    };
    const int64_t channels = sizes.at("channels");
    const bool depthwise = sizes.at("depthwise") != 0;
    return {sizes.at("batch"),
            channels,
            depthwise ? channels : sizes.at("out_channels"),
            slide("height"),
            slide("width"),
            depthwise ? Max(channels, 1) : 1,
            sizes.at("channels_last") != 0 ? ImageLayout::Nhwc : ImageLayout::Nchw};
}

Problem BenchmarkProblem(const Sizes& sizes, DType type)
{
    const ConvShape shape = BenchmarkShape(sizes);
    const auto images = [&](int64_t count, int64_t channels, int64_t height, int64_t width) {
        Dims dims = sizes.count("height") == 0 ? Dims{count, width} : Dims{count, height, width};
        dims.insert(shape.ChannelsLast() ? dims.end() : dims.begin() + 1, channels);
        return TensorDesc::Dense(type, dims);
    };
    return {{images(shape.batch, shape.channels, shape.height.extent, shape.width.extent),
             images(shape.outChannels, shape.channels / shape.groups, shape.height.taps, shape.width.taps)},
            {{"stride", shape.width.stride},
             {"padding", shape.width.padding.before},
             {"groups", shape.groups},
             {"channels_last", shape.ChannelsLast()}}};
}

Expected Reference(const ConvShape& shape, const TensorRef& x, const TensorRef& w, int64_t index)
{
    const Slide &down = shape.height, &across = shape.width;
    const int64_t pixels = shape.OutPixels(), in = shape.channels / shape.groups,
                  image = index / pixels / shape.outChannels;
    const int64_t out = (shape.ChannelsLast() ? index : index / pixels) % shape.outChannels;
    const int64_t pixel = (shape.ChannelsLast() ? index / shape.outChannels : index) % pixels;
    const auto place = [&](int64_t number, int64_t channel, int64_t channels, int64_t at, int64_t size) {
        return number * channels * size + (shape.ChannelsLast() ? at * channels + channel : channel * size + at);
    };
    return Summed(0, in * shape.Taps(), [&](int64_t k) {
        const int64_t tap = k / in, channel = out / (shape.outChannels / shape.groups) * in + k % in;
        const int64_t row = pixel / across.Outputs() * down.stride + tap / across.taps - down.padding.before;
        const int64_t col = pixel % across.Outputs() * across.stride + tap % across.taps - across.padding.before;
        if (row < 0 || row >= down.extent || col < 0 || col >= across.extent) return 0.0;
        return x.At(place(image, channel, shape.channels, row * across.extent + col, shape.InPixels())) *
               w.At(place(out, k % in, in, tap, shape.Taps()));
    });
}

} // namespace

Workload ConvWorkload(size_t axes, const DescribeConv& describe)
{
    Workload workload{{"batch", "height", "width", "channels", "out_channels", "filter", "stride"},
                      {"channels_last", "depthwise"},
                      BenchmarkProblem,
                      {},
                      {}};
    if (axes == 1) workload.sizes.erase(workload.sizes.begin() + 1);
    workload.usual = axes == 1 ? "4x1500x384x384x3x1" : "4x28x28x128x128x3x1";
    workload.operations = [](const Sizes& sizes) {
        const ConvShape shape = BenchmarkShape(sizes);
        return 2.0 * shape.batch * shape.OutPixels() * shape.FilterElements();
    };
    workload.reference = [describe](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                    int64_t index) {
        return Rounded(output, Reference(describe(problem).call.shape, InputOf(problem, inputs, ConvCall::X),
                                         InputOf(problem, inputs, ConvCall::W), index));
    };
    return workload;
}

} // namespace kukri::ops
