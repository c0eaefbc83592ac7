#include "check/unwritten.hpp"

#include "execute/types.hpp"

namespace kukri::sim {

bool AllWritten(const uint8_t* shadow, int64_t bytes)
{
    // The C library's comparison uses the widest vectors that the machine has.
    return bytes == 0 || (shadow[0] == 0 && std::memcmp(shadow, shadow + 1, bytes - 1) == 0);
}

void NoticeRawStores(const char* data, uint8_t* shadow, int64_t bytes)
{
    const auto start = static_cast<int64_t>(reinterpret_cast<uintptr_t>(data) % 4);
    for (int64_t word = -start; word < bytes; word += 4) {
        if (Load<uint32_t>(shadow + word) == 0) continue;
        bool stored = false;
        for (int64_t i = word; i < word + 4; ++i) stored |= IsFresh(shadow[i]) && data[i] != PoisonAt(i - word);
        for (int64_t i = word; stored && i < word + 4; ++i) shadow[i] = IsFresh(shadow[i]) ? 0 : shadow[i];
    }
}

uint8_t Origins::Intern(uint8_t fresh, const Origin& origin)
{
    constexpr int kCapacity = 125;
    const int range = fresh == kFreshOnChip ? 1 : 0;
    const auto holds = [&](int shadow) {
        return table_[shadow].computed == origin.computed && table_[shadow].stored == origin.stored;
    };
    if (holds(recent_[range])) return recent_[range];
    int shadow = fresh + 1;
    while (shadow <= fresh + used_[range] && !holds(shadow)) ++shadow;
    if (shadow > fresh + kCapacity) return shadow; // its entry stays empty: the finding names only where it matters
    if (shadow > fresh + used_[range]) ++used_[range];
    table_[shadow] = origin;
    return recent_[range] = shadow;
}

Finding Origins::Describe(uint8_t shadow, const Remark& event, const Sites& sites) const
{
    const Origin& origin = table_[shadow];
    std::vector<Remark> steps;
    if (origin.computed != kNoSite)
        steps.push_back(sites.Describe(origin.computed, "computes on bytes that nothing has written"));
    if (origin.stored != kNoSite) {
        steps.push_back(sites.Describe(
            origin.stored, steps.empty() ? "stores bytes that nothing has written" : "stores the result to GM"));
    }
    steps.push_back(event);
    steps.back().text += steps.size() == 1 ? " that nothing has written" : " that depend on them";
    return {Severity::Error, Problem::Uninitialized, steps[0], {steps.begin() + 1, steps.end()}};
}

void GlobalShadows::Add(const Allocation& allocation, bool fresh)
{
    auto& region = regions_[allocation.address];
    // NOLINTNEXTLINE(modernize-make-unique): an aggregate
    region.reset(new Region{allocation.address, allocation.bytes, allocation.reserved});
    if (!fresh) return;
    madvise(region->shadow.Data(), region->shadow.Size(), MADV_HUGEPAGE);
    std::memset(region->shadow.Data(), kFreshInGlobal, allocation.reserved);
    region->writtenPrefix = 0;
}

GlobalShadows::Region* GlobalShadows::Find(uint64_t address)
{
    if (auto next = regions_.upper_bound(address); next != regions_.begin()) {
        Region& region = *(--next)->second;
        if (address - region.address < region.reserved) return &region;
    }
    const std::optional<Allocation> older = FindAllocation(address);
    if (!older) return nullptr;
    Add(*older, false);
    return regions_[older->address].get();
}

} // namespace kukri::sim
