// The host side of the products that feed one another: matmul_nz, whose results stay in NZ, and linear_chain.
#include <cmath>

#include "chained/chained.hpp"

namespace kukri::ops {
namespace {

std::vector<Signature> SixteenBitSignatures(size_t inputs)
{
    std::vector<Signature> signatures = FloatSignatures(inputs);
    signatures.pop_back();
    return signatures;
}

Dims NzShape(int64_t rows, int64_t cols) { return {CeilDiv(cols, 16), CeilDiv(rows, 16), 16, 16}; }

/// The extents of an operand, which with NZ include the padding.
MatrixView NzOperand(const Problem& problem, size_t input)
{
    const Dims& shape = problem.inputs[input]->shape;
    if (input == 0 && shape.size() == 2) return {shape[0], shape[1], shape[1], false};
    if (shape.size() != 4 || shape[2] != 16 || shape[3] != 16) {
        throw ValueError(Concat("matmul_nz: ", "ab"[input], " has shape ", Format(shape), "; it must be ",
                                input == 0 ? "a matrix, or " : "", "(cols / 16, rows / 16, 16, 16), as from nd_to_nz"));
    }
    return {16 * shape[1], 16 * shape[0], 16 * shape[1], false};
}

/// Both operands, cut to the result.
std::pair<MatrixView, MatrixView> NzOperands(const Problem& problem)
{
    MatrixView a = NzOperand(problem, 0), b = NzOperand(problem, 1);
    if (RoundUp(a.cols, 16) != b.rows)
        throw ValueError(Concat("matmul_nz: a has ", a.cols, " columns and b has ", b.rows, " rows, with its padding"));
    for (const auto& [name, extent] : {std::pair{"rows", &a.rows}, {"cols", &b.cols}}) {
        const int64_t wanted = problem.Get<int64_t>(name);
        if (wanted == -1) continue;
        if (problem.Get<bool>("to_nz"))
            throw ValueError(Concat("matmul_nz: a result in NZ keeps its padding; leave out ", name));
        if (wanted < 0 || wanted > *extent)
            throw ValueError(Concat("matmul_nz: ", name, " is ", wanted, ", but the product has ", *extent));
        *extent = wanted;
    }
    return {a, b};
}

Expected NzReference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const MatrixView a = NzOperands(problem).first, b = NzOperands(problem).second;
    const TensorRef left = InputOf(problem, inputs, 0), right = InputOf(problem, inputs, 1);
    const auto at = [](const MatrixView& view, int64_t row, int64_t col) {
        return (col / 16 * view.pitch + row) * 16 + col % 16;
    };
    const int64_t row = index / 16 % a.rows, col = index / 16 / a.rows * 16 + index % 16;
    return Rounded(output,
                   Summed(0, a.cols, [&](int64_t k) { return left.At(at(a, row, k)) * right.At(at(b, k, col)); }));
}

Operator DefineMatmulNz()
{
    Operator op;
    op.name = "matmul_nz";
    op.summary = "c = a @ b, where b is in NZ as from nd_to_nz, and a and c may be";
    op.inputs = {{"a"}, {"b"}};
    op.outputs = {"c"};
    op.attributes = {{"to_nz", false, "the result is in NZ, for the next product"},
                     {"rows", int64_t{-1}, "of a plain result; -1 keeps the padding"},
                     {"cols", int64_t{-1}, "of a plain result; -1 keeps the padding"}};
    op.types = SixteenBitSignatures(2);
    op.infer = [](const Problem& problem) {
        const auto [a, b] = NzOperands(problem);
        return std::vector{TensorDesc::Dense(
            problem.inputs[0]->type, problem.Get<bool>("to_nz") ? NzShape(a.rows, b.cols) : Dims{a.rows, b.cols})};
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        const auto [a, b] = NzOperands(problem);
        const NzTiling tiling{ProductTiling::Of(outputs[0].type, outputs[0].type, a, b),
                              problem.inputs[0]->shape.size() == 4, problem.Get<bool>("to_nz")};
        ProductCall call(tiling, tiling.Work());
        if (tiling.aIsNz) call.work.a.order = GemmWork::Fractals;
        call.work.b.order = GemmWork::Fractals;
        call.work.bias = false;
        call.fractalOutput = tiling.cIsNz;
        return call;
    });
    op.workload = ProductWorkload();
    op.workload.problem = [](const Sizes& sizes, DType type) {
        return Problem{{TensorDesc::Dense(type, NzShape(sizes.at("m"), sizes.at("k"))),
                        TensorDesc::Dense(type, NzShape(sizes.at("k"), sizes.at("n")))},
                       {{"to_nz", true}}};
    };
    op.workload.reference = NzReference;
    return op;
}

