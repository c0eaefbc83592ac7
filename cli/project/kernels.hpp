// Decides which binaries an operator's kernel needs, and writes the source that wraps the kernel for each.
#pragma once

#include <functional>

#include "kukri/ops/library.hpp"
#include "kukri/sim/project/template_keys.hpp"
#include "project/project.hpp"

namespace kukri::project {

/// What a kernel's build needs to know of its operator.
struct KernelSpec {
    std::string op, entry; ///< `op` is its name in the table of kernels
    Path file;
    size_t pointers;
    Command flags;
    /// The DTYPE_ and FORMAT_ macros of each combination of types, if it is in the vendor's style.
    std::vector<std::map<std::string, std::string>> macros{};
    std::string declarations{}; ///< its tiling structs
    std::optional<sim::TemplateKeys> templateKeys{};
};

/// One for each of the library's operators.
std::vector<KernelSpec> KernelsOf(const Project& project, const ops::LibraryContents& host);

/// A row of the table, and the name of its function.
struct KernelStart {
    sim::KernelRow row;
    std::string op, symbol;
};

/// One object file.
struct KernelBinary {
    std::string source;
    Command flags;
    bool onCpu;
    std::vector<KernelStart> starts{};
};

/// What the preprocessor finds in a kernel, as lines of text that can be cached.
std::string SummariseKernel(const std::string& preprocessed);

/// `scan` gives such a summary for a source and its flags.
using Scanner = std::function<std::string(const std::string& source, const Command& flags)>;

enum class Flavour : uint8_t {
    Plain,
    Profiled, ///< the timing model counts its scalar work
    Probed,   ///< library kernels describe themselves, and do not run
};

std::vector<KernelBinary> PlanBinaries(const KernelSpec& kernel, const Command& targets, Flavour flavour,
                                       const Scanner& scan);

} // namespace kukri::project
