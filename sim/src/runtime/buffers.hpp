// A core's on-chip memories.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "kukri/sim/operand.hpp"
#include "runtime/mapping.hpp"

namespace kukri::sim {

constexpr int kMemoryCount = static_cast<int>(Memory::None);

constexpr int64_t CapacityOf(Memory memory)
{
    constexpr int64_t kKiB[] = {0, 192, 512, 64, 64, 128, 1, 2, 0};
    return kKiB[static_cast<int>(memory)] * 1024;
}

/// A card leaves the last kernel's data behind. Here it is 0xFF, a NaN in every floating-point type.
constexpr int kPoison = 0xFF;

class Buffers {
public:
    /// Each memory starts on a 4 GiB boundary, so that the low half of a pointer into it is the on-chip address.
    Buffers()
    {
        for (int i = 1; i < kMemoryCount; ++i) storage_[i].emplace(kSlot, size_t{1} << 32);
    }

    char* Base(Memory memory) const { return storage_[static_cast<int>(memory)]->Data(); }

    /// Must be called before the bytes below `end` are used.
    void Touch(Memory memory, int64_t end)
    {
        int64_t& ready = ready_[static_cast<int>(memory)];
        if (end <= ready) return;
        const int64_t upTo = std::min(CapacityOf(memory), end + kLookAhead);
        std::memset(Base(memory) + ready, kPoison, upTo - ready);
        ready = upTo;
    }

    /// Forgets the contents. Poisoning is lazy, so a small kernel does not pay for large buffers.
    void Reset() { ready_.fill(0); }

private:
    static constexpr int64_t kSlot = CapacityOf(Memory::L1);
    static constexpr int64_t kLookAhead = 1024;

    std::array<std::optional<Mapping>, kMemoryCount> storage_;
    std::array<int64_t, kMemoryCount> ready_{};
};

} // namespace kukri::sim