bool HasRelu(const Problem& problem)
{
    const auto& name = problem.Get<std::string>("activation");
    if (name.empty() || name == "none" || name == "relu") return name == "relu";
    throw ValueError(
        Concat("linear_chain: activation is '", name, "'; on its way to L1 a result can only pass through relu"));
}

Expected ChainReference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const TensorRef x = InputOf(problem, inputs, 0), first = InputOf(problem, inputs, 1),
                    second = InputOf(problem, inputs, 2);
    const int64_t depth = x.desc.shape[1], n = second.desc.shape[0], hidden = second.desc.shape[1];
    double variance = 0; // of what rounding the first result adds
    const Expected sum = Summed(0, hidden, [&](int64_t j) {
        const Expected value = Rounded(
            output, Summed(0, depth, [&](int64_t k) { return x.At(index / n * depth + k) * first.At(j * depth + k); }));
        const double weight = second.At(index % n * hidden + j);
        variance += std::pow(value.tolerance * weight, 2);
        return std::max(value.value, 0.0) * weight;
    });
    return Rounded(output, {sum.value, sum.tolerance + 4 * std::sqrt(variance)});
}

Operator DefineLinearChain()
{
    Operator op;
    op.name = "linear_chain";
    op.summary = "y = activation(x @ w1.T + bias1) @ w2.T + bias2, with the first result kept on the chip";
    op.inputs = {{"x", Storage::Rows},
                 {"w1", Storage::Rows},
                 {"w2", Storage::Rows},
                 {"bias1", Storage::Dense, /*optional=*/true, /*widened=*/true},
                 {"bias2", Storage::Dense, true, true}};
    op.outputs = {"y"};
    op.attributes = {{"activation", std::string(), "relu, or none"}};
    op.types = SixteenBitSignatures(5);
    for (const size_t bias : {3, 4}) AllowFloat32(op.types, bias);
    op.infer = [](const Problem& problem) {
        const Dims hidden =
            ProductShape("linear_chain", {"x", "w1"}, problem.inputs[0]->shape, problem.inputs[1]->shape, true);
        const Dims shape = ProductShape("linear_chain", {"x @ w1.T", "w2"}, hidden, problem.inputs[2]->shape, true);
        RequireShape("linear_chain", "bias1", problem.inputs[3], {{hidden.back()}});
        RequireShape("linear_chain", "bias2", problem.inputs[4], {{shape.back()}});
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, shape)};
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        const MatrixView x = AsMatrix(*problem.inputs[0]).value(), first = AsMatrix(*problem.inputs[1]).value();
        ChainTiling tiling{ProductTiling::Of(outputs[0].type, outputs[0].type, {x.rows, first.rows, x.pitch, false},
                                             AsMatrix(*problem.inputs[2]).value().Transposed()),
                           x.cols, first.pitch, HasRelu(problem)};
        tiling.b = 2;
        if (problem.inputs[4]) tiling.bias = 4;
        ProductCall call(tiling, tiling.Work());
        call.work.firstDepth = x.cols;
        return call;
    });
    op.workload = ProductWorkload();
    op.workload.sizes.emplace_back("hidden");
    op.workload.usual = "8192x128x128x512";
    op.workload.operations = [](const Sizes& sizes) {
        return 2.0 * sizes.at("m") * sizes.at("hidden") * (sizes.at("n") + sizes.at("k"));
    };
    op.workload.problem = [](const Sizes& sizes, DType type) {
        return Problem{{TensorDesc::Dense(type, {sizes.at("m"), sizes.at("k")}),
                        TensorDesc::Dense(type, {sizes.at("hidden"), sizes.at("k")}),
                        TensorDesc::Dense(type, {sizes.at("n"), sizes.at("hidden")})},
                       {{"activation", std::string("relu")}}};
    };
    op.workload.reference = ChainReference;
    return op;
}

} // namespace

std::vector<Operator> DefineChainedProducts() { return {DefineMatmulNz(), DefineLinearChain()}; }

} // namespace kukri::ops
