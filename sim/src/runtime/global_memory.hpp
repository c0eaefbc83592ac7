// Device memory. It is ordinary host memory, because kernels dereference GM pointers directly.
#pragma once

#include <cstdint>
#include <optional>

namespace kukri::sim {

struct Allocation {
    uint64_t address = 0;
    uint64_t bytes = 0;    ///< as requested
    uint64_t reserved = 0; ///< with the runtime's padding, which a kernel can touch without a fault

    bool Contains(uint64_t at) const { return at - address < reserved; }
};

/// Returns null if the chip's memory, or the host's address space, is full.
void* AllocateGlobal(uint64_t bytes, uint64_t reserved);
/// Returns false unless `pointer` came from AllocateGlobal and is still live.
bool FreeGlobal(void* pointer);
std::optional<Allocation> FindAllocation(uint64_t address);

} // namespace kukri::sim
