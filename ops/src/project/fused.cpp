#include "kukri/ops/fused.hpp"

#include "broadcast.hpp"
#include "kukri/ops/product.hpp"

namespace kukri::ops {
namespace {

void Declare(Operator& op, size_t operands)
{
    if (op.inputs.size() > operands + FusedTerms::kMost || op.attributes.size() > FusedTerms::kMost)
        throw ValueError(Concat("an expression has at most ", FusedTerms::kMost, " arrays, and as many numbers"));
    op.outputs = {"result"};
    op.types = FloatSignatures(op.inputs.size());
}

FusedTerms NumbersOf(const Operator& op, const Problem& problem)
{
    FusedTerms terms;
    for (size_t i = 0; i < op.attributes.size(); ++i) terms.numbers[i] = problem.Get<double>(op.attributes[i].name);
    return terms;
}

/// The product's rows are all dimensions but the last, so a term must step through those evenly.
Extents AsTermOfProduct(const Operator& op, const Problem& problem, size_t input, const Dims& shape)
{
    const TensorDesc& term = *problem.inputs[input];
    const Dims rows(shape.begin(), shape.end() - 1), strides = BroadcastStrides(term, shape);
    Extents steps;
    if (Collapse(op.name, rows, {{TensorDesc{term.type, rows, strides}}, {}}, &steps).rank > 1) {
        throw ValueError(Concat(op.name, ": ", op.inputs[input].name, " has shape ", Format(term.shape),
                                "; before its last dimension, it must have all of ", Format(rows), " or none"));
    }
    return {steps.rank == 0 ? 0 : steps.at[Extents::kCols], strides.back()};
}

} // namespace

void DefineFusedElementwise(Operator& op)
{
    Declare(op, 0);
    for (InputSpec& input : op.inputs) input.storage = Storage::Any;
    op.key = [](const Problem& problem) { return FloatIndex(problem.inputs[0]->type); };
    op.infer = [op](const Problem& problem) {
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, BroadcastShape(op.name, op.inputs, problem))};
    };
    TileAsVector(op, [op](const Problem& problem) {
        FusedTerms terms = NumbersOf(op, problem);
        terms.shape = Collapse(op.name, BroadcastShape(op.name, op.inputs, problem), problem, terms.strides);
        return TilingWith(terms);
    });
}

void DefineFusedProduct(Operator& op, bool isWeight)
{
    Declare(op, 2);
    op.inputs[0].storage = Storage::Rows;
    op.inputs[1].storage = Storage::Matrix;
    op.key = [isWeight](const Problem& problem) {
        const DType type = problem.inputs[0]->type;
        return 2 * FloatIndex(type) + (ProductOf(problem, type, isWeight).bColumnMajor ? 1 : 0);
    };
    op.infer = [op, isWeight](const Problem& problem) {
        const Dims shape = ProductShape(op.name, {op.inputs[0].name.c_str(), op.inputs[1].name.c_str()},
                                        problem.inputs[0]->shape, problem.inputs[1]->shape, isWeight);
        for (size_t i = 2; i < op.inputs.size(); ++i)
            RequireBroadcast(op.name, op.inputs[i].name, problem.inputs[i]->shape, shape);
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, shape)};
    };
    TileAsProduct(op, [op, isWeight](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        FusedProductTiling data{ProductOf(problem, outputs[0].type, isWeight), NumbersOf(op, problem)};
        data.terms.shape = {data.shape.m, data.shape.n};
        for (size_t i = 2; i < op.inputs.size(); ++i)
            data.terms.strides[i - 2] = AsTermOfProduct(op, problem, i, outputs[0].shape);
        GemmWork work = data.Work();
        work.epilogue = true;
        return ProductCall(data, work);
    });
}

} // namespace kukri::ops
