// Weights in the order in which the CPU's products read them.
#include "backend/dispatch.hpp"
#include "kukri/gemm/arguments.hpp"
#include "product/product.hpp"

namespace kukri::ops {

Packing PackingOfWeights(const std::function<bool(const Problem& problem)>& suits)
{
    const auto pack = [](const Problem& problem, const void* data) {
        const MatrixView w = AsMatrix(*problem.inputs[1]).value();
        return WithOperandType(problem.inputs[1]->type, [&](auto value) -> std::shared_ptr<const void> {
            using T = decltype(value);
            const auto* first = static_cast<const T*>(data);
            return w.columnMajor ? std::make_shared<PackedWeights<T>>(first, RowMajor{w.cols, w.rows, w.pitch})
                                 : std::make_shared<PackedWeights<T>>(first, ColumnMajor{w.cols, w.rows, w.pitch});
        });
    };
    const auto form = [suits](const Problem& problem) {
        // A row or two stream plain weights faster than panels.
        const bool few = problem.inputs[0]->Elements() <= 2 * problem.inputs[0]->shape.back();
        return !few && (!suits || suits(problem)) ? "weights" : "";
    };
    return {1, form, pack};
}

} // namespace kukri::ops
