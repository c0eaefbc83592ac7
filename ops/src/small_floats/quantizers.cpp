// quantize_fp8 and quantize_mx, which make the operands of fp8_matmul and mx_matmul.
#include "backend/dispatch.hpp"
#include "kukri/gemm/quantize.hpp"
#include "small_floats/small_floats.hpp"

namespace kukri::ops {
namespace {

const char* QuantizerName(bool inBlocks) { return inBlocks ? "quantize_mx" : "quantize_fp8"; }

std::vector<TensorDesc> InferCodes(const Problem& problem, bool inBlocks)
{
    const char* name = QuantizerName(inBlocks);
    Dims values = problem.inputs[0]->shape, scales = values;
    if (values.empty()) throw ValueError(Concat(name, ": the input is a scalar; it needs at least one dimension"));
    if (inBlocks && values.back() % (2 * Float8E8M0::kBlock) != 0)
        throw ValueError(Concat(name, ": a row of x has ", values.back(), " values; it must have a multiple of 64"));
    scales.back() = inBlocks ? values.back() / Float8E8M0::kBlock : 1;
    values.back() /= ValuesInByte(FormatOf(name, problem, inBlocks));
    return {TensorDesc::Dense(DType::UInt8, values),
            TensorDesc::Dense(inBlocks ? DType::UInt8 : DType::Float32, scales)};
}

template <class T>
Status Encode(const Problem& problem, const T* x, const std::vector<void*>& outputs, bool inBlocks)
{
    const Dims& shape = problem.inputs[0]->shape;
    const int64_t rows = Product(shape, 0, shape.size() - 1), cols = shape.back();
    const SmallFormat format = FormatOf(QuantizerName(inBlocks), problem, inBlocks);
    const auto inRows = [&](auto type) {
        return QuantizeFp8(static_cast<decltype(type)*>(outputs[0]), static_cast<float*>(outputs[1]), x, rows, cols);
    };
    const auto byBlock = [&](auto type) {
        return QuantizeMx(static_cast<decltype(type)*>(outputs[0]), static_cast<Float8E8M0*>(outputs[1]), x, rows,
                          cols);
    };
    return inBlocks ? WithFormat(format, byBlock) : WithFp8(format, inRows);
}

/// The code of an e4m3 value by its definition: a sign, 4 bits of exponent with a bias of 7, and 3 of fraction.
Expected NearestCode(const TensorRef& x, int64_t index, bool inBlocks)
{
    const int64_t group = inBlocks ? Float8E8M0::kBlock : x.desc.shape[1];
    double top = 0;
    for (int64_t i = 0; i < group; ++i) top = std::max(top, std::abs(x.At(index / group * group + i)));
    if (top == 0) return {0, 128};
    const double magnitude =
        std::min(448.0, std::abs(x.At(index)) / (inBlocks ? std::exp2(std::ilogb(top) - 8) : top / 448));
    const int exponent = std::max(std::ilogb(magnitude), -6);
    return {(std::signbit(x.At(index)) ? 128 : 0) + 8 * (exponent + 6) + magnitude * std::exp2(3 - exponent), 0.501};
}

Operator DefineQuantizer(bool inBlocks)
{
    Operator op;
    op.name = QuantizerName(inBlocks);
    op.summary = inBlocks ? "x as the values and block scales that mx_matmul takes"
                          : "x as 8-bit floats, and a float32 scale for each row";
    op.inputs = {{"x"}};
    op.outputs = {"values", "scale"};
    op.attributes = {FormatAttribute(inBlocks)};
    op.positional = {"x", "format"};
    for (const DType type : kFloatTypes)
        op.types.push_back({{type}, {DType::UInt8, inBlocks ? DType::UInt8 : DType::Float32}});
    op.infer = [=](const Problem& problem) { return InferCodes(problem, inBlocks); };
    op.onHost = [=](const Problem& problem, const std::vector<const void*>& inputs, const std::vector<void*>& outputs) {
        const Status status = WithFloatType(problem.inputs[0]->type, [&](auto type) {
            return Encode(problem, static_cast<const decltype(type)*>(inputs[0]), outputs, inBlocks);
        });
        if (!status.Ok()) throw ValueError(Concat(QuantizerName(inBlocks), ": ", status.Message()));
    };
    op.workload = MatrixWorkload(1);
    op.workload.reference = [=](const Problem& problem, const std::vector<const void*>& inputs, DType /*output*/,
                                int64_t index) { return NearestCode(InputOf(problem, inputs, 0), index, inBlocks); };
    return op;
}

} // namespace

std::vector<Operator> DefineSmallFloatQuantizers() { return {DefineQuantizer(false), DefineQuantizer(true)}; }

} // namespace kukri::ops
