// The rules that `kukri design` holds a project to.
#pragma once

#include "project/design.hpp"

namespace kukri::project {

struct Check {
    struct Failure {
        sim::SourceLine place;
        std::string reason;
    };

    std::string rule;
    std::vector<Failure> failures{};
};

/// Those that need only the text of the project.
std::vector<Check> CheckSources(const Project& project);
/// `required` are words that the name must have.
Check CheckNames(const Design& design, const Command& required);
Check CheckBranches(const Design& design);

} // namespace kukri::project
