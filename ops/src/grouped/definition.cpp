// grouped_matmul's host side, and what every operator with a group list shares.
#include <algorithm>
#include <cmath>
#include <random>

#include "grouped/grouped.hpp"
#include "matmul/matmul.hpp"

namespace kukri::ops {
namespace {

constexpr const char* kName = "grouped_matmul";

bool IsByK(const Problem& problem) { return problem.inputs[1]->shape.size() == 2; }

std::vector<TensorDesc> Infer(const Problem& problem)
{
    const Dims a = OperandShape(kName, problem, 0), b = OperandShape(kName, problem, 1);
    if (a.size() != 2 || b.size() < 2 || b.size() > 3 || a[1] != b[b.size() - 2]) {
        throw ValueError(Concat(kName, ": a has shape ", Format(a), " and b has ", Format(b),
                                "; they must be (M, K) and (groups, K, N), or for groups of K (M, K) and (K, N)"));
    }
    const bool byK = IsByK(problem);
    if (const char* flag = byK ? "transpose_b" : "transpose_a"; problem.Get<bool>(flag))
        throw ValueError(
            Concat(kName, ": groups of ", byK ? 'K' : 'M', " do not take ", flag, "; pass the transposed array"));
    const int64_t count = Groups::Count(kName, problem, byK ? -1 : b[0]);
    RequireShape(kName, "bias", problem.inputs[3], {{count, b.back()}});
    const DType input = problem.inputs[0]->type;
    return {TensorDesc::Dense(OutputType(kName, problem, input == DType::Int8 ? DType::Int32 : input),
                              byK ? Dims{count, a[0], b.back()} : Dims{a[0], b.back()})};
}

ProductCall Describe(const Problem& problem, const std::vector<TensorDesc>& outputs)
{
    GroupedTiling tiling{
        ProductTiling::Of(problem.inputs[0]->type, outputs[0].type, OperandOf(problem, 0), OperandOf(problem, 1)),
        Groups::Of(problem), IsByK(problem)};
    if (problem.inputs[3]) tiling.bias = 3;
    GemmWork work = tiling.Work();
    work.many = tiling.byK ? GemmWork::GroupsOfK : GemmWork::GroupsOfM;
    work.count = tiling.groups.count;
    return {tiling, work};
}

Dims EndsOf(const Problem& problem, const std::vector<const void*>& inputs)
{
    return Groups::Ends(kName, problem, inputs, IsByK(problem) ? 'K' : 'M',
                        OperandShape(kName, problem, 0)[IsByK(problem) ? 1 : 0]);
}

Expected Reference(const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index)
{
    const MatrixView a = OperandOf(problem, 0), b = OperandOf(problem, 1);
    const TensorRef left = InputOf(problem, inputs, 0), right = InputOf(problem, inputs, 1);
    const Dims ends = EndsOf(problem, inputs);
    const int64_t row = index / b.cols % a.rows, col = index % b.cols;
    int64_t first = 0, end = a.cols, matrix = 0;
    if (IsByK(problem)) {
        const int64_t group = index / b.cols / a.rows;
        first = group == 0 ? 0 : ends[group - 1];
        end = ends[group];
    } else {
        matrix = std::upper_bound(ends.begin(), ends.end(), row) - ends.begin();
        if (matrix == static_cast<int64_t>(ends.size())) return {0, 0};
    }
    return Rounded(output, Summed(0, end - first, [&](int64_t k) {
                       return left.At(OffsetIn(a, row, first + k)) *
                              right.At(matrix * b.rows * b.cols + OffsetIn(b, first + k, col));
                   }));
}

/// Groups of K are a weight's gradient, whose a is transposed.
Problem BenchmarkProblem(const Sizes& sizes, DType type)
{
    const bool byK = sizes.at("by_k") != 0, flipB = sizes.at("b_transposed") != 0;
    const Dims groups{sizes.at("groups")};
    return {{BenchmarkOperand(type, {}, sizes.at("m"), sizes.at("k"), byK),
             BenchmarkOperand(type, byK ? Dims{} : groups, sizes.at("k"), sizes.at("n"), flipB),
             TensorDesc::Dense(DType::Int32, groups)},
            {{"transpose_a", byK}, {"transpose_b", flipB}}};
}

} // namespace

Groups Groups::Of(const Problem& problem)
{
    return {problem.inputs[kInput]->shape[0], problem.inputs[kInput]->type, problem.Get<bool>("cumulative")};
}

int64_t Groups::Count(std::string_view op, const Problem& problem, int64_t count)
{
    if (count < 0) count = problem.inputs[kInput]->Elements();
    RequireShape(op, "group_sizes", problem.inputs[kInput], {{count}});
    return count;
}

Dims Groups::Ends(std::string_view op, const Problem& problem, const std::vector<const void*>& inputs, char side,
                  int64_t extent)
{
    const Groups groups = Of(problem);
    const Dims list = Integers(InputOf(problem, inputs, kInput));
    Dims ends;
    for (int64_t i = 0, end = 0; i < groups.count; ++i) {
        const int64_t value = list[i], start = groups.cumulative ? end : 0;
        if (value < start) {
            throw ValueError(
                Concat(op, ": group_sizes[", i, "] is ", value,
                       groups.cumulative ? "; a group cannot end before it starts" : "; a size cannot be negative"));
        }
        if (value - start > extent - end) {
            throw ValueError(Concat(op, ": group_sizes[", i, "] is ", value, " and the group starts at ", end,
                                    ", so the groups exceed ", side, " = ", extent));
        }
        ends.push_back(end += value - start);
    }
    return ends;
}

void Groups::DealUnevenly(const TensorRef& sizes, int64_t extent)
{
    const int64_t count = sizes.desc.Elements();
    std::minstd_rand random(count);
    Dims cuts{0, extent};
    while (static_cast<int64_t>(cuts.size()) <= count) cuts.push_back(static_cast<int64_t>(random() % (extent + 1)));
    std::sort(cuts.begin(), cuts.end());
    for (int64_t i = 0; i < count; ++i)
        static_cast<int32_t*>(sizes.data)[i] = static_cast<int32_t>(cuts[i + 1] - cuts[i]);
}

void Groups::Declare(Operator& op)
{
    op.inputs.insert(op.inputs.begin() + kInput, {"group_sizes"});
    op.attributes.push_back({"cumulative", false, "group_sizes holds where each group ends"});
    for (const Signature& signature : std::exchange(op.types, {})) {
        for (const DType type : {DType::Int32, DType::Int64}) {
            std::vector<DType>& inputs = op.types.emplace_back(signature).inputs;
            inputs.insert(inputs.begin() + kInput, type);
        }
    }
}

Operator DefineGroupedMatmul()
{
    Operator op;
    op.name = kName;
    op.summary =
        "each group of a's rows @ its own b[g] + bias[g]; if b is a matrix, c[g] is the product over group g of K";
    op.inputs = {
        {"a", Storage::Matrix}, {"b", Storage::Stack}, {"bias", Storage::Dense, /*optional=*/true, /*widened=*/true}};
    // Kernels are built for the usual layout of one operand, and for both of the other.
    op.inputs[0].adapt = [](const Problem& problem, InputSpec& a) {
        if (!IsByK(problem)) a.storage = Storage::Rows;
    };
    op.inputs[1].adapt = [](const Problem& problem, InputSpec& b) {
        if (IsByK(problem)) b.storage = Storage::Rows;
    };
    op.outputs = {"c"};
    op.attributes = {{"transpose_a", false, "with groups of K, a is given as K x M"},
                     {"transpose_b", false, "with groups of M, each b is given as N x K"},
                     {"out_dtype", std::string(), "the inputs' dtype (int32 for int8), or float32"}};
    op.types = MatmulSignatures();
    Groups::Declare(op);
    op.infer = Infer;
    op.checkValues = EndsOf;
    TileAsProduct(op, Describe);
    op.workload = ProductWorkload({"groups"});
    op.workload.switches = {"b_transposed", "by_k"};
    op.workload.usual = "16x2048x1024x1024";
    op.workload.problem = BenchmarkProblem;
    op.workload.reference = Reference;
    op.workload.prepare = [](const std::vector<TensorRef>& inputs) {
        Groups::DealUnevenly(inputs[2], inputs[0].desc.shape[0]);
    };
    return op;
}

} // namespace kukri::ops
