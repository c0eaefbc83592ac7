// Who last touched each byte. It grows with the bytes touched, and not with the instructions that touch them.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include "check/clock.hpp"
#include "check/sites.hpp"

namespace kukri::sim {

enum class Use : uint8_t {
    Read,
    Write,
    Atomic,
    WriteBack, ///< the byte shares a dirty cache line, and will be stored again as it was fetched
};

struct Stamp {
    /// The time of a scalar store that is still in the data cache.
    static constexpr uint32_t kPending = UINT32_MAX;

    bool Empty() const { return task == 0; }
    pipe_t Pipe() const { return component == kFixRead ? PIPE_FIX : static_cast<pipe_t>(component); }
    bool Is(Use kind) const { return use == static_cast<uint32_t>(kind); }
    bool SameAgent(const Stamp& other) const
    {
        return task == other.task && core == other.core && component == other.component;
    }

    uint32_t task; ///< the launch or copy, counted from 1
    uint32_t time;
    SiteId site;
    uint32_t core : 18, component : 4, use : 2;
    uint32_t raw : 1;         ///< hidden from the compiler's automatic synchronisation
    uint32_t interlocked : 1; ///< see Instruction
    uint32_t atomicMode : 6;
};

/// The last write, and the latest of the other accesses since. On chip, they all fit.
struct Cell {
    bool operator==(const Cell& other) const { return std::memcmp(this, &other, sizeof other) == 0; }

    Stamp write;
    std::array<Stamp, 4> since;
};

/// Puts a core's memories into one space of addresses.
constexpr uint64_t OnChipKey(Memory memory, uint64_t address) { return static_cast<uint64_t>(memory) << 32 | address; }

class History {
public:
    /// Calls visit(cell, begin, end) for each stretch within [begin, end) that may have a history.
    template <class Visitor>
    void Visit(uint64_t begin, uint64_t end, const Visitor& visit)
    {
        ForEachPage(begin, end, [&](Page& page, uint64_t base, uint32_t from, uint32_t to) {
            for (auto stretch = Locate(page, from); stretch != page.end() && from < to; from = stretch++->end) {
                visit(std::as_const(stretch->cell), base + from, base + std::min(stretch->end, to));
            }
        });
    }

    /// Calls change(cell) for all of [begin, end).
    template <class Change>
    void Update(uint64_t begin, uint64_t end, const Change& change)
    {
        ForEachPage(begin, end, [&](Page& page, uint64_t /*base*/, uint32_t from, uint32_t to) {
            if (page.empty()) page.push_back({kPageBytes, {}});
            const size_t first = Split(page, from);
            const size_t last = Split(page, to);
            for (size_t i = first; i < last; ++i) change(page[i].cell);
            Merge(page, first == 0 ? 0 : first - 1, std::min(last + 1, page.size()));
        });
    }

    void Forget(uint64_t begin, uint64_t end);

private:
    static constexpr uint32_t kPageBytes = 4096;
    static constexpr uint64_t kChunkPages = 64;

    struct Stretch {
        uint32_t end;
        Cell cell;
    };
    using Page = std::vector<Stretch>; // empty, or it covers the page
    using Chunk = std::array<Page, kChunkPages>;

    static Page::iterator Locate(Page& page, uint32_t offset)
    {
        return std::partition_point(page.begin(), page.end(),
                                    [&](const Stretch& stretch) { return stretch.end <= offset; });
    }
    /// Returns the index of the stretch that now starts at `offset`.
    static size_t Split(Page& page, uint32_t offset);
    static void Merge(Page& page, size_t first, size_t last);

    template <class Visitor>
    void ForEachPage(uint64_t begin, uint64_t end, const Visitor& visit)
    {
        for (uint64_t base = begin / kPageBytes * kPageBytes; base < end; base += kPageBytes) {
            const uint64_t index = base / kPageBytes / kChunkPages;
            if (recent_ == nullptr || index != recentIndex_) recent_ = &chunks_[recentIndex_ = index];
            visit((*recent_)[base / kPageBytes % kChunkPages], base, std::max(begin, base) - base,
                  std::min<uint64_t>(end - base, kPageBytes));
        }
    }

    std::unordered_map<uint64_t, Chunk> chunks_;
    Chunk* recent_ = nullptr;
    uint64_t recentIndex_ = 0;
};

} // namespace kukri::sim
