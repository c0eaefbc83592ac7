// A core's on-chip memories.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "generations/generation.hpp"
#include "runtime/mapping.hpp"
#include "runtime/poison.hpp"

namespace kukri::sim {

class Buffers {
public:
    /// From a byte to the byte that says whether it has been written.
    static constexpr int64_t kShadowOffset = LargestOf(Memory::L1);

    /// Each memory starts on a 4 GiB boundary, so that the low half of a pointer into it is the on-chip address.
    Buffers()
    {
        for (int i = 1; i < kMemoryCount; ++i) storage_[i].emplace(2 * kShadowOffset, size_t{1} << 32);
    }

    char* Base(Memory memory) const { return storage_[static_cast<int>(memory)]->Data(); }

    /// Must be called before the bytes below `end` are used.
    void Touch(Memory memory, int64_t end)
    {
        int64_t& ready = ready_[static_cast<int>(memory)];
        if (end <= ready) return;
        const int64_t upTo = std::min(LargestOf(memory), (end / kLookAhead + 1) * kLookAhead);
        poisoned_ ? Poison(Base(memory) + ready, upTo - ready)
                  : void(std::memset(Base(memory) + ready, 0, upTo - ready));
        if (shadowed_) std::memset(Base(memory) + kShadowOffset + ready, kFreshOnChip, upTo - ready);
        ready = upTo;
    }

    /// Forgets the contents. Poisoning is lazy, so a small kernel does not pay for large buffers. Without data,
    /// zeros are the values least likely to lead a kernel astray.
    void Reset(bool shadowed, bool poisoned)
    {
        ready_.fill(0);
        shadowed_ = shadowed;
        poisoned_ = poisoned;
    }

private:
    static constexpr int64_t kLookAhead = 1024;

    std::array<std::optional<Mapping>, kMemoryCount> storage_;
    std::array<int64_t, kMemoryCount> ready_{};
    bool shadowed_ = false, poisoned_ = true;
};

} // namespace kukri::sim
