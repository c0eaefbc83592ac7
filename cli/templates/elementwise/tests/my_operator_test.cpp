// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    test = MatrixWorkload(1);
    test.cases = {"1x1", "7x33", "300x1001", "0x8"};
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const double alpha = problem.Get<double>("alpha");
        return Rounded(output,
                       Applied({InputOf(problem, inputs, 0).At(index), 0}, [&](double x) { return alpha * x; }));
    };
}
