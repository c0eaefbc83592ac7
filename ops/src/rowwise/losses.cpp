// The host side of cross_entropy and mse_loss.
#include <algorithm>
#include <cmath>

#include "kukri/rowwise/operators.hpp"
#include "rowwise/rowwise.hpp"

namespace kukri::ops {
namespace {

const AttributeSpec kReduction{"reduction", std::string("mean"), "mean, sum or none"};

LossReduction ReductionOf(const char* op, const Problem& problem)
{
    const auto& name = problem.Get<std::string>("reduction");
    if (name == "none") return LossReduction::None;
    if (name == "sum") return LossReduction::Sum;
    if (name == "mean") return LossReduction::Mean;
    throw ValueError(Concat(op, ": reduction is '", name, "'; it must be ", kReduction.help));
}

std::vector<TensorDesc> LossOf(const char* op, const Problem& problem)
{
    return {TensorDesc::Dense(problem.inputs[0]->type,
                              ReductionOf(op, problem) == LossReduction::None ? problem.inputs[1]->shape : Dims{})};
}

/// The classes are the second dimension, or the only one.
RowwiseTiling Classified(const Problem& problem)
{
    const TensorDesc& x = *problem.inputs[0];
    const int64_t dim = x.shape.size() > 1 ? 1 : 0;
    RowwiseTiling tiling = RowsAlong("cross_entropy", x, dim);
    if (x.shape.empty() || tiling.length == 0)
        throw ValueError(Concat("cross_entropy: x has shape ", Format(x.shape), ", with no classes"));
    Dims rows = x.shape;
    rows.erase(rows.begin() + dim);
    if (problem.inputs[1]->shape != rows)
        throw ValueError(Concat("cross_entropy: labels has shape ", Format(problem.inputs[1]->shape),
                                "; for x of shape ", Format(x.shape), " it must be ", Format(rows)));
    if (const auto& weight = problem.inputs[2]; weight && weight->shape != Dims{tiling.length})
        throw ValueError(Concat("cross_entropy: weight has shape ", Format(weight->shape), "; it must be ",
                                Format({tiling.length})));

    const int64_t ignored = problem.Get<int64_t>("ignore_index");
    const double smoothing = problem.Get<double>("label_smoothing");
    if (std::max(std::abs(static_cast<double>(ignored)), static_cast<double>(tiling.length)) > INT32_MAX)
        throw ValueError("cross_entropy: ignore_index and the number of classes must fit int32");
    if (!(smoothing >= 0 && smoothing <= 1))
        throw ValueError(Concat("cross_entropy: label_smoothing is ", smoothing, "; it must be from 0 to 1"));
    tiling.ignoreIndex = ignored;
    tiling.smoothing = smoothing;
    tiling.reduction = ReductionOf("cross_entropy", problem);
    return tiling;
}

void CheckLabels(const Problem& problem, const std::vector<const void*>& inputs)
{
    const RowwiseTiling tiling = Classified(problem);
    const HostTensor labels = DenseCopy(InputOf(problem, inputs, 1), problem.inputs[1]->type);
    const auto check = [&](auto label) {
        return row::CrossEntropy{tiling.ignoreIndex}.Check(static_cast<const decltype(label)*>(labels.data),
                                                           tiling.Rows(), tiling.length);
    };
    const Status status = labels.desc.type == DType::Int64 ? check(int64_t{}) : check(int32_t{});
    if (!status.Ok()) throw ValueError("cross_entropy: " + status.Message());
}

Operator DefineCrossEntropy()
{
    Operator op;
    op.name = "cross_entropy";
    op.summary = "loss = -log_softmax(x)[label], with the classes along dimension 1";
    op.kernel = "rowwise";
    op.inputs = {{"x"},
                 {"labels", Storage::Dense, false, false, NarrowedToInt32()},
                 {"weight", Storage::Dense, /*optional=*/true, /*widened=*/true}};
    op.outputs = {"loss"};
    op.attributes = {{"ignore_index", int64_t{-100}, "a label that counts for nothing"},
                     kReduction,
                     {"label_smoothing", 0.0, "the share of each label that is spread over all classes"}};
    for (const DType type : kFloatTypes) {
        for (const DType label : {DType::Int64, DType::Int32}) {
            op.types.push_back({{type, label, type}, {type}});
            if (type != DType::Float32) op.types.push_back({{type, label, DType::Float32}, {type}});
        }
    }
    op.infer = [](const Problem& problem) {
        Classified(problem);
        return LossOf("cross_entropy", problem);
    };
    op.tile = [](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& /*platform*/) {
        return Classified(problem).For(RowFormula::CrossEntropy);
    };
    op.checkValues = CheckLabels;
    op.workload = MatrixWorkload(1);
    op.workload.problem = [matrix = op.workload.problem](const Sizes& sizes, DType type) {
        return Problem{{matrix(sizes, type).inputs[0], TensorDesc::Dense(DType::Int32, {sizes.at("rows")})},
                       {{"reduction", std::string("none")}}};
    };
    op.workload.prepare = [](const std::vector<TensorRef>& inputs) {
        for (int64_t row = 0; row < inputs[1].desc.Elements(); ++row)
            static_cast<int32_t*>(inputs[1].data)[row] = row * 7919 % std::max<int64_t>(inputs[0].desc.shape[1], 1);
    };
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t row) {
        const TensorRef x = InputOf(problem, inputs, 0);
        const double loss =
            LogSumExp(x, row) - x.At(row * x.desc.shape[1] + static_cast<const int32_t*>(inputs[1])[row]);
        return Rounded(output, {loss, 0x1p-19 * (1 + loss)});
    };
    return op;
}

Operator DefineMseLoss()
{
    Operator op;
    op.name = "mse_loss";
    op.summary = "loss = (a - b) ** 2";
    op.kernel = "rowwise";
    op.inputs = {{"a"}, {"b"}};
    op.outputs = {"loss"};
    op.attributes = {kReduction};
    op.types = FloatSignatures(2);
    op.infer = [](const Problem& problem) {
        if (problem.inputs[0]->shape != problem.inputs[1]->shape)
            throw ValueError(Concat("mse_loss: a has shape ", Format(problem.inputs[0]->shape), " and b has ",
                                    Format(problem.inputs[1]->shape), "; they must be the same"));
        return LossOf("mse_loss", problem);
    };
    op.tile = [](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& /*platform*/) {
        RowwiseTiling tiling{problem.inputs[0]->type, 1, problem.inputs[0]->Elements(), 1};
        tiling.reduction = ReductionOf("mse_loss", problem);
        return tiling.For(RowFormula::SquaredError);
    };
    op.workload = MatrixWorkload(2);
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t /*index*/) {
        const TensorRef a = InputOf(problem, inputs, 0), b = InputOf(problem, inputs, 1);
        const int64_t count = a.desc.Elements();
        double mean = count > 0 ? 0 : NAN;
        for (int64_t i = 0; i < count; ++i) mean += std::pow(a.At(i) - b.At(i), 2) / count;
        return Rounded(output, {mean, 0x1p-19 * mean});
    };
    return op;
}

} // namespace

std::vector<Operator> DefineLosses() { return {DefineCrossEntropy(), DefineMseLoss()}; }

} // namespace kukri::ops
