// The operators that make quantised tensors: quantize_weights, pack_int4 and quantize_rows.
#include <algorithm>
#include <cmath>

#include "kukri/gemm/quantize.hpp"
#include "quantized/quantized.hpp"

namespace kukri::ops {
namespace {

/// A dense tensor's rows and columns. Throws ValueError.
std::pair<int64_t, int64_t> RowsOf(std::string_view op, const Problem& problem)
{
    const Dims& shape = problem.inputs[0]->shape;
    if (shape.empty()) throw ValueError(Concat(op, ": the input is a scalar; it needs at least one dimension"));
    return {Product(shape, 0, shape.size() - 1), shape.back()};
}

TensorDesc WithColumns(const Problem& problem, DType type, int64_t cols)
{
    Dims shape = problem.inputs[0]->shape;
    shape.back() = cols;
    return TensorDesc::Dense(type, shape);
}

void Require(std::string_view op, const Status& status)
{
    if (!status.Ok()) throw ValueError(Concat(op, ": ", status.Message()));
}

/// For a scale of each row, which may itself be off by `rounding` of its value.
Expected NearestInt8(const TensorRef& x, int64_t index, double rounding)
{
    const int64_t cols = x.desc.shape[1];
    double top = 0;
    for (int64_t col = 0; col < cols; ++col) top = std::max(top, std::abs(x.At(index / cols * cols + col)));
    return {top > 0 ? 127 * x.At(index) / top : 0, 0.5 + 127 * rounding};
}

std::vector<TensorDesc> InferWeights(const Problem& problem)
{
    const int64_t cols = RowsOf("quantize_weights", problem).second;
    const int64_t bits = problem.Get<int64_t>("bits"), size = problem.Get<int64_t>("group_size");
    if (bits != 8 && bits != 4) throw ValueError(Concat("quantize_weights: bits is ", bits, "; it must be 8 or 4"));
    if (size < 0 || size % 32 != 0 || (size > 0 && cols % size != 0)) {
        throw ValueError(Concat("quantize_weights: group_size is ", size,
                                "; it must be a multiple of 32 that divides the ", cols,
                                " columns, or 0 for whole rows"));
    }
    std::vector outputs(problem.Get<bool>("zero_point") ? 3 : 2,
                        WithColumns(problem, problem.inputs[0]->type, size > 0 ? Max(cols / size, 1) : 1));
    outputs[0] =
        bits == 4 ? WithColumns(problem, DType::UInt8, CeilDiv(cols, 2)) : WithColumns(problem, DType::Int8, cols);
    return outputs;
}

template <class T>
Status Quantize(const Problem& problem, const void* weights, const std::vector<void*>& outputs)
{
    const auto quantize = [&](auto* data) {
        const auto [rows, cols] = RowsOf("quantize_weights", problem);
        return QuantizeWeights(data, static_cast<T*>(outputs[1]), static_cast<T*>(outputs[2]),
                               static_cast<const T*>(weights), rows, cols, problem.Get<int64_t>("group_size"));
    };
    return problem.Get<int64_t>("bits") == 4 ? quantize(static_cast<Int4x2*>(outputs[0]))
                                             : quantize(static_cast<int8_t*>(outputs[0]));
}

Operator DefineQuantizeWeights()
{
    Operator op;
    op.name = "quantize_weights";
    op.summary = "w as the integers, scales and perhaps zero points that quant_matmul takes";
    op.inputs = {{"w"}};
    op.outputs = {"values", "scale", "zero_point"};
    op.attributes = {
        {"bits", int64_t{8}, "8, or 4 for pairs packed into uint8"},
        {"group_size", int64_t{0}, "the weights that share a scale: a multiple of 32, or 0 for a whole row"},
        {"zero_point", false, "a third result centres each group's range"}};
    op.positional = {"w", "bits", "group_size", "zero_point"};
    for (const DType type : kFloatTypes) {
        for (const DType values : {DType::Int8, DType::UInt8}) op.types.push_back({{type}, {values, type, type}});
    }
    op.infer = InferWeights;
    op.onHost = [](const Problem& problem, const std::vector<const void*>& inputs, const std::vector<void*>& outputs) {
        const DType type = problem.inputs[0]->type;
        const auto quantize =
            type == DType::Float32 ? Quantize<float> : (type == DType::Float16 ? Quantize<half> : Quantize<bfloat16_t>);
        Require("quantize_weights", quantize(problem, inputs[0], outputs));
    };
    op.workload = MatrixWorkload(1);
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType /*output*/,
                               int64_t index) {
        const TensorRef w = InputOf(problem, inputs, 0);
        return NearestInt8(w, index, 2 * Rounded(w.desc.type, {1, 0x1p-22}).tolerance);
    };
    return op;
}

Operator DefinePackInt4()
{
    Operator op;
    op.name = "pack_int4";
    op.summary = "values from -8 to 7 in pairs, the first of each in a byte's low half";
    op.inputs = {{"x"}};
    op.outputs = {"pairs"};
    op.types = {{{DType::Int8}, {DType::UInt8}}};
    op.infer = [](const Problem& problem) {
        return std::vector{WithColumns(problem, DType::UInt8, CeilDiv(RowsOf("pack_int4", problem).second, 2))};
    };
    op.onHost = [](const Problem& problem, const std::vector<const void*>& inputs, const std::vector<void*>& outputs) {
        const auto [rows, cols] = RowsOf("pack_int4", problem);
        Require("pack_int4",
                PackInt4(static_cast<Int4x2*>(outputs[0]), static_cast<const int8_t*>(inputs[0]), rows, cols));
    };
    op.workload = MatrixWorkload(1);
    op.workload.prepare = [](const std::vector<TensorRef>& inputs) {
        std::for_each_n(static_cast<int8_t*>(inputs[0].data), inputs[0].desc.Elements(),
                        [](int8_t& value) { value >>= 4; });
    };
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType /*output*/,
                               int64_t index) {
        const TensorRef x = InputOf(problem, inputs, 0);
        const int64_t cols = x.desc.shape[1], row = index / CeilDiv(cols, 2), col = index % CeilDiv(cols, 2) * 2;
        const auto digit = [&](int64_t at) { return at < cols ? std::fmod(x.At(row * cols + at) + 16, 16) : 0; };
        return Expected{digit(col) + 16 * digit(col + 1), 0};
    };
    return op;
}

Operator DefineQuantizeRows()
{
    Operator op;
    op.name = "quantize_rows";
    op.summary = "x as int8 values that reach 127 in each row, and a float32 scale for each row";
    op.inputs = {{"x"}};
    op.outputs = {"values", "scale"};
    for (const DType type : kFloatTypes) op.types.push_back({{type}, {DType::Int8, DType::Float32}});
    op.infer = [](const Problem& problem) {
        return std::vector{WithColumns(problem, DType::Int8, RowsOf("quantize_rows", problem).second),
                           WithColumns(problem, DType::Float32, 1)};
    };
    op.tile = [](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& /*platform*/) {
        const auto [rows, cols] = RowsOf("quantize_rows", problem);
        return TilingWith(QuantizeRowsTiling{problem.inputs[0]->type, rows, cols});
    };
    op.workload = MatrixWorkload(1);
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType /*output*/,
                               int64_t index) { return NearestInt8(InputOf(problem, inputs, 0), index, 0x1p-20); };
    return op;
}

} // namespace

std::vector<Operator> DefineQuantizers() { return {DefineQuantizeWeights(), DefinePackInt4(), DefineQuantizeRows()}; }

} // namespace kukri::ops
