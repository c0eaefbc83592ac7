#include "kukri/ops/define.hpp"

#include <algorithm>
#include <numeric>

#include "kukri/ops/tuning.hpp"

namespace kukri::ops {

std::vector<Signature> FloatSignatures(size_t inputs, size_t outputs)
{
    std::vector<Signature> signatures;
    for (const DType type : kFloatTypes) signatures.push_back({std::vector(inputs, type), std::vector(outputs, type)});
    return signatures;
}

uint64_t FloatIndex(DType type)
{
    return std::find(std::begin(kFloatTypes), std::end(kFloatTypes), type) - kFloatTypes;
}

DType OutputType(std::string_view op, const Problem& problem, DType usual)
{
    const auto& wanted = problem.Get<std::string>("out_dtype");
    return wanted.empty() ? usual : ParseDType(wanted, Concat(op, ": out_dtype"));
}

void RequireShape(std::string_view op, std::string_view name, const std::optional<TensorDesc>& input,
                  const std::vector<Dims>& shapes)
{
    if (!input || std::count(shapes.begin(), shapes.end(), input->shape) > 0) return;
    std::string wanted;
    for (auto shape = shapes.begin(); shape != shapes.end(); ++shape) {
        if (std::find(shapes.begin(), shape, *shape) == shape)
            wanted += (wanted.empty() ? "" : " or ") + Format(*shape);
    }
    throw ValueError(Concat(op, ": ", name, " has shape ", Format(input->shape), "; it must be ", wanted));
}

void RequireBroadcast(std::string_view op, std::string_view input, const Dims& given, const Dims& shape)
{
    const auto fits = [](int64_t extent, int64_t wanted) { return extent == 1 || extent == wanted; };
    if (given.size() > shape.size() || !std::equal(given.rbegin(), given.rend(), shape.rbegin(), fits))
        throw ValueError(
            Concat(op, ": ", input, " has shape ", Format(given), ", which does not broadcast to ", Format(shape)));
}

int64_t Product(const Dims& shape, size_t first, size_t end)
{
    return std::accumulate(shape.begin() + first, shape.begin() + end, int64_t{1}, std::multiplies<>());
}

void TileAsVector(Operator& op, const std::function<Tiling(const Problem& problem)>& describe)
{
    const auto coresFor = [](const Problem& problem, const Platform& platform) {
        const int64_t worthACore = platform.arch == 0 ? 16384 : 2048;
        int64_t most = 1;
        for (const std::optional<TensorDesc>& input : problem.inputs)
            most = std::max(most, input ? input->Elements() : 0);
        return static_cast<int>(std::min<int64_t>(CeilDiv(most, worthACore), platform.vectorCores));
    };
    op.tile = [=](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& platform) {
        Tiling tiling = describe(problem);
        tiling.cores = coresFor(problem, platform);
        return tiling;
    };
#ifndef KUKRI_EXPORTED
    op.choices = [=, name = op.name](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                                     const Platform& platform) {
        return ChoicesOfCores(name, problem, platform, coresFor(problem, platform));
    };
#endif
}

} // namespace kukri::ops
