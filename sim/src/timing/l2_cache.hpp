// Which lines L2 holds: least recently used within a set, and written back on eviction.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace kukri::sim::timing {

class L2Cache {
public:
    struct Outcome {
        bool hit, wroteBack;
    };

    explicit L2Cache(uint64_t lines) : sets_(std::max<uint64_t>(1, lines / kWays)) {}

    Outcome Access(uint64_t line, bool write)
    {
        const auto [set, tag] = Locate(line);
        // The most recent comes first, so the search also moves the others back.
        uint32_t carried = 0;
        bool hit = false;
        for (uint32_t& way : set) {
            std::swap(way, carried);
            hit = (carried & ~kDirty) == tag;
            if (hit) break;
        }
        set[0] = (hit ? carried : tag) | (write ? kDirty : 0);
        return {hit, !hit && (carried & kDirty) != 0};
    }

    void Drop(uint64_t line)
    {
        const auto [set, tag] = Locate(line);
        std::fill(std::remove_if(set.begin(), set.end(), [tag = tag](uint32_t way) { return (way & ~kDirty) == tag; }),
                  set.end(), 0);
    }

private:
    static constexpr size_t kWays = 16;
    static constexpr uint32_t kDirty = 1;

    struct alignas(64) Set : std::array<uint32_t, kWays> {};

    /// Consecutive lines fill the sets evenly, and no stride can crowd into a few.
    std::pair<Set&, uint32_t> Locate(uint64_t line)
    {
        const uint64_t round = line / sets_.size();
        const uint64_t shift = (round * 0x9E3779B97F4A7C15U >> 32) * sets_.size() >> 32;
        const uint64_t index = line % sets_.size() + shift;
        return {sets_[index < sets_.size() ? index : index - sets_.size()], static_cast<uint32_t>(round + 1) << 1};
    }

    std::vector<Set> sets_;
};

} // namespace kukri::sim::timing
