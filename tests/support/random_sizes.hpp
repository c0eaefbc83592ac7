// Awkward cases that any catalogue operator takes.
#pragma once

#include <random>

#include "kukri/core/shape.hpp"
#include "kukri/ops/operator.hpp"

namespace kukri::test {

using Random = std::mt19937;

/// `type` is that of the first input.
inline ops::Sizes RandomSizes(const ops::Operator& op, ops::DType type, Random& random)
{
    const ops::Workload& workload = op.workload;
    ops::Sizes sizes;
    for (const std::string& name : workload.sizes) {
        const bool few = name == "batch" || name == "groups" || random() % 5 == 0;
        sizes[name] = few ? 1 + random() % 3 * (random() % 4) : 1 + random() % (name == "k" ? 900 : 300);
        if (!few && random() % 3 == 0) sizes[name] = RoundUp(sizes[name], 128);
    }
    for (const auto& [name, most] :
         {std::pair{"heads", 3}, {"kv_heads", 2}, {"height", 12}, {"width", 40}, {"filter", 4}, {"stride", 2}}) {
        if (sizes.count(name) > 0) sizes[name] = 1 + random() % most;
    }
    if (sizes.count("kv_heads") > 0) sizes["heads"] *= sizes["kv_heads"];
    for (const std::string& name : workload.switches) sizes[name] = random() % 3 == 0 ? 1 : 0;
    if (sizes.count("dynamic") > 0 && SizeOf(type) == 1) sizes["dynamic"] = 0;
    if (sizes.count("int4") > 0 && (SizeOf(type) == 1 || sizes["dynamic"] != 0)) sizes["int4"] = 0;
    if (op.name == "mx_matmul") sizes["k"] = RoundUp(sizes["k"], 64);
    if (op.name == "quantize_mx") sizes["cols"] = RoundUp(sizes["cols"], 64);
    if (sizes.count("by_k") > 0 && sizes["by_k"] != 0) sizes["b_transposed"] = 0;
    return sizes;
}

} // namespace kukri::test
