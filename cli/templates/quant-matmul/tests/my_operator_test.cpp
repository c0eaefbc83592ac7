// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    test = LinearWorkload();
    test.switches = {"b_transposed", "to_bf16", "to_fp32"};
    test.cases = {"1x1x1",
                  "100x200x300",
                  "257x129x65,b_transposed",
                  "16x16x0",
                  "70x90x50,to_bf16",
                  "70x90x50,to_fp32",
                  "70x90x50,b_transposed,to_bf16",
                  "70x90x50,b_transposed,to_fp32"};
    test.problem = [linear = test.problem](const Sizes& sizes, DType type) {
        Problem problem = linear(sizes, type);
        problem.inputs[2]->type = sizes.at("to_bf16") ? DType::BFloat16 : DType::Float16;
        if (sizes.at("to_fp32")) problem.inputs[2]->type = DType::Float32;
        problem.inputs.emplace_back(TensorDesc::Dense(DType::Float32, {sizes.at("m")}));
        return problem;
    };
    // Small scales keep the results within float16.
    test.prepare = [](const std::vector<TensorRef>& inputs) {
        for (int64_t i = 0; i < inputs[3].desc.Elements(); ++i) static_cast<float*>(inputs[3].data)[i] /= 1024;
    };
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const int64_t n = problem.inputs[2]->Elements();
        const double scale = InputOf(problem, inputs, 2).At(index % n) * InputOf(problem, inputs, 3).At(index / n);
        const Expected exact{ProductAt(problem, inputs, index).value, 0};
        return Rounded(output, Applied(exact, [&](double sum) { return sum * scale; }));
    };
}
