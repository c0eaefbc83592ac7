// The catalogue, and the operators that have joined it at run time.
#include <mutex>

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
#include "rotary/rotary.hpp"
#include "rowwise/rowwise.hpp"
#include "small_floats/small_floats.hpp"

namespace kukri::ops {
namespace {

std::mutex registeredMutex;
std::vector<const Operator*> registered;

} // namespace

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
                                   DefineSmallFloatProducts(),
                                   DefineSmallFloatQuantizers(),
                                   DefineAttentions(),
                                   DefineConvolutions(),
                                   DefineElementwise(),
                                   {DefineRotary()},
                                   DefineRowwise(),
                                   DefineLosses(),
                                   DefineRelayouts()})
            all.insert(all.end(), family.begin(), family.end());
        return all;
    }();
    return operators;
}

bool RunsOn(const Operator& op, const Signature& types, int arch)
{
    if (op.loaded) return arch == 0 ? op.loaded->onCpu : op.loaded->onChip && arch == op.loaded->arch;
    if (arch == 0 || op.onHost) return arch == 0;
    return op.runsOn ? op.runsOn(types, arch) : !IsCoupled(arch);
}

std::vector<const Operator*> AllOperators()
{
    std::vector<const Operator*> all;
    for (const Operator& op : Operators()) all.push_back(&op);
    const std::lock_guard lock(registeredMutex);
    all.insert(all.end(), registered.begin(), registered.end());
    return all;
}

void RegisterOperators(const std::vector<Operator>& operators)
{
    const std::lock_guard lock(registeredMutex);
    std::vector<const Operator*> grown = registered;
    for (const Operator& op : operators) {
        if (std::count(grown.begin(), grown.end(), &op) > 0) continue;
        const auto clashes = [&](const Operator& other) { return other.name == op.name; };
        const bool builtIn = std::any_of(Operators().begin(), Operators().end(), clashes);
        if (builtIn || std::any_of(grown.begin(), grown.end(), [&](const Operator* other) { return clashes(*other); }))
            throw ValueError(Concat("the name '", op.name, "' is a duplicate: ",
                                    builtIn ? "the catalogue" : "a library that is loaded", " has such an operator"));
        grown.push_back(&op);
    }
    registered = grown;
}

const Operator& FindOperator(std::string_view name)
{
    std::string names;
    for (const Operator* op : AllOperators()) {
        if (op->name == name) return *op;
        names += (names.empty() ? "" : ", ") + op->name;
    }
    throw ValueError(Concat("there is no operator '", name, "'; the operators are: ", names));
}

} // namespace kukri::ops
