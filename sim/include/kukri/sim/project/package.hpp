// All that the host sources of one operator project register as their library loads.
#pragma once

#include "kukri/sim/project/definition.hpp"
#include "kukri/sim/project/template_keys.hpp"
#include "kukri/sim/source_line.hpp"

namespace kukri::sim {

/// Of a struct that the tiling-data macros define.
struct TilingField {
    std::string type, name;
    size_t count; ///< 0 unless it is an array
    bool nested;
};

struct TilingStruct {
    bool Add(TilingField field)
    {
        fields.push_back(std::move(field));
        return true;
    }

    std::vector<TilingField> fields;
};

struct Package {
    struct Definition {
        std::string type;
        ::ops::OpDef (*make)();
        SourceLine place;
    };

    std::vector<Definition> definitions;
    std::map<std::string, gert::OpImplRegister> implementations;
    std::map<std::string, std::map<std::string, ::ops::OpAICoreConfig (*)()>> configs; ///< by type, then by chip
    std::map<std::string, TilingStruct> structs;
    std::map<std::string, std::string> tilingClasses; ///< by "Type", or "Type_key"
    std::map<std::string, TemplateKeys> templates;
};

/// Each library has its own.
[[gnu::visibility("hidden")]] inline Package& ThisPackage()
{
    static Package package;
    return package;
}

} // namespace kukri::sim

#define KUKRI_SIM_JOIN_NOW(first, second) first##second
#define KUKRI_SIM_JOIN(first, second) KUKRI_SIM_JOIN_NOW(first, second)
#define KUKRI_SIM_ON_LOAD [[maybe_unused]] static const auto& KUKRI_SIM_JOIN(kukriOnLoad, __COUNTER__)
