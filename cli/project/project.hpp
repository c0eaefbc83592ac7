// An operator project on disk: its sources, and what its CMake files say about building them.
#pragma once

#include "project/cmake_file.hpp"

namespace kukri::project {

using driver::Command;
using driver::Path;
using driver::operator+; // NOLINT(misc-unused-using-decls)

/// The latest version of `kukri_operators` and of the layout that it stands for.
constexpr int kProjectFormat = 1;

struct Project {
    /// Throws std::runtime_error.
    explicit Project(const Path& directory);

    /// The -D, -I and like flags of an operator's kernel. `type` is its name in CamelCase.
    Command KernelFlags(const std::string& type) const;
    /// Where `file`, a name with no extension, is under op_kernel/. Throws std::runtime_error.
    Path KernelSource(const std::string& type, const std::string& file, const std::string& entry) const;

    Path root; ///< absolute
    std::string name;
    std::vector<Path> hostSources; ///< with the tests
    Command hostFlags;
    Command targets{"sim"};
    /// That of $KUKRI_CHIP, or else the one that the project names.
    int arch = 2201;
    std::vector<CMakeCommand> commands;
    std::optional<CMakeCommand> declaration; ///< its `kukri_operators`

private:
    void ReadDeclaration(const CMakeCommand& command);
    std::vector<Path> SourcesUnder(const Path& directory) const;

    Command kernelFlags_;
};

/// What CANN's build calls the chips of an arch.
Command ComputeUnits(int arch);

/// Of `kukri_operators`.
const Command& DeclarationKeywords();

} // namespace kukri::project
