// The kernels that `kukri build` has compiled from a project, and how one of them is found and started.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace kukri::sim {

/// The entry's pointers: inputs, outputs, workspace, tiling data.
using EntryFunction = void (*)(void* const* arguments, uint32_t blocks, uint64_t key, void* stream);

struct KernelRow {
    static constexpr int kAny = -1;

    const char* op;
    int arch;        ///< 0 for the CPU
    int combination; ///< of the operator's types
    bool anyKey;
    uint64_t key;
    int task; ///< a KERNEL_TYPE_... value, or kAny if the kernel's own code decides
    EntryFunction start;
};

struct KernelTable {
    /// Throws std::invalid_argument, which names the keys that there are.
    const KernelRow& Find(std::string_view op, int arch, int combination, uint64_t key) const;

    const KernelRow* begin() const { return rows; }
    const KernelRow* end() const { return rows + count; }

    const KernelRow* rows;
    size_t count;
};

/// Device memory of the runtime's own, which a program can neither see nor race with.
class LaunchMemory {
public:
    LaunchMemory() = default;
    ~LaunchMemory();
    LaunchMemory(const LaunchMemory&) = delete;
    LaunchMemory& operator=(const LaunchMemory&) = delete;

    /// Throws std::runtime_error.
    void* Allocate(size_t bytes);
    void* Upload(const void* data, size_t bytes);

private:
    std::vector<void*> owned_;
};

/// Queues a kernel on the virtual NPU, or runs one for the CPU. `arguments` end with the workspace.
void StartKernel(const KernelRow& kernel, std::vector<void*> arguments, const void* tilingData, size_t tilingBytes,
                 uint32_t blocks, uint64_t key, void* stream);

} // namespace kukri::sim
