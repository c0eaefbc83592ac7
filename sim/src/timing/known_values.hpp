// Which bytes hold their real values when no data moves: what the host has uploaded in small pieces, and what has been
// computed from that in integers. That is enough for tiling data, offsets and semaphores.
#pragma once

#include <map>
#include <tuple>

#include "execute/units.hpp"
#include "kukri/sim/instruction.hpp"
#include "runtime/buffers.hpp"

namespace kukri::sim::timing {

class KnownGlobal {
public:
    static constexpr uint64_t kLargestUpload = uint64_t{4} << 20;

    bool Has(uint64_t begin, uint64_t end) const
    {
        const auto next = unknown_.upper_bound(begin);
        return next == unknown_.end() || next->second >= end;
    }

    void Set(uint64_t begin, uint64_t end, bool known)
    {
        for (auto at = unknown_.lower_bound(begin); at != unknown_.end() && at->second <= end;) {
            const auto [last, first] = *at;
            if (!known && first <= begin && last >= end) return;
            at = unknown_.erase(at);
            if (known && first < begin) unknown_[begin] = first;
            if (known && last > end) return void(unknown_[last] = end);
            if (!known) std::tie(begin, end) = std::pair(std::min(begin, first), std::max(end, last));
        }
        if (!known) unknown_[end] = begin;
    }

private:
    std::map<uint64_t, uint64_t> unknown_; // from each range's end to its beginning
};

class KnownValues {
public:
    explicit KnownValues(KnownGlobal& global) : global_(global) {}

    bool Has(const Access& access) const;
    /// Returns whether the instruction should take effect, and marks what it writes accordingly.
    bool Admit(const Instruction& instruction);
    void Set(const Access& access, bool known);

private:
    KnownGlobal& global_;
    std::array<bool, LargestOf(Memory::UB) / kBlock> unknownBlocks_{};
};

} // namespace kukri::sim::timing
