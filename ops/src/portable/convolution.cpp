#include "kukri/ops/convolution.hpp"

#include "kukri/conv/check_arguments.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {
namespace {

/// An attribute that has one number for all axes, or one for each.
int64_t ForAxis(std::string_view op, const Problem& problem, const char* name, size_t axis, size_t axes)
{
    const Dims& values = problem.Get<Dims>(name);
    if (values.size() == 1 || values.size() == axes) return values[values.size() == 1 ? 0 : axis];
    throw ValueError(
        Concat(op, ": ", name, " is ", Format(values), "; it must be one number", axes == 1 ? "" : ", or two"));
}

Padding PaddingOf(std::string_view op, const Problem& problem, const Slide& slide, size_t axis, size_t axes)
{
    const auto* word = std::get_if<std::string>(&problem.attributes.find("padding")->second);
    if (word == nullptr) {
        const Dims& values = problem.Get<Dims>("padding");
        return values.size() == 2 * axes ? Padding{values[2 * axis], values[2 * axis + 1]}
                                         : ForAxis(op, problem, "padding", axis, axes);
    }
    if (*word == "valid" || slide.dilation < 1 || Max(slide.taps, slide.dilation) > INT32_MAX) return {};
    if (slide.stride != 1) throw ValueError(Concat(op, ": the padding 'same' needs a stride of 1"));
    return {(slide.Reach() - 1) / 2, slide.Reach() / 2};
}

} // namespace

std::vector<AttributeSpec> ConvAttributes()
{
    return {{"stride", Dims{1}, "one number, or one for each axis"},
            {"padding", Dims{0}, "likewise, or before and after for each axis", {"same", "valid"}},
            {"dilation", Dims{1}, "one number, or one for each axis"},
            {"groups", int64_t{1}, "of channels that do not mix"}};
}

ConvShape ReadConvolution(std::string_view op, size_t axes, ImageLayout layout, const Problem& problem)
{
    const bool last = layout == ImageLayout::Nhwc;
    Dims x = problem.inputs[ConvCall::X]->shape;
    const Dims& w = problem.inputs[ConvCall::W]->shape;
    const std::string has = Concat(op, ": x has shape ", Format(x), " and w has ", Format(w));
    if (x.size() == axes + 1) x.insert(x.begin(), 1);
    if (x.size() != axes + 2 || w.size() != axes + 2)
        throw ValueError(Concat(has, "; they must have ", axes + 2, " dimensions, though x may leave out its batch"));
    const size_t channels = last ? axes + 1 : 1, first = last ? 1 : 2;
    ConvShape shape{x[0], x[channels], w[0], {}, {}, problem.Get<int64_t>("groups"), layout};
    for (size_t axis = 0; axis < axes; ++axis) {
        Slide& slide = axis + 1 == axes ? shape.width : shape.height;
        slide = {x[first + axis], w[first + axis], ForAxis(op, problem, "stride", axis, axes), 0,
                 ForAxis(op, problem, "dilation", axis, axes)};
        slide.padding = PaddingOf(op, problem, slide, axis, axes);
    }
    if (const Status status = detail::CheckConvShape(shape); !status.Ok())
        throw ValueError(Concat(op, ": ", status.Message()));
    if (w[channels] != shape.channels / shape.groups)
        throw ValueError(Concat(has, "; with groups = ", shape.groups, ", w must have ", shape.channels / shape.groups,
                                " channels in dimension ", channels));
    return shape;
}

std::optional<ConvWork> CubeWorkOf(const ConvCall& call, const Platform& platform)
{
    if (platform.arch == 0 || call.shape.batch == 0 || call.shape.outChannels == 0) return std::nullopt;
    return ConvWork{call.shape, SizeOf(call.input), false, call.fused || !call.shape.ChannelsLast()};
}

Tiling TileConvolution(const Described<ConvCall>& described, const Platform& platform, const ConvTiling& wanted,
                       int cores)
{
    const std::optional<ConvWork> work = CubeWorkOf(described.call, platform);
    const ConvChoice choice = work ? ConvTiler(*work, cores).Choose(wanted) : ConvChoice{wanted};
    return described.With(choice.tiling, cores, choice.workspaceBytes);
}

void TileAsConvolution(Operator& op, const DescribeConv& describe)
{
    op.tile = [describe, name = op.name](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                                         const Platform& platform) {
        const Described<ConvCall> described = describe(problem);
        const std::optional<ConvWork> work = CubeWorkOf(described.call, platform);
        if (const Status status = work ? ConvTiler(*work, platform.cores).CheckShape() : Status{}; !status.Ok())
            throw ValueError(Concat(name, ": ", status.Message()));
        return TileConvolution(described, platform, {}, platform.cores);
    };
#ifndef KUKRI_EXPORTED
    op.choices = [describe](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                            const Platform& platform) { return ChoicesOfConvolution(describe(problem), platform); };
#endif
}

} // namespace kukri::ops
