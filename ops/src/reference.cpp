#include "kukri/ops/reference.hpp"

#include <algorithm>

namespace kukri::ops {

Expected Rounded(DType output, const Expected& exact)
{
    if (output == DType::Int32) return {exact.value, 0};
    const double rounding = output == DType::Float16 ? 0x1p-11 : (output == DType::BFloat16 ? 0x1p-8 : 0);
    return {exact.value, exact.tolerance + rounding * (std::abs(exact.value) + exact.tolerance) +
                             (output == DType::Float16 ? 0x1p-25 : 0)};
}

TensorRef InputOf(const Problem& problem, const std::vector<const void*>& inputs, size_t index)
{
    return {*problem.inputs[index], const_cast<void*>(inputs[index])};
}

Workload MatrixWorkload(size_t inputs)
{
    Workload workload;
    workload.sizes = {"rows", "cols"};
    workload.problem = [inputs](const Sizes& sizes, DType type) {
        return Problem{{inputs, TensorDesc::Dense(type, {sizes.at("rows"), sizes.at("cols")})}, {}};
    };
    return workload;
}

Workload ProductWorkload(std::vector<std::string> more)
{
    Workload workload;
    workload.sizes = std::move(more);
    workload.sizes.insert(workload.sizes.end(), {"m", "n", "k"});
    workload.operations = [](const Sizes& sizes) { return 2.0 * sizes.at("m") * sizes.at("n") * sizes.at("k"); };
    return workload;
}

Expected Summed(double start, int64_t depth, const std::function<double(int64_t k)>& term)
{
    double sum = start, largest = std::abs(start);
    for (int64_t k = 0; k < depth; ++k) {
        const double value = term(k);
        sum += value;
        largest = std::max({largest, std::abs(sum), std::abs(value)});
    }
    // Each addition is off by at most 2^-24 of a partial sum, and the errors add up like a random walk.
    return {sum, 0x1p-24 * largest * (4 + 8 * std::sqrt(depth))};
}

Workload LinearWorkload()
{
    Workload workload = ProductWorkload();
    workload.switches = {"b_transposed"};
    workload.problem = [](const Sizes& sizes, DType type) {
        const int64_t m = sizes.at("m"), n = sizes.at("n"), k = sizes.at("k");
        const bool transposed = sizes.at("b_transposed") != 0;
        return Problem{{TensorDesc::Dense(type, {m, k}), TensorDesc::Dense(type, transposed ? Dims{n, k} : Dims{k, n}),
                        TensorDesc::Dense(type, {n})},
                       {{"transpose_b", transposed}}};
    };
    return workload;
}

Expected ProductAt(const Problem& problem, const std::vector<const void*>& inputs, int64_t index, double start)
{
    const TensorRef a = InputOf(problem, inputs, 0), b = InputOf(problem, inputs, 1);
    const bool transposed = problem.attributes.count("transpose_b") > 0 && problem.Get<bool>("transpose_b");
    const int64_t k = a.desc.shape.back(), n = b.desc.shape[transposed ? 0 : 1], row = index / n, col = index % n;
    return Summed(start, k,
                  [&](int64_t i) { return a.At(row * k + i) * b.At(transposed ? col * k + i : i * n + col); });
}

Expected Applied(const Expected& x, const std::function<double(double x)>& function)
{
    const double value = function(x.value), reach = x.tolerance + 0x1p-22 * std::abs(x.value);
    const double passedOn =
        std::max(std::abs(function(x.value - reach) - value), std::abs(function(x.value + reach) - value));
    return {value, passedOn + 0x1p-20 * (std::abs(value) + 0.125)};
}

} // namespace kukri::ops
