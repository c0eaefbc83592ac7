// Follows bytes that nothing has written.
//
// Each byte has a shadow, which copies carry along and computations merge by taking the largest. Nothing is reported
// until such a value matters, so a kernel may compute on padding and discard it.
//
//     0           written
//     1           GM that nothing has written
//     2 to 127    comes from that, or is the padding of a stored block: reported when the host or a scalar load takes
//     it 128         on-chip memory that nothing has written 129 to 255  comes from that: reported already when it is
//     stored to GM
//
// The ranges index a table of the instructions that the value went through.
#pragma once

#include <map>
#include <memory>

#include "check/sites.hpp"
#include "runtime/global_memory.hpp"
#include "runtime/mapping.hpp"
#include "runtime/poison.hpp"

namespace kukri::sim {

bool AllWritten(const uint8_t* shadow, int64_t bytes);

/// A store through a raw pointer makes no call, but it replaces the poison. Marks the words that it did so in.
void NoticeRawStores(const char* data, uint8_t* shadow, int64_t bytes);

class Origins {
public:
    struct Origin {
        SiteId computed = kNoSite, stored = kNoSite;
    };

    const Origin& operator[](uint8_t shadow) const { return table_[shadow]; }
    uint8_t Computed(uint8_t fresh, SiteId site) { return Intern(fresh, {site, kNoSite}); }
    uint8_t Stored(uint8_t shadow, SiteId site) { return Intern(kFreshInGlobal, {table_[shadow].computed, site}); }

    /// `event` is what makes the value matter. The finding leads with the first instruction that read it.
    Finding Describe(uint8_t shadow, const Remark& event, const Sites& sites) const;

private:
    uint8_t Intern(uint8_t fresh, const Origin& origin);

    std::array<Origin, 256> table_;
    std::array<uint8_t, 2> used_{};
    std::array<uint8_t, 2> recent_{};
};

class GlobalShadows {
public:
    struct Region {
        uint8_t* At(uint64_t place) const { return reinterpret_cast<uint8_t*>(shadow.Data()) + (place - address); }

        uint64_t address, bytes, reserved;
        Mapping shadow{reserved};
        uint64_t writtenPrefix = reserved; ///< spares most reads of an input the scan
    };

    void Add(const Allocation& allocation, bool fresh);
    void Remove(const Allocation& allocation) { regions_.erase(allocation.address); }
    /// Null outside device memory.
    Region* Find(uint64_t address);

private:
    std::map<uint64_t, std::unique_ptr<Region>> regions_;
};

} // namespace kukri::sim
