// The host side of rotary position embeddings.
#include "broadcast.hpp"
#include "rotary/rotary.hpp"

namespace kukri::ops {
namespace {

std::vector<TensorDesc> Infer(const Problem& problem)
{
    const TensorDesc& x = *problem.inputs[0];
    if (x.shape.empty() || x.shape.back() % 2 != 0)
        throw ValueError(Concat("rotary: x has shape ", Format(x.shape), "; its last dimension must be even"));
    RequireBroadcast("rotary", "cos", problem.inputs[1]->shape, x.shape);
    RequireBroadcast("rotary", "sin", problem.inputs[2]->shape, x.shape);
    return {TensorDesc::Dense(x.type, x.shape)};
}

Tiling Tile(const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& /*platform*/)
{
    const TensorDesc& y = outputs[0];
    const Dims rows(y.shape.begin(), y.shape.end() - 1);
    const int64_t width = y.shape.back() / 2;
    Problem ofRows;
    for (const TensorDesc& array : {*problem.inputs[0], *problem.inputs[1], *problem.inputs[2], y})
        ofRows.inputs.emplace_back(TensorDesc{array.type, rows, BroadcastStrides(array, y.shape)});
    RotaryTiling data{y.type, {}, {}, {}};
    data.shape = Collapse("rotary", rows, ofRows, data.strides);
    if (data.shape.rank == Extents::kMaxRank)
        throw ValueError("rotary: x has over 6 dimensions that cannot be joined; make the inputs contiguous");
    data.shape.Append(width);
    for (size_t i = 0; i < ofRows.inputs.size(); ++i) {
        const int64_t step = ofRows.inputs[i]->strides.back();
        data.strides[i].Append(step);
        data.toSecondHalf[i] = width * step;
    }
    return TilingWith(data);
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const TensorRef x = InputOf(problem, inputs, 0);
    const int64_t width = x.desc.shape[1] / 2;
    const double partner = index % (2 * width) < width ? -x.At(index + width) : x.At(index - width);
    return Rounded(
        output, {x.At(index) * InputOf(problem, inputs, 1).At(index) + partner * InputOf(problem, inputs, 2).At(index),
                 0x1p-21});
}

} // namespace

Operator DefineRotary()
{
    Operator op;
    op.name = "rotary";
    op.summary = "y = x * cos + concat(-second, first) * sin, where first and second are the halves of x's rows";
    op.inputs = {{"x", Storage::Any}, {"cos", Storage::Any}, {"sin", Storage::Any}};
    op.outputs = {"y"};
    op.types = FloatSignatures(3);
    op.infer = Infer;
    op.tile = Tile;
    op.workload = MatrixWorkload(3);
    op.workload.problem = [matrices = op.workload.problem](Sizes sizes, DType type) {
        sizes["cols"] = RoundUp(sizes["cols"], 2);
        return matrices(sizes, type);
    };
    op.workload.reference = Reference;
    return op;
}

} // namespace kukri::ops
