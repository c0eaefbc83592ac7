// What can be learnt of an operator's design from its registration, its compiled types and a run of each branch.
#pragma once

#include "kukri/ops/probed.hpp"
#include "kukri/sim/profile.hpp"
#include "project/builder.hpp"

namespace kukri::project {

/// One declared combination of types and transposes.
struct Branch {
    ops::Signature types;
    Command transposes; ///< the attributes that are true
    std::optional<uint64_t> key{};
    std::string failure{}; ///< why no kernel ran
    std::vector<ops::ProbedKernel> kernels{};
    int cores = 0;
    size_t workspaceBytes = 0;
    std::vector<sim::BufferUse> buffers{};
};

struct Design {
    const ops::Operator& op;
    std::string type;
    sim::SourceLine place; ///< of its registration
    KernelSpec kernel{};
    Command transposes{}; ///< its switches whose names say so
    std::string shape{};  ///< that the branches ran on
    std::vector<Branch> branches{};
    std::set<uint64_t> keys{};                    ///< that its kernel tests for
    std::map<std::string, std::string> headers{}; ///< by the name of a struct
};

/// One for each operator, as far as the host side tells.
std::vector<Design> ReadRegistrations(const BuiltLibrary& host);

/// Builds the kernels, and fills in the rest. An empty `shape` is the usual one.
void Examine(const Project& project, Builder& builder, const std::string& shape, std::vector<Design>& designs);

/// Such as "float16, float16 to float32, with transpose_b".
std::string TextOf(const Branch& branch);

} // namespace kukri::project
