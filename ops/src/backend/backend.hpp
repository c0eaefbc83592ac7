// The catalogue's kernels for one architecture.
//
// Two architectures in one binary would silently share their inline functions. So each is a module of its own, built
// from the same sources with every symbol hidden but one, and loaded when a call first needs it. The vendor's compiler
// builds one too, so nothing that a module includes may need the virtual NPU.
#pragma once

#include <cstdint>
#include <string_view>

#include "kukri/arch/arch.hpp"
#include "kukri/core/status.hpp"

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
    Stream stream;
};

class Backend {
public:
    virtual ~Backend() = default;

    /// The __NPU_ARCH__ that it was built for, or 0.
    virtual int Architecture() const = 0;
    /// The vendor's name for the device, or null if there is none.
    virtual const char* DeviceName() const = 0;
    virtual int CoreCount() const = 0;
    virtual Status Allocate(void** memory, size_t bytes) const = 0;
    virtual void Free(void* memory) const = 0;
    virtual Status Upload(void* dst, const void* src, size_t bytes) const = 0;
    virtual Status Download(void* dst, const void* src, size_t bytes) const = 0;
    /// Queues an operator's kernels.
    virtual Status Launch(std::string_view op, const KernelCall& call) const = 0;
    virtual Status Synchronize(Stream stream) const = 0;
};

/// `arch` is a chip's __NPU_ARCH__ on the virtual NPU, or 0 for the CPU. Throws std::runtime_error.
const Backend& LoadBackend(int arch);
/// The module that the vendor's compiler has built. Throws ValueError, which says what is missing.
const Backend& LoadCardBackend();

} // namespace kukri::ops
