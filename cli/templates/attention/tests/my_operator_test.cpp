// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    test.sizes = {"heads", "queries", "keys", "dim"};
    test.switches = {"causal"};
    test.usual = "12x1024x1024x64";
    test.cases = {"1x1x1x1", "2x100x300x64", "3x257x257x40,causal", "2x1x1500x16"};
    test.operations = [](const Sizes& size) {
        return 4.0 * size.at("heads") * size.at("queries") * size.at("keys") * size.at("dim") / (1 + size.at("causal"));
    };
    test.problem = [](const Sizes& size, DType type) {
        const auto of = [&](const char* tokens) {
            return TensorDesc::Dense(type, {size.at("heads"), size.at(tokens), size.at("dim")});
        };
        return Problem{{of("queries"), of("keys"), of("keys")}, {{"is_causal", size.at("causal") != 0}}};
    };
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const TensorRef q = InputOf(problem, inputs, 0), k = InputOf(problem, inputs, 1),
                        v = InputOf(problem, inputs, 2);
        const int64_t queries = q.desc.shape[1], keys = k.desc.shape[1], dim = k.desc.shape[2], row = index / dim;
        const int64_t seen = problem.Get<bool>("is_causal") ? std::min(row % queries + 1, keys) : keys;
        const double cap = problem.Get<double>("cap");
        double total = 0, sum = 0, magnitude = 0;
        for (int64_t key = row / queries * keys, end = key + seen; key < end; ++key) {
            double product = 0;
            for (int64_t i = 0; i < dim; ++i) product += q.At(row * dim + i) * k.At(key * dim + i);
            const double weight = std::exp(cap * std::tanh(product / std::sqrt(dim) / cap));
            const double term = weight * v.At(key * dim + index % dim);
            total += weight, sum += term, magnitude += std::abs(term);
        }
        if (seen == 0) return Expected{0, 0};
        // Each weight is rounded like a result.
        return Rounded(output, {sum / total, Rounded(output, {magnitude / total, 0x1p-19}).tolerance});
    };
}
