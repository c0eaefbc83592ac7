#include "kukri/sim/project/template_keys.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "text.hpp"

namespace kukri::sim {
namespace {

using Kind = TemplateParameter::Kind;
constexpr size_t kMostInstances = 4096;

std::vector<uint64_t> ValuesOf(const TemplateParameter& parameter)
{
    const std::vector<uint64_t>& given = parameter.values;
    if (parameter.kind != Kind::Ranges || given.size() < 2) return given;
    constexpr uint64_t kListMode = 1;
    const size_t ranges = given[0] == kListMode ? 0 : given[1], first = given[0] == kListMode ? 1 : 2;
    if (ranges > (given.size() - first) / 2)
        throw std::invalid_argument(Concat("the template parameter ", parameter.name, " lacks the ends of a range"));
    std::vector<uint64_t> values(given.begin() + first + 2 * ranges, given.end());
    for (size_t i = first; i < first + 2 * ranges; i += 2) {
        for (uint64_t value = given[i]; value <= given[i + 1] && values.size() <= kMostInstances; ++value)
            values.push_back(value);
    }
    return values;
}

std::vector<TemplateKeys::Instance> Expand(const std::vector<TemplateParameter>& declared,
                                           const std::vector<TemplateParameter>& selection)
{
    std::vector<TemplateKeys::Instance> instances(1);
    for (const TemplateParameter& chosen : selection) {
        if (chosen.kind == Kind::KernelType && !chosen.values.empty()) instances[0].task = chosen.values[0];
    }
    for (const TemplateParameter& parameter : declared) {
        const auto chosen = std::find_if(selection.begin(), selection.end(), [&](const TemplateParameter& one) {
            return std::string_view(one.name) == parameter.name;
        });
        if (chosen == selection.end())
            throw std::invalid_argument(Concat("an ASCENDC_TPL_ARGS_SEL selects no value for ", parameter.name));
        for (const TemplateKeys::Instance& start : std::exchange(instances, {})) {
            for (const uint64_t value : ValuesOf(*chosen)) {
                instances.emplace_back(start).arguments.push_back(value);
                if (parameter.kind == Kind::KernelType) instances.back().task = value;
            }
            if (instances.size() > kMostInstances)
                throw std::invalid_argument(Concat("ASCENDC_TPL_ARGS_SEL selects over ", kMostInstances, " kernels"));
        }
    }
    return instances;
}

} // namespace

std::vector<TemplateKeys::Instance> TemplateKeys::Instances() const
{
    std::vector<Instance> all;
    for (const std::vector<TemplateParameter>& selection : selected) {
        for (Instance& instance : Expand(declared, selection)) all.push_back(std::move(instance));
    }
    return all;
}

uint64_t TemplateKeys::KeyOf(const std::vector<uint64_t>& arguments) const
{
    const std::vector<Instance> instances = Instances();
    for (size_t key = 0; key < instances.size(); ++key) {
        if (instances[key].arguments == arguments) return key;
    }
    std::string text;
    for (size_t i = 0; i < arguments.size(); ++i)
        text += Concat(' ', i < declared.size() ? declared[i].name : "?", '=', arguments[i]);
    std::fprintf(stderr, "kukri: GET_TPL_TILING_KEY: ASCENDC_TPL_SEL does not select%s\n", text.c_str());
    return kInvalid;
}

} // namespace kukri::sim
