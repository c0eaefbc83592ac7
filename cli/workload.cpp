#include "workload.hpp"

#include <algorithm>

namespace kukri::cli {

ops::DType FirstType(const ops::Signature& signature)
{
    return (signature.inputs.empty() ? signature.outputs : signature.inputs)[0];
}

std::vector<ops::DType> FirstTypes(const ops::Operator& op, int arch)
{
    std::vector<ops::DType> types;
    for (const ops::Signature& signature : op.types) {
        if (RunsOn(op, signature, arch) && std::count(types.begin(), types.end(), FirstType(signature)) == 0)
            types.push_back(FirstType(signature));
    }
    return types;
}

NamedSizes ShapeFor(const ops::Operator& op, const std::string& text)
{
    const ops::Workload& workload = op.workload;
    if (!workload.problem) return ParseInputShapes(text.empty() ? "8x2048" : text);
    std::string usual = "1024";
    for (size_t i = 1; i < workload.sizes.size(); ++i) usual += "x1024";
    return ParseShape(!text.empty() ? text : (workload.usual.empty() ? usual : workload.usual), workload);
}

ops::Problem ProblemFor(const ops::Operator& op, const NamedSizes& shape, ops::DType type)
{
    if (op.workload.problem) return op.workload.problem(shape.sizes, type);
    const auto signature = std::find_if(op.types.begin(), op.types.end(),
                                        [&](const ops::Signature& one) { return FirstType(one) == type; });
    ops::Problem problem;
    const bool forAll = shape.inputs.size() == 1;
    for (size_t i = 0; i < (forAll ? op.inputs.size() : shape.inputs.size()); ++i) {
        const bool known = signature != op.types.end() && i < op.inputs.size();
        problem.inputs.emplace_back(
            ops::TensorDesc::Dense(known ? signature->inputs[i] : type, shape.inputs[forAll ? 0 : i]));
        if (forAll && op.inputs[i].optional) problem.inputs.back().reset();
    }
    return problem;
}

} // namespace kukri::cli
