// conv1d and conv2d.
#include "backend/dispatch.hpp"
#include "conv/conv.hpp"
#include "kukri/conv/packed_filter.hpp"

namespace kukri::ops {
namespace {

ConvCall Describe(std::string_view op, size_t axes, const Problem& problem)
{
    const DType input = problem.inputs[ConvCall::X]->type;
    const ImageLayout layout = problem.Get<bool>("channels_last") ? ImageLayout::Nhwc : ImageLayout::Nchw;
    ConvCall call{{}, ReadConvolution(op, axes, layout, problem), input, input};
    call.activation = ActivationOf(op, problem.Get<std::string>("activation"), problem);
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

Packing PackingOfFilter(const DescribeConv& describe)
{
    const auto form = [describe](const Problem& problem) {
        const ConvShape shape = describe(problem).call.shape;
        return Concat(shape.groups, shape.ChannelsLast() ? " groups, channels last" : " groups");
    };
    const auto pack = [describe](const Problem& problem, const void* data) {
        return WithOperandType(problem.inputs[ConvCall::W]->type, [&](auto value) -> std::shared_ptr<const void> {
            using T = decltype(value);
            return std::make_shared<PackedFilter<Arch::Cpu, T>>(describe(problem).call.shape,
                                                                static_cast<const T*>(data));
        });
    };
    return {ConvCall::W, form, pack};
}

Operator Define(const char* name, size_t axes, const char* summary)
{
    const auto describe = [name, axes](const Problem& problem) { return Describe(name, axes, problem); };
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
    op.attributes = ConvAttributes();
    op.attributes.push_back({"channels_last", false, "x, w and y have their channels in the last dimension"});
    op.attributes.push_back({"out_dtype", std::string(), "of int8 inputs: int32, float32 or int8"});
    for (const AttributeSpec& attribute : ActivationAttributes()) op.attributes.push_back(attribute);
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
    op.packing = PackingOfFilter(describe);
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
