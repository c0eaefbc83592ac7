// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    test = MatrixWorkload(1);
    test.cases = {"1x1", "7x33", "300x1001", "2x50000", "0x8"};
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const TensorRef x = InputOf(problem, inputs, 0);
        const int64_t cols = x.desc.shape[1], first = index / cols * cols;
        const Expected sum = Summed(problem.Get<double>("epsilon"), cols, [&](int64_t i) {
            const double value = x.At(first + i);
            return value * value;
        });
        return Rounded(output, Applied(sum, [&](double squares) { return x.At(index) / std::sqrt(squares); }));
    };
}
