// matmul's host side: declaration, shape inference, tiling and reference.
#include <algorithm>
#include <cmath>

#include "common.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "matmul/matmul.hpp"

namespace kukri::ops {
namespace {

const std::vector<std::pair<DType, DType>> kTypePairs = std::apply(
    [](auto... pairs) {
        return std::vector{std::pair{DTypeOf<decltype(pairs.first)>(), DTypeOf<decltype(pairs.second)>()}...};
    },
    MatmulTypes{});

std::vector<Signature> Signatures()
{
    std::vector<Signature> signatures;
    for (const auto& [input, output] : kTypePairs) {
        signatures.push_back({{input, input, AccumulatorOf(input)}, {output}});
        if (SizeOf(input) == 2) signatures.push_back({{input, input, input}, {output}});
    }
    return signatures;
}

/// The shape of a or b, after its transposition.
Dims ShapeOf(const Problem& problem, size_t input)
{
    const char* name = input == 0 ? "a" : "b";
    Dims shape = problem.inputs[input]->shape;
    if (shape.empty()) throw ValueError(Concat("matmul: ", name, " is a scalar; it needs at least one dimension"));
    if (input == 1 && shape.size() > 2)
        throw ValueError(Concat("matmul: b has shape ", Format(shape), "; it must have one or two dimensions"));
    if (!problem.Get<bool>(input == 0 ? "transpose_a" : "transpose_b")) return shape;
    if (shape.size() != 2)
        throw ValueError(Concat("matmul: ", name, " has shape ", Format(shape), "; only a matrix can be transposed"));
    return {shape[1], shape[0]};
}

std::vector<TensorDesc> Infer(const Problem& problem)
{
    Dims shape = ShapeOf(problem, 0);
    const Dims b = ShapeOf(problem, 1);
    if (shape.back() != b[0]) {
        throw ValueError(Concat("matmul: shapes ", Format(shape), " and ", Format(b), " do not match: a has ",
                                shape.back(), " columns and b has ", b[0], " rows"));
    }
    const Dims row{b.size() == 2 ? b[1] : 1};
    if (const auto& bias = problem.inputs[2]; bias && bias->shape != row && bias->shape != Dims{1, row[0]}) {
        throw ValueError(Concat("matmul: bias has shape ", Format(bias->shape), "; it must be ", Format(row),
                                ", a value for each column"));
    }
    shape.pop_back();
    if (b.size() == 2) shape.push_back(b[1]);

    const DType input = problem.inputs[0]->type;
    const auto& wanted = problem.Get<std::string>("out_dtype");
    const DType usual = input == DType::Int8 ? DType::Int32 : input;
    return {TensorDesc::Dense(wanted.empty() ? usual : ParseDType(wanted, "matmul: out_dtype"), shape)};
}

/// A vector is one row as a, and one column as b.
std::pair<MatrixView, MatrixView> Operands(const Problem& problem)
{
    const MatrixView a = AsMatrix(*problem.inputs[0]).value();
    const MatrixView b = AsMatrix(*problem.inputs[1]).value();
    const bool flipB = problem.Get<bool>("transpose_b") || problem.inputs[1]->shape.size() == 1;
    return {problem.Get<bool>("transpose_a") ? a.Transposed() : a, flipB ? b.Transposed() : b};
}

GemmShape DefaultCubeTile(DType input, const GemmShape& shape, int cores)
{
    return VisitType(input, [&](auto value) {
        using T = std::conditional_t<kIsElement<decltype(value)>, decltype(value), float>;
        using Storage = detail::CubeStorage<Arch::AtlasA2, MainLoop<>, Matrix<T>, Matrix<T>, Accumulator<T>, Beside<>>;
        constexpr GemmShape kTile = detail::CubeTileRules<Storage>::Complete({}).l1;
        return detail::CubeTileRules<Storage>::Spread(kTile, shape, cores);
    });
}

Tiling Tile(const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& platform)
{
    const auto [a, b] = Operands(problem);
    const std::pair types{problem.inputs[0]->type, outputs[0].type};
    const size_t typeIndex = std::find(kTypePairs.begin(), kTypePairs.end(), types) - kTypePairs.begin();

    Tiling tiling;
    tiling.SetData(MatmulTiling{{a.rows, b.cols, a.cols}, a.pitch, b.pitch});
    tiling.key = MatmulKey{typeIndex, a.columnMajor, b.columnMajor}.Encode();
    tiling.cores = platform.cores; // the CPU's plan wakes only as many as pay
    if (platform.arch != 0) {
        const GemmShape tile = DefaultCubeTile(types.first, {a.rows, b.cols, a.cols}, platform.cores);
        tiling.cores =
            static_cast<int>(std::clamp<int64_t>(CeilDiv(a.rows, tile.m) * CeilDiv(b.cols, tile.n), 1, platform.cores));
    }
    return tiling;
}

Problem BenchmarkProblem(const Sizes& sizes, DType type)
{
    const auto matrix = [&](const char* rows, const char* cols, bool transposed) {
        return TensorDesc::Dense(type, {sizes.at(transposed ? cols : rows), sizes.at(transposed ? rows : cols)});
    };
    const bool flipA = sizes.at("a_transposed") != 0;
    const bool flipB = sizes.at("b_transposed") != 0;
    return {{matrix("m", "k", flipA), matrix("k", "n", flipB)}, {{"transpose_a", flipA}, {"transpose_b", flipB}}};
}

double Operations(const Sizes& sizes)
{
    return 2 * static_cast<double>(sizes.at("m")) * static_cast<double>(sizes.at("n")) *
           static_cast<double>(sizes.at("k"));
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const auto [a, b] = Operands(problem);
    const auto tensor = [&](size_t i) { return TensorRef{*problem.inputs[i], const_cast<void*>(inputs[i])}; };
    const auto offset = [](const MatrixView& view, int64_t row, int64_t col) {
        return view.columnMajor ? col * view.pitch + row : row * view.pitch + col;
    };
    const TensorRef left = tensor(0);
    const TensorRef right = tensor(1);
    const int64_t row = index / b.cols;
    const int64_t col = index % b.cols;

    double sum = problem.inputs[2] ? tensor(2).At(col * problem.inputs[2]->strides.back()) : 0;
    double largest = std::abs(sum);
    for (int64_t k = 0; k < a.cols; ++k) {
        const double product = left.At(offset(a, row, k)) * right.At(offset(b, k, col));
        sum += product;
        largest = std::max({largest, std::abs(sum), std::abs(product)});
    }
    if (output == DType::Int32) return {sum, 0};
    // Each fp32 addition is off by at most 2^-24 of a partial sum, and the errors add up like a random walk.
    const double summing = 0x1p-24 * largest * (4 + 8 * std::sqrt(a.cols));
    return Rounded(output, {sum, summing});
}

} // namespace

Operator DefineMatmul()
{
    Operator op;
    op.name = "matmul";
    op.summary = "c = a @ b + bias, summed in float32 (int32 for int8)";
    op.inputs = {
        {"a", Storage::Matrix}, {"b", Storage::Matrix}, {"bias", Storage::Dense, /*optional=*/true, /*widened=*/true}};
    op.outputs = {"c"};
    op.attributes = {{"transpose_a", false, "a is given as K x M"},
                     {"transpose_b", false, "b is given as N x K"},
                     {"out_dtype", std::string(), "the inputs' dtype (int32 for int8), or float32"}};
    op.types = Signatures();
    op.infer = Infer;
    op.tile = Tile;
    op.workload = {{"m", "n", "k"}, {"a_transposed", "b_transposed"}, BenchmarkProblem, Operations, Reference};
    return op;
}

} // namespace kukri::ops
