// The host side of softmax, the reductions and the norms.
#include <algorithm>
#include <cmath>

#include "rowwise/rowwise.hpp"

namespace kukri::ops {
namespace {

const AttributeSpec kDim{"dim", int64_t{-1}, "the dimension to work along"};

/// Row `row` of a dense matrix.
std::vector<double> RowOf(const TensorRef& x, int64_t row)
{
    std::vector<double> values(x.desc.shape.back());
    for (size_t col = 0; col < values.size(); ++col) values[col] = x.At(row * x.desc.shape.back() + col);
    return values;
}

Operator Along(const char* name, const char* summary, RowFormula formula)
{
    Operator op;
    op.name = name;
    op.summary = summary;
    op.kernel = "rowwise";
    op.inputs = {{"x"}};
    op.outputs = {"y"};
    op.attributes = {kDim};
    op.positional = {"x", "dim"};
    op.types = FloatSignatures(1);
    op.tile = [=](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& /*platform*/) {
        return RowsAlong(name, *problem.inputs[0], problem.Get<int64_t>("dim")).For(formula);
    };
    op.workload = MatrixWorkload(1);
    return op;
}

Operator DefineSoftmax(const char* name, const char* summary, RowFormula formula)
{
    Operator op = Along(name, summary, formula);
    op.infer = [](const Problem& problem) {
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, problem.inputs[0]->shape)};
    };
    op.workload.reference = [=](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                int64_t index) {
        const TensorRef x = InputOf(problem, inputs, 0);
        const double logarithm = x.At(index) - LogSumExp(x, index / x.desc.shape[1]);
        const double value = formula == RowFormula::Softmax ? std::exp(logarithm) : logarithm;
        return Rounded(output, {value, 0x1p-19 * (std::abs(value) + (formula == RowFormula::Softmax ? 0 : 1))});
    };
    return op;
}

Operator DefineReduction(const char* name, const char* summary, RowFormula formula)
{
    Operator op = Along(name, summary, formula);
    op.attributes.push_back({"keepdim", false, "the dimension stays, with extent 1"});
    op.positional.emplace_back("keepdim");
    op.infer = [=](const Problem& problem) {
        const int64_t dim = problem.Get<int64_t>("dim");
        if (RowsAlong(name, *problem.inputs[0], dim).length == 0 && formula == RowFormula::Max)
            throw ValueError(Concat("max: dimension ", dim, " of x is empty"));
        Dims shape = problem.inputs[0]->shape;
        if (!shape.empty()) {
            const auto reduced = (dim < 0 ? shape.end() : shape.begin()) + dim;
            *reduced = 1;
            if (!problem.Get<bool>("keepdim")) shape.erase(reduced);
        }
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, shape)};
    };
    op.workload.reference = [=](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                int64_t index) {
        const std::vector<double> row = RowOf(InputOf(problem, inputs, 0), index);
        if (formula == RowFormula::Max) return Expected{*std::max_element(row.begin(), row.end()), 0};
        double sum = 0;
        for (const double value : row) sum += value;
        return Rounded(output, {sum, 0x1p-18 * std::sqrt(row.size())});
    };
    return op;
}

/// The last dimensions of x, which the weight must have too.
Dims NormalizedShape(const Operator& op, const Problem& problem)
{
    const Dims& x = problem.inputs[0]->shape;
    Dims shape = problem.Get<Dims>("normalized_shape");
    if (shape.empty()) shape = problem.inputs[1] ? problem.inputs[1]->shape : Dims{x.empty() ? 1 : x.back()};
    if (shape.size() > x.size() || !std::equal(shape.rbegin(), shape.rend(), x.rbegin()))
        throw ValueError(Concat(op.name, ": x has shape ", Format(x), ", which does not end in the normalized shape ",
                                Format(shape)));
    for (size_t i = 1; i < op.inputs.size(); ++i) {
        RequireShape(op.name, op.inputs[i].name, problem.inputs[i], {i + 1 == op.inputs.size() ? x : shape});
    }
    return shape;
}

Expected Normalized(bool centres, const Problem& problem, const std::vector<const void*>& inputs, int64_t index)
{
    const TensorRef x = InputOf(problem, inputs, 0);
    const int64_t cols = x.desc.shape[1];
    const std::vector<double> row = RowOf(x, index / cols);
    double mean = 0, square = 0;
    for (const double value : row) mean += centres ? value / cols : 0;
    for (const double value : row) square += (value - mean) * (value - mean) / cols;
    const double scaled = (x.At(index) - mean) / std::sqrt(square + problem.Get<double>("eps")) *
                          InputOf(problem, inputs, 1).At(index % cols);
    return {scaled + (centres ? InputOf(problem, inputs, 2).At(index % cols) : 0), 0x1p-18 * (1 + std::abs(scaled))};
}

