#include "broadcast.hpp"

#include <algorithm>

namespace kukri::ops {

Dims BroadcastShape(std::string_view op, const std::vector<InputSpec>& inputs, const Problem& problem)
{
    Dims shape;
    for (size_t i = 0; i < inputs.size(); ++i) {
        const Dims& next = problem.inputs[i]->shape;
        shape.insert(shape.begin(), next.size() - std::min(next.size(), shape.size()), 1);
        auto extent = shape.rbegin();
        for (auto given = next.rbegin(); given != next.rend(); ++given, ++extent) {
            if (*extent == 1) *extent = *given;
            if (*given == 1 || *given == *extent) continue;
            std::string earlier;
            for (size_t j = 0; j < i; ++j)
                earlier += Concat(inputs[j].name, " has shape ", Format(problem.inputs[j]->shape), " and ");
            throw ValueError(
                Concat(op, ": ", earlier, inputs[i].name, " has ", Format(next), ", which do not broadcast"));
        }
    }
    return shape;
}

Extents Collapse(std::string_view op, const Dims& shape, const Problem& problem, Extents* strides)
{
    const size_t count = problem.inputs.size();
    if (Product(shape, 0, shape.size()) == 0) {
        std::fill_n(strides, count, Extents{0});
        return {0};
    }
    std::vector<Dims> given;
    given.reserve(count);
    for (const auto& input : problem.inputs) given.push_back(BroadcastStrides(*input, shape));
    Extents joined;
    for (size_t dim = 0; dim < shape.size(); ++dim) {
        if (shape[dim] == 1) continue;
        bool joins = joined.rank > 0;
        for (size_t i = 0; i < count; ++i) joins = joins && strides[i].at[Extents::kCols] == given[i][dim] * shape[dim];
        if (!joins && joined.rank == Extents::kMaxRank) {
            throw ValueError(Concat(op, ": with these strides, the shape ", Format(shape), " has more than ",
                                    Extents::kMaxRank,
                                    " dimensions that cannot be joined; make the inputs contiguous"));
        }
        if (!joins) joined.Append(1);
        joined.at[Extents::kCols] *= shape[dim];
        for (size_t i = 0; i < count; ++i) {
            if (!joins) strides[i].Append(1);
            strides[i].at[Extents::kCols] = given[i][dim];
        }
    }
    return joined;
}

} // namespace kukri::ops
