// The host side of matmul and bmm: declaration, shape inference, tiling and reference.
#include <algorithm>

#include "matmul/matmul.hpp"

namespace kukri::ops {
namespace {

bool IsTransposed(const Problem& problem, size_t input)
{
    return problem.Get<bool>(input == 0 ? "transpose_a" : "transpose_b");
}

Dims Outer(const Dims& values) { return {values.begin(), values.end() - Min(values.size(), 2)}; }

/// The dimensions before the matrices, to which both operands broadcast.
Dims BatchShape(std::string_view op, const Problem& problem)
{
    Dims batch = Outer(problem.inputs[0]->shape), other = Outer(problem.inputs[1]->shape);
    if (batch.size() < other.size()) batch.swap(other);
    for (size_t i = 1; i <= other.size(); ++i) {
        int64_t& extent = batch[batch.size() - i];
        const int64_t wanted = other[other.size() - i];
        if (extent != wanted && extent != 1 && wanted != 1) {
            throw ValueError(Concat(op, ": a has shape ", Format(problem.inputs[0]->shape), " and b has ",
                                    Format(problem.inputs[1]->shape), ", whose batches do not broadcast"));
        }
        if (extent == 1) extent = wanted;
    }
    return batch;
}

std::vector<TensorDesc> Infer(std::string_view op, const Problem& problem)
{
    const Dims a = OperandShape(op, problem, 0), b = OperandShape(op, problem, 1);
    if (const int64_t rows = b[b.size() - Min(b.size(), 2)]; a.back() != rows) {
        throw ValueError(Concat(op, ": shapes ", Format(a), " and ", Format(b), " do not match: a has ", a.back(),
                                " columns and b has ", rows, " rows"));
    }
    const int64_t n = b.size() > 1 ? b.back() : 1;
    RequireShape(op, "bias", problem.inputs[2], {{n}, {1, n}});
    Dims shape = BatchShape(op, problem);
    if (a.size() > 1) shape.push_back(a[a.size() - 2]);
    if (b.size() > 1) shape.push_back(n);
    const DType input = problem.inputs[0]->type;
    return {TensorDesc::Dense(OutputType(op, problem, input == DType::Int8 ? DType::Int32 : input), shape)};
}

/// Dimensions that both operands step through evenly become one.
void SetBatch(MatmulTiling& tiling, const Problem& problem)
{
    const Dims shape = BatchShape("matmul", problem);
    const auto stridesOf = [&](const TensorDesc& input) {
        return BroadcastStrides({input.type, Outer(input.shape), Outer(input.strides)}, shape);
    };
    const Dims a = stridesOf(*problem.inputs[0]), b = stridesOf(*problem.inputs[1]);
    constexpr int kLast = Extents::kCols;
    for (size_t dim = 0; dim < shape.size(); ++dim) {
        if (shape[dim] == 1) continue;
        if (tiling.batch.rank == 0 || tiling.strideA.at[kLast] != shape[dim] * a[dim] ||
            tiling.strideB.at[kLast] != shape[dim] * b[dim]) {
            if (tiling.batch.rank == Extents::kRows)
                throw ValueError(
                    Concat("matmul: the batch ", Format(shape), " is broadcast or strided in more than 4 dimensions"));
            for (Extents* values : {&tiling.batch, &tiling.strideA, &tiling.strideB, &tiling.strideC})
                values->Append(1);
        }
        tiling.batch.at[kLast] *= shape[dim];
        tiling.strideA.at[kLast] = a[dim];
        tiling.strideB.at[kLast] = b[dim];
        tiling.strideC.at[kLast] = Product(shape, dim + 1, shape.size()) * tiling.shape.m * tiling.shape.n;
    }
}

ProductCall Describe(const Problem& problem, const std::vector<TensorDesc>& outputs)
{
    const TensorDesc& a = *problem.inputs[0];
    // Against one matrix, all rows of a make one product if they are evenly spaced.
    std::optional<MatrixView> allRows;
    if (problem.inputs[1]->shape.size() <= 2 && !IsTransposed(problem, 0)) allRows = AsMatrix(a);
    MatmulTiling tiling{
        ProductTiling::Of(a.type, outputs[0].type, allRows ? *allRows : OperandOf(problem, 0), OperandOf(problem, 1))};
    if (problem.inputs[2]) tiling.bias = 2;
    if (!allRows) SetBatch(tiling, problem);
    return tiling.Call();
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const MatrixView a = OperandOf(problem, 0), b = OperandOf(problem, 1);
    const TensorRef left = InputOf(problem, inputs, 0), right = InputOf(problem, inputs, 1);
    const int64_t matrix = index / b.cols / a.rows, row = index / b.cols % a.rows, col = index % b.cols;
    return Rounded(output, Summed(0, a.cols, [&](int64_t k) {
                       return left.At(matrix * a.rows * a.cols + OffsetIn(a, row, k)) *
                              right.At(matrix * b.rows * b.cols + OffsetIn(b, k, col));
                   }));
}

Operator Define(const char* name, const char* summary, bool batched)
{
    Operator op;
    op.name = name;
    op.summary = summary;
    op.kernel = "matmul";
    op.inputs = {{"a", Storage::Matrices},
                 {"b", Storage::Matrices},
                 {"bias", Storage::Dense, /*optional=*/true, /*widened=*/true}};
    op.outputs = {"c"};
    op.attributes = {{"transpose_a", false, "a is given as K x M"},
                     {"transpose_b", false, "b is given as N x K"},
                     {"out_dtype", std::string(), "the inputs' dtype (int32 for int8), or float32"}};
    op.types = MatmulSignatures();
    op.runsOn = HasProduct;
    op.infer = [=](const Problem& problem) {
        for (size_t i = 0; i < 2 && batched; ++i) {
            if (const Dims& shape = problem.inputs[i]->shape; shape.size() != 3)
                throw ValueError(
                    Concat(name, ": ", "ab"[i], " has shape ", Format(shape), "; it must have three dimensions"));
        }
        return Infer(name, problem);
    };
    TileAsProduct(op, Describe);
    op.workload = batched ? ProductWorkload({"batch"}) : ProductWorkload();
    op.workload.switches = {"a_transposed", "b_transposed"};
    op.workload.reference = Reference;
    op.workload.problem = [=](const Sizes& sizes, DType type) {
        const Dims outer = batched ? Dims{sizes.at("batch")} : Dims{};
        const bool flipA = sizes.at("a_transposed") != 0, flipB = sizes.at("b_transposed") != 0;
        return Problem{{BenchmarkOperand(type, outer, sizes.at("m"), sizes.at("k"), flipA),
                        BenchmarkOperand(type, outer, sizes.at("k"), sizes.at("n"), flipB)},
                       {{"transpose_a", flipA}, {"transpose_b", flipB}}};
    };
    if (!batched) return op;
    op.workload.usual = "64x256x256x256";
    op.workload.operations = [each = op.workload.operations](const Sizes& sizes) {
        return each(sizes) * sizes.at("batch");
    };
    return op;
}

} // namespace

ProductCall MatmulTiling::Call() const
{
    GemmWork work = Work();
    work.count = batch.Product();
    if (work.count == 1) work.keys = KeysFor(input, output, aColumnMajor);
    return {*this, work};
}

std::vector<Signature> MatmulSignatures()
{
    std::vector<Signature> signatures = FloatSignatures(3);
    for (const DType type : {DType::Float16, DType::BFloat16})
        signatures.push_back({{type, type, type}, {DType::Float32}});
    AllowFloat32(signatures, 2);
    signatures.push_back({{DType::Int8, DType::Int8, DType::Int32}, {DType::Int32}});
    return signatures;
}

MatrixView OperandOf(const Problem& problem, size_t input)
{
    const MatrixView view = LastMatrix(*problem.inputs[input]).value();
    return IsTransposed(problem, input) || (input == 1 && problem.inputs[1]->shape.size() == 1) ? view.Transposed()
                                                                                                : view;
}

Dims OperandShape(std::string_view op, const Problem& problem, size_t input)
{
    Dims shape = problem.inputs[input]->shape;
    if (shape.empty()) throw ValueError(Concat(op, ": ", "ab"[input], " is a scalar; it needs at least one dimension"));
    if (!IsTransposed(problem, input)) return shape;
    if (shape.size() < 2)
        throw ValueError(
            Concat(op, ": ", "ab"[input], " has shape ", Format(shape), "; only a matrix can be transposed"));
    std::iter_swap(shape.end() - 2, shape.end() - 1);
    return shape;
}

TensorDesc BenchmarkOperand(DType type, Dims outer, int64_t rows, int64_t cols, bool transposed)
{
    outer.insert(outer.end(), {transposed ? cols : rows, transposed ? rows : cols});
    return TensorDesc::Dense(type, outer);
}

std::vector<Operator> DefineMatmuls()
{
    return {Define("matmul", "c = a @ b + bias, summed in float32 (int32 for int8); batches broadcast", false),
            Define("bmm", "matmul of two batches of matrices", true)};
}

} // namespace kukri::ops
