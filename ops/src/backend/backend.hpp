// The catalogue's kernels for one architecture.
//
// Two architectures in one binary would silently share their inline functions. So each is a module of its own, built
// from the same sources with every symbol hidden but one, and loaded when a call first needs it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kukri/core/status.hpp"
#include "kukri/sim/chip.hpp"

namespace kukri::ops {

/// Pointers are the target's own; those of absent or empty tensors may be null.
struct KernelCall {
    const void* const* inputs;
    void* const* outputs;
    void* workspace;
    size_t workspaceBytes;
    const void* tilingData;
    uint64_t tilingKey;
    int cores;
    const void* packed; ///< what the operator's `packing` made, or null
};

class Backend {
public:
    virtual ~Backend() = default;

    virtual int CoreCount() const = 0;
    virtual Status Allocate(void** memory, size_t bytes) const = 0;
    virtual void Free(void* memory) const = 0;
    virtual Status Upload(void* dst, const void* src, size_t bytes) const = 0;
    virtual Status Download(void* dst, const void* src, size_t bytes) const = 0;
    /// Launches an operator's kernel, and waits for it.
    virtual Status Run(std::string_view op, const KernelCall& call) const = 0;
};

/// `arch` is a chip's __NPU_ARCH__, or 0 for the CPU. Throws std::runtime_error.
const Backend& LoadBackend(int arch);

/// Makes `chip` the virtual NPU's, unless it is null.
class TargetScope {
public:
    explicit TargetScope(const sim::Chip* chip)
    {
        if (chip != nullptr) scope_.emplace(*chip);
    }

private:
    std::optional<sim::ChipScope> scope_;
};

} // namespace kukri::ops