Operator DefineNorm(RowFormula formula)
{
    const bool centres = formula == RowFormula::LayerNorm;
    Operator op;
    op.name = centres ? "layer_norm" : "rms_norm";
    op.summary = centres ? "y = (s - mean(s)) / sqrt(var(s) + eps) * weight + bias, where s = x + residual"
                         : "y = s / sqrt(mean(s * s) + eps) * weight, where s = x + residual";
    op.kernel = "rowwise";
    op.inputs = {
        {"x"}, {"weight", Storage::Dense, /*optional=*/true, /*widened=*/true}, {"residual", Storage::Dense, true}};
    op.outputs = {"y", "sum"};
    op.attributes = {{"normalized_shape", Dims{}, "the last dimensions of x; by default the weight's, or the last one"},
                     {"eps", centres ? 1e-5 : 0x1p-23, "added under the root"},
                     {"return_sum", false, "a second result is x + residual"}};
    op.positional = {"x", "normalized_shape", "weight", "eps"};
    if (centres) {
        op.inputs.insert(op.inputs.begin() + 2, {"bias", Storage::Dense, true, true});
        op.positional.insert(op.positional.begin() + 3, "bias");
    }
    op.types = FloatSignatures(op.inputs.size(), 2);
    for (const DType type : {DType::Float16, DType::BFloat16}) {
        Signature& wide = op.types.emplace_back(Signature{std::vector(op.inputs.size(), DType::Float32), {type, type}});
        wide.inputs.front() = wide.inputs.back() = type;
    }
    op.infer = [declared = op](const Problem& problem) {
        NormalizedShape(declared, problem);
        const bool returnsSum = problem.Get<bool>("return_sum");
        if (returnsSum && !problem.inputs.back())
            throw ValueError(Concat(declared.name, ": return_sum needs a residual"));
        return std::vector(returnsSum ? 2 : 1, TensorDesc::Dense(problem.inputs[0]->type, problem.inputs[0]->shape));
    };
    op.tile = [declared = op, formula](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                                       const Platform& /*platform*/) {
        const TensorDesc& x = *problem.inputs[0];
        const size_t split = x.shape.size() - NormalizedShape(declared, problem).size();
        const auto epsilon = static_cast<float>(problem.Get<double>("eps"));
        return RowwiseTiling{x.type, Product(x.shape, 0, split), Product(x.shape, split, x.shape.size()), 1, epsilon}
            .For(formula);
    };
    op.workload = MatrixWorkload(1);
    op.workload.problem = [matrix = op.workload.problem, centres](const Sizes& sizes, DType type) {
        Problem problem = matrix(sizes, type);
        problem.inputs.resize(centres ? 3 : 2, TensorDesc::Dense(type, {sizes.at("cols")}));
        return problem;
    };
    op.workload.reference = [=](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                int64_t index) { return Rounded(output, Normalized(centres, problem, inputs, index)); };
    return op;
}

} // namespace

RowwiseTiling RowsAlong(std::string_view op, const TensorDesc& x, int64_t dim)
{
    const Dims shape = x.shape.empty() ? Dims{1} : x.shape;
    const auto rank = static_cast<int64_t>(shape.size());
    if (dim < -rank || dim >= rank)
        throw ValueError(Concat(op, ": dim is ", dim, ", but x has shape ", Format(x.shape)));
    const size_t place = dim < 0 ? dim + rank : dim;
    return {x.type, Product(shape, 0, place), shape[place], Product(shape, place + 1, rank)};
}

double LogSumExp(const TensorRef& x, int64_t row)
{
    double sum = 0;
    for (const double value : RowOf(x, row)) sum += std::exp(value);
    return std::log(sum);
}

std::vector<Operator> DefineRowwise()
{
    return {DefineSoftmax("softmax", "y = exp(x) / sum(exp(x)) along a dimension", RowFormula::Softmax),
            DefineSoftmax("log_softmax", "y = x - log(sum(exp(x))) along a dimension", RowFormula::LogSoftmax),
            DefineReduction("sum", "the sum along a dimension, in float32", RowFormula::Sum),
            DefineReduction("max", "the largest value along a dimension", RowFormula::Max),
            DefineNorm(RowFormula::LayerNorm),
            DefineNorm(RowFormula::RmsNorm)};
}

} // namespace kukri::ops
