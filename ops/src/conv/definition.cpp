// conv1d and conv2d.
#include "conv/conv.hpp"
#include "kukri/conv/check_arguments.hpp"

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

ConvShape ShapeOf(std::string_view op, size_t axes, const Problem& problem)
{
    const bool last = problem.Get<bool>("channels_last");
    Dims x = problem.inputs[ConvCall::X]->shape;
    const Dims& w = problem.inputs[ConvCall::W]->shape;
    const std::string has = Concat(op, ": x has shape ", Format(x), " and w has ", Format(w));
    if (x.size() == axes + 1) x.insert(x.begin(), 1);
    if (x.size() != axes + 2 || w.size() != axes + 2)
        throw ValueError(Concat(has, "; they must have ", axes + 2, " dimensions, though x may leave out its batch"));
    const size_t channels = last ? axes + 1 : 1, first = last ? 1 : 2;
    ConvShape shape{
        x[0], x[channels], w[0], {}, {}, problem.Get<int64_t>("groups"), last ? ImageLayout::Nhwc : ImageLayout::Nchw};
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

ConvCall Describe(std::string_view op, size_t axes, const Problem& problem)
{
    const DType input = problem.inputs[ConvCall::X]->type;
    ConvCall call{ShapeOf(op, axes, problem), input, input,
                  ActivationOf(op, problem.Get<std::string>("activation"), problem)};
    call.fused = problem.inputs[ConvCall::Scale] || problem.inputs[ConvCall::Residual] ||
                 call.activation.function != Activation::None;
    call.output = OutputType(op, problem, input != DType::Int8 ? input : (call.fused ? DType::Float32 : DType::Int32));
    if (call.output == DType::Int32 && call.fused)
        throw ValueError(Concat(op, ": an int32 result is the exact sums, and takes no scale, residual or activation"));
    call.fused = call.fused || (input == DType::Int8 && call.output != DType::Int32);
    return call;
}

std::vector<Signature> Signatures()
{
    std::vector<Signature> signatures = FloatSignatures(5);
    for (const size_t input : {ConvCall::Bias, ConvCall::Scale}) AllowFloat32(signatures, input);
    for (const DType output : {DType::Int32, DType::Float32, DType::Int8})
        signatures.push_back(
            {{DType::Int8, DType::Int8, DType::Int32, DType::Float32, output == DType::Int8 ? output : DType::Float32},
             {output}});
    return signatures;
}

Operator Define(const char* name, size_t axes, const char* summary)
{
    const DescribeConv describe = [name, axes](const Problem& problem) { return Describe(name, axes, problem); };
    Operator op;
    op.name = name;
    op.summary = summary;
    op.kernel = "convolution";
    op.inputs = {{"x"},
                 {"w"},
                 {"bias", Storage::Dense, /*optional=*/true, /*widened=*/true},
                 {"scale", Storage::Dense, true, true},
                 {"residual", Storage::Dense, true}};
    op.outputs = {"y"};
    op.positional = {"x", "w", "bias", "stride", "padding", "dilation", "groups"};
    op.attributes = ActivationAttributes();
    op.attributes.insert(op.attributes.begin(),
                         {{"stride", Dims{1}, "one number, or one for each axis"},
                          {"padding", Dims{0}, "likewise, or before and after for each axis", {"same", "valid"}},
                          {"dilation", Dims{1}, "one number, or one for each axis"},
                          {"groups", int64_t{1}, "of channels that do not mix"},
                          {"channels_last", false, "x, w and y have their channels in the last dimension"},
                          {"out_dtype", std::string(), "of int8 inputs: int32, float32 or int8"}});
    op.types = Signatures();
    op.infer = [describe, name, axes](const Problem& problem) {
        const ConvCall call = describe(problem);
        const ConvShape& shape = call.shape;
        Dims y{shape.width.Outputs()};
        if (axes == 2) y.insert(y.begin(), shape.height.Outputs());
        y.insert(shape.ChannelsLast() ? y.end() : y.begin(), shape.outChannels);
        if (problem.inputs[ConvCall::X]->shape.size() == axes + 2) y.insert(y.begin(), shape.batch);
        RequireShape(name, "bias", problem.inputs[ConvCall::Bias], {{shape.outChannels}});
        RequireShape(name, "scale", problem.inputs[ConvCall::Scale], {{shape.outChannels}});
        RequireShape(name, "residual", problem.inputs[ConvCall::Residual], {y});
        return std::vector{TensorDesc::Dense(call.output, y)};
    };
    TileAsConvolution(op, describe);
    op.workload = ConvWorkload(axes, describe);
    return op;
}

} // namespace

std::vector<Operator> DefineConvolutions()
{
    return {
        Define("conv1d", 1, "y = activation((w * x + bias) * scale + residual), for (batch, channels, width)"),
        Define("conv2d", 2, "y = activation((w * x + bias) * scale + residual), for (batch, channels, height, width)")};
}

} // namespace kukri::ops
