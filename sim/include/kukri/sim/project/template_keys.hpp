// Tiling keys that stand for the arguments of a kernel template.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace kukri::sim {

struct TemplateParameter {
    enum class Kind : uint8_t { Number, Ranges, Element, KernelType, Unused };

    const char* name;
    Kind kind;
    /// For Ranges: a mode, and unless that is a plain list, a count of ranges and their ends; then single values.
    std::vector<uint64_t> values;
};

struct TemplateKeys {
    static constexpr uint64_t kInvalid = UINT64_MAX;

    struct Instance {
        std::vector<uint64_t> arguments;
        int task = -1; ///< a KERNEL_TYPE_... value, if one is selected
    };

    /// Every selected combination. Its key is its index. Throws std::invalid_argument.
    std::vector<Instance> Instances() const;
    /// Prints an error, and returns kInvalid, unless the combination was selected.
    uint64_t KeyOf(const std::vector<uint64_t>& arguments) const;

    std::vector<TemplateParameter> declared;
    std::vector<std::vector<TemplateParameter>> selected;
};

template <class... Values>
std::vector<uint64_t> TemplateValues(Values... values)
{
    return {static_cast<uint64_t>(values)...};
}

} // namespace kukri::sim
