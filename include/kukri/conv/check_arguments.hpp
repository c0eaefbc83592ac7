// The host's checks of a convolution.
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/conv/arguments.hpp"
#include "kukri/epilogue/array_list.hpp"

namespace kukri::detail {

inline Status CheckFilterShape(const ConvShape& shape)
{
    if (shape.channels < 1 || shape.outChannels < 0)
        return Status::Error("there are ", shape.channels, " input channels and ", shape.outChannels,
                             " output channels");
    if (shape.groups < 1 || shape.channels % shape.groups != 0 || shape.outChannels % shape.groups != 0) {
        return Status::Error("there are ", shape.channels, " input channels and ", shape.outChannels,
                             " output channels, which ", shape.groups, " groups do not divide");
    }
    if (Min(shape.height.taps, shape.width.taps) < 1)
        return Status::Error("the filter is ", shape.height.taps, 'x', shape.width.taps,
                             "; its sides must be positive");
    const auto real = [](int64_t value) { return static_cast<double>(Max(value, 1)); };
    if (real(shape.outChannels) * real(shape.channels / shape.groups) * real(shape.height.taps) *
            real(shape.width.taps) >
        0x1p48)
        return Status::Error("the filter has more than 2^48 elements");
    return {};
}

inline Status CheckSlide(const char* name, const Slide& slide)
{
    const std::pair<const char*, int64_t> positive[] = {
        {"image", slide.extent}, {"filter", slide.taps}, {"stride", slide.stride}, {"dilation", slide.dilation}};
    for (const auto& [what, value] : positive) {
        if (value < 1 || value > INT32_MAX)
            return Status::Error("in ", name, ", the ", what, " is ", value, "; it must be 1 to 2^31 - 1");
    }
    const auto [before, after] = slide.padding;
    if (Min(before, after) < 0 || Max(before, after) > INT32_MAX)
        return Status::Error("in ", name, ", the padding is ", before, " and ", after, "; it must be 0 to 2^31 - 1");
    if (slide.Reach() <= slide.Padded()) return {};
    return Status::Error("in ", name, ", the filter spans ", slide.Reach(), ", which is larger than the ",
                         slide.Padded(), " of the padded input");
}

inline Status CheckConvShape(const ConvShape& shape)
{
    KUKRI_TRY(CheckFilterShape(shape));
    KUKRI_TRY(CheckSlide("height", shape.height));
    KUKRI_TRY(CheckSlide("width", shape.width));
    if (shape.batch < 0) return Status::Error("the batch is ", shape.batch, "; it cannot be negative");
    const auto real = [](int64_t value) { return static_cast<double>(Max(value, 1)); };
    if (real(shape.batch) * real(Max(shape.channels, shape.outChannels)) * real(shape.height.Padded()) *
            real(shape.width.Padded()) >
        0x1p56)
        return Status::Error("the padded images have more than 2^56 elements");
    return {};
}

inline Status CheckPackedFor(const ConvShape& packed, const ConvShape& shape)
{
    const auto text = [](const ConvShape& of) {
        return Concat(of.outChannels, 'x', of.channels / of.groups, 'x', of.height.taps, 'x', of.width.taps, " in ",
                      of.groups, " groups for ", of.ChannelsLast() ? "NHWC" : "NCHW");
    };
    const auto fields = [](const ConvShape& of) {
        return std::tie(of.outChannels, of.channels, of.height.taps, of.width.taps, of.groups, of.layout);
    };
    return fields(packed) == fields(shape)
               ? Status{}
               : Status::Error("the filter was packed as ", text(packed), ", but this call has ", text(shape));
}

template <class T, class Out, class Expression>
Status CheckConvolution(ConvArguments<T, Out, Expression> args, bool onCpu)
{
    const ConvShape& shape = args.shape;
    KUKRI_TRY(CheckConvShape(shape));
    KUKRI_TRY(CheckCores(args.cores));
    if (args.x.ld != args.x.kDense || args.y.ld != args.y.kDense)
        return Status::Error("images are dense, and take no leading dimension");
    if (args.filter.packedFor != nullptr) {
        if (args.filter.onCpu != onCpu) return Status::Error("the filter was packed for another architecture");
        KUKRI_TRY(CheckPackedFor(*args.filter.packedFor, shape));
    }
    if (reinterpret_cast<uintptr_t>(args.workspace.data) % 32 != 0)
        return Status::Error("the workspace is not aligned to 32 bytes");
    if (!args.epilogue.given)
        return Status::Error("the epilogue holds numbers or arrays, so it must come with the arguments");

    const Extents result{shape.batch, shape.Result().rows, shape.Result().cols};
    auto y = MakeArray<Out>(args.y.data, result, DenseStrides(result));
    ArrayList arrays;
    args.epilogue.expression.Visit(arrays);
    arrays(y);
    arrays.Entries().back().name = "y";
    KUKRI_TRY(arrays.Check(result));
    const auto flat = [](const char* name, const auto* data, int64_t elements) {
        return Span(name, reinterpret_cast<uintptr_t>(data), sizeof *data, 1, elements, 0);
    };
    const Span inputs[] = {
        flat("x", args.x.data, shape.batch * shape.channels * shape.InPixels()),
        flat("the filter", args.filter.data, args.filter.packedFor != nullptr ? 0 : shape.FilterElements()),
        flat("the bias", args.bias.data, args.bias.data == nullptr ? 0 : shape.outChannels)};
    for (const ArrayList::Entry& entry : arrays.Entries()) {
        for (const Span& input : inputs) KUKRI_TRY(entry.isOutput ? input.CheckAgainst(entry.Covered()) : Status{});
    }
    return {};
}

} // namespace kukri::detail
