// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    test = LinearWorkload();
    test.cases = {"1x1x1", "100x200x300", "257x129x65,b_transposed", "16x16x0"};
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const double bias = InputOf(problem, inputs, 2).At(index % problem.inputs[2]->Elements());
        const auto swish = [&](double x) { return x / (1 + std::exp(-problem.Get<double>("beta") * x)); };
        return Rounded(output, Applied(ProductAt(problem, inputs, index, bias), swish));
    };
}
