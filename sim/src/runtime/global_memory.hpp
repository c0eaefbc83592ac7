// Device memory. It is ordinary host memory, because kernels dereference GM pointers directly.
#pragma once

#include <cstdint>
#include <optional>

#include "kukri/sim/instruction.hpp"

namespace kukri::sim {

struct Allocation {
    uint64_t address = 0;
    uint64_t bytes = 0;    ///< as requested
    uint64_t reserved = 0; ///< with the runtime's padding, which a kernel can touch without a fault
    bool poisoned = false;
    bool freed = false;
    CallStack site;        ///< of the call that made it, or that freed it
    uint64_t physical = 0; ///< where the timing model takes it to lie

    bool Contains(uint64_t at) const { return at - address < reserved; }
};

/// Fails if the chip's memory, or the host's address space, is full.
std::optional<Allocation> AllocateGlobal(uint64_t bytes, uint64_t reserved, bool poisons);
/// Fails unless `pointer` came from AllocateGlobal and is still live.
std::optional<Allocation> FreeGlobal(void* pointer);

/// The live allocation that holds `address`.
std::optional<Allocation> FindAllocation(uint64_t address);
/// Also one that was freed lately, and one that `address` lies a little outside of.
std::optional<Allocation> FindNearestAllocation(uint64_t address);

} // namespace kukri::sim
