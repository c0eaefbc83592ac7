// An operator of a project in the vendor's style: its definition for this chip, and the steps of a call.
#pragma once

#include "kukri/sim/project/kernel_table.hpp"
#include "kukri/sim/project/package.hpp"

namespace kukri::sim {

/// The vendor's name for a type's file and entry: LayerNorm gives layer_norm.
std::string SnakeCase(std::string_view type);
/// In a kernel: "half". Empty if it has none.
std::string_view KernelTypeName(ge::DataType type);

/// Its functions throw std::invalid_argument.
struct ProjectOperator {
    /// For the inputs, and then the outputs.
    using Combination = std::vector<gert::CompileTimeTensorDesc>;

    ProjectOperator(const Package& package, const Package::Definition& definition);

    /// The first combination that the call's tensors have. An output of no type matches any.
    int Match(const OpCall& call) const;
    /// Gives each output its type and shape.
    void Infer(OpCall& call) const;
    /// Runs the tiling function, and finds the kernel.
    const KernelRow& Tile(OpCall& call, const KernelTable& kernels) const;
    /// Queues a tiled call.
    void Launch(const OpCall& call, const KernelRow& kernel, void* workspace, void* stream) const;

    /// The input that an output overwrites, as it has the same name.
    std::optional<size_t> InputUnder(size_t output) const;

    std::string type;
    SourceLine place;
    std::string file, entry; ///< of its kernel; the file has no extension
    std::vector<std::string> chips;
    std::vector<::ops::OpParamDef> inputs, outputs;
    std::vector<::ops::OpAttrDef> attributes;
    std::vector<Combination> combinations;
    OpCallbacks callbacks;
};

/// The sum of the workspaces that the tiling function asked for.
size_t WorkspaceBytes(const OpCall& call);

} // namespace kukri::sim
