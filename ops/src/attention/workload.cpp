// How to benchmark the attention operators, and their fp64 reference.
#include <cmath>
#include <numeric>
#include <random>

#include "attention/attention.hpp"

namespace kukri::ops {
namespace {

constexpr int64_t kPageSize = 128;

Problem BenchmarkProblem(AttentionForm form, const Sizes& sizes, DType type)
{
    const int64_t batch = sizes.at("batch"), heads = sizes.at("heads"), queries = sizes.at("queries"),
                  keys = sizes.at("keys"), dim = sizes.at("dim");
    const auto floats = [&](const Dims& shape) { return TensorDesc::Dense(type, shape); };
    const auto list = [](const Dims& shape) { return TensorDesc::Dense(DType::Int32, shape); };
    const int64_t pages = CeilDiv(keys, kPageSize);
    const TensorDesc q = floats({batch, heads, queries, dim}), table = list({batch, pages});
    Attributes attributes{{"is_causal", sizes.at("causal") != 0}};
    if (form == AttentionForm::Latent) {
        attributes.emplace("value_dim", dim - dim / 9); // 512 of 576
        return {{q, floats({batch * pages, kPageSize, dim}), table, list({batch})}, attributes};
    }
    const int64_t kvHeads = sizes.at("kv_heads");
    const TensorDesc k = floats({batch, kvHeads, keys, dim});
    if (form == AttentionForm::Dense) return {{q, k, k}, attributes};
    const TensorDesc cache = floats({batch * pages, kPageSize, kvHeads, dim}),
                     packed = floats({batch * keys, kvHeads, dim});
    if (form == AttentionForm::Paged) return {{q, cache, cache, table, list({batch})}, attributes};
    return {{floats({batch * queries, heads, dim}), packed, packed, list({batch + 1}), list({batch + 1})}, attributes};
}

/// Sequences are equally long, and pages are full and scattered.
void FillLists(AttentionForm form, const std::vector<TensorRef>& inputs)
{
    if (form == AttentionForm::Dense) return;
    const TensorRef &first = inputs[inputs.size() - 2], &second = inputs.back();
    const auto values = [](const TensorRef& list) { return static_cast<int32_t*>(list.data); };
    const int64_t count = first.desc.Elements();
    if (form == AttentionForm::Packed) {
        for (int64_t i = 0; i < count; ++i) {
            values(first)[i] = static_cast<int32_t>(inputs[0].desc.shape[0] * i / Max(count - 1, 1));
            values(second)[i] = static_cast<int32_t>(inputs[1].desc.shape[0] * i / Max(count - 1, 1));
        }
        return;
    }
    std::iota(values(first), values(first) + count, 0);
    std::shuffle(values(first), values(first) + count, std::mt19937(1));
    std::fill_n(values(second), second.desc.Elements(), static_cast<int32_t>(first.desc.shape[1] * kPageSize));
}

/// For the problems above.
Expected Reference(const AttentionCall& call, const Problem& problem, const std::vector<const void*>& inputs,
                   int64_t index)
{
    const AttentionShape& shape = call.work.shape;
    const bool packed = call.input.queryStarts >= 0;
    const int64_t queries = packed ? shape.queries / shape.batch : shape.queries,
                  keys = packed ? shape.keys / shape.batch : shape.keys;
    const int64_t col = index % shape.valueDim, row = index / shape.valueDim, batch = row / queries / shape.heads;
    const int64_t head = (packed ? row : row / queries) % shape.heads,
                  query = (packed ? row / shape.heads : row) % queries;
    const int64_t seen = Min(query + (call.window.fromEnd ? keys - queries : 0) + call.window.after + 1, keys);
    const TensorRef q = InputOf(problem, inputs, 0), k = InputOf(problem, inputs, 1),
                    v = InputOf(problem, inputs, call.input.v);
    const auto keyAt = [&](const HeadStrides& strides, int64_t key) {
        const int64_t inRow = head / (shape.heads / shape.kvHeads) * strides.head;
        if (call.input.table < 0)
            return inRow + (packed ? batch * keys * strides.token : batch * strides.batch) + key * strides.token;
        const int64_t page = static_cast<const int32_t*>(inputs[call.input.table])[(batch * keys + key) / kPageSize];
        return inRow + page * strides.batch + key % kPageSize * strides.token;
    };

    double total = 0, sum = 0, squares = 0;
    for (int64_t key = 0; key < seen; ++key) {
        double product = 0;
        for (int64_t i = 0, first = keyAt(call.k, key); i < shape.dim; ++i)
            product += q.At(row * shape.dim + i) * k.At(first + i);
        const double weight = std::exp(product * call.scale), term = weight * v.At(keyAt(call.v, key) + col);
        total += weight, sum += term, squares += term * term;
    }
    if (total == 0) return {0, 0};
    // Each weight is rounded like a result, and the errors add up like a random walk.
    const double spread = std::sqrt(squares) / total, ofFloats = 0x1p-21 * (4 + std::sqrt(shape.dim + keys));
    return Rounded(call.type, {sum / total, 4 * Rounded(call.type, {spread, 0}).tolerance +
                                                ofFloats * (spread + std::abs(sum / total))});
}

/// Under a causal mask, only the scores that count.
double Operations(AttentionForm form, const Sizes& sizes)
{
    const auto size = [&](const char* name) { return static_cast<double>(sizes.at(name)); };
    const double queries = size("queries"), keys = size("keys"), side = std::min(queries, keys);
    const double hidden =
        side * (side - 1) / 2 + (form == AttentionForm::Latent ? (queries - side) * keys : queries * (keys - side));
    return 2 * size("batch") * size("heads") * (queries * keys - size("causal") * hidden) * size("dim") *
           (form == AttentionForm::Latent ? 17.0 / 9 : 2);
}

} // namespace

Workload AttentionWorkload(AttentionForm form, const DescribeAttention& describe)
{
    constexpr const char* kUsual[] = {"1x12x12x1024x1024x64", "8x12x12x512x512x64", "16x32x8x1x2048x128",
                                      "16x128x1x2048x576"};
    Workload workload{{"batch", "heads", "kv_heads", "queries", "keys", "dim"}, {"causal"}, {}, {}, {}};
    if (form == AttentionForm::Latent) workload.sizes.erase(workload.sizes.begin() + 2);
    workload.usual = kUsual[static_cast<int>(form)];
    workload.problem = [form](const Sizes& sizes, DType type) { return BenchmarkProblem(form, sizes, type); };
    workload.prepare = [form](const std::vector<TensorRef>& inputs) { FillLists(form, inputs); };
    workload.reference = [describe](const Problem& problem, const std::vector<const void*>& inputs, DType /*output*/,
                                    int64_t index) {
        return Reference(describe(problem).call, problem, inputs, index);
    };
    if (form != AttentionForm::Paged)
        workload.operations = [form](const Sizes& sizes) { return Operations(form, sizes); };
    return workload;
}

} // namespace kukri::ops
