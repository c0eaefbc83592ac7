// The catalogue.
#include "attention/attention.hpp"
#include "chained/chained.hpp"
#include "conv/conv.hpp"
#include "elementwise/elementwise.hpp"
#include "kukri/core/status.hpp"
#include "kukri/ops/operator.hpp"
#include "linear/linear.hpp"
#include "matmul/matmul.hpp"
#include "quantized/quantized.hpp"
#include "relayout/relayout.hpp"
#include "rowwise/rowwise.hpp"

namespace kukri::ops {

const std::vector<Operator>& Operators()
{
    static const std::vector<Operator> operators = [] {
        std::vector<Operator> all;
        for (const auto& family : {DefineMatmuls(),
                                   {DefineGroupedMatmul()},
                                   DefineFusedProducts(),
                                   DefineChainedProducts(),
                                   DefineQuantizedProducts(),
                                   DefineQuantizers(),
                                   DefineAttentions(),
                                   DefineConvolutions(),
                                   DefineElementwise(),
                                   DefineRowwise(),
                                   DefineLosses(),
                                   DefineRelayouts()})
            all.insert(all.end(), family.begin(), family.end());
        return all;
    }();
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
