// An operator as Python calls it. Checking and tiling take longer than a small product, so it remembers their result.
#pragma once

#include <unordered_map>

#include "arrays.hpp"
#include "kukri/ops/call.hpp"

namespace kukri::python {

class Function {
public:
    /// `names` are Python's for the inputs, the attributes, the target and the chip. The first few are `positional`.
    Function(const ops::Operator& op, const std::vector<std::string>& names, std::vector<size_t> positional,
             std::string usualTarget);

    /// NotImplemented if PyTorch must see the call, and has not `dispatched` it.
    nb::object Run(const nb::tuple& args, const nb::dict& kwargs, bool dispatched);

    /// The outputs' dtypes and shapes, where each input is given as the pair of those.
    std::vector<std::pair<std::string, ops::Dims>> Infer(const nb::dict& kwargs) const;

    /// For tensors on a card, each given as its dtype, shape and strides.
    ops::Call OnCard(const nb::dict& kwargs) const;

    /// The arguments by name, leaving out those that are None.
    nb::dict Name(const nb::tuple& args, const nb::dict& kwargs) const;

private:
    using Values = std::vector<nb::handle>;

    struct Plan {
        Plan(const ops::Operator& op, ops::Problem problem, const ops::Target& target);

        ops::Call call;
        nb::object packedForm;
    };

    Values Bind(const nb::tuple& args, const nb::dict& kwargs) const;
    ops::Attribute AttributeOf(nb::handle value, size_t slot) const;
    ops::Attributes AttributesOf(const Values& values) const;
    std::string WordOf(nb::handle value, const std::string& usual) const;
    std::shared_ptr<const Plan> PlanFor(const Values& values, const std::vector<Array>& arrays);
    nb::object PackedFor(const Plan& plan, nb::handle given, const void* data) const;

    const ops::Operator& op_;
    const std::vector<size_t> positional_;
    const std::string usualTarget_;
    const nb::object packedType_;
    bool readsValues_ = false;
    std::vector<nb::str> names_, owners_; // the latter as errors give them
    nb::dict slots_;
    std::unordered_map<std::string, std::shared_ptr<const Plan>> plans_;
};

} // namespace kukri::python
