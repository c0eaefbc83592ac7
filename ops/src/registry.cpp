// The catalogue.
#include "kukri/core/status.hpp"
#include "kukri/ops/operator.hpp"
#include "matmul/matmul.hpp"

namespace kukri::ops {

const std::vector<Operator>& Operators()
{
    static const std::vector<Operator> operators{DefineMatmul()};
    return operators;
}

const Operator& FindOperator(std::string_view name)
{
    std::string names;
    for (const Operator& op : Operators()) {
        if (op.name == name) return op;
        names += (names.empty() ? "" : ", ") + op.name;
    }
    throw ValueError(Concat("there is no operator '", name, "'; the operators are: ", names));
}

} // namespace kukri::ops
