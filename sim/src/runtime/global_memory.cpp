#include "runtime/global_memory.hpp"

#include <unistd.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "execute/units.hpp"
#include "kukri/sim/chip.hpp"
#include "runtime/mapping.hpp"
#include "runtime/poison.hpp"
#include "source_lines.hpp"

namespace kukri::sim {
namespace {

// A card promises only 64-byte alignment, so no allocation has more.
constexpr uint64_t kLead = 64;
// Unmapped bytes on either side, which stop a raw pointer that runs off.
constexpr uint64_t kGuard = uint64_t{1} << 20;
// Poisoning more would make sparse use of a huge allocation cost real memory.
constexpr uint64_t kMaxPoisoned = uint64_t{64} << 20;
constexpr uint64_t kPhysicalPage = 4096;
// So many freed allocations keep their addresses, but not their memory, so that a later use is recognised.
constexpr size_t kQuarantine = 256;

struct Heap {
    struct Entry {
        Allocation allocation;
        std::unique_ptr<Mapping> pages;
    };

    Entry* Find(uint64_t address)
    {
        auto next = entries.upper_bound(address);
        if (next == entries.begin()) return nullptr;
        auto& [start, entry] = *--next;
        return address - start < entry.pages->Size() ? &entry : nullptr;
    }

    std::mutex mutex;
    std::map<uint64_t, Entry> entries; // by the start of the pages
    std::deque<uint64_t> freed;
    uint64_t used = 0, top = 0;
};

Heap& TheHeap()
{
    static Heap& heap = *new Heap; // outlives the program's static destructors, which may free device memory
    return heap;
}

} // namespace

std::optional<Allocation> AllocateGlobal(uint64_t bytes, uint64_t reserved, bool poisons)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    const uint64_t capacity = CurrentChip().hbmBytes;
    if (bytes > capacity || heap.used + reserved > capacity) return std::nullopt;
    const uint64_t usable = RoundUp(kLead + reserved, getpagesize());
    std::unique_ptr<Mapping> pages;
    try {
        pages = std::make_unique<Mapping>(kGuard + usable + kGuard);
    } catch (const std::bad_alloc&) {
        return std::nullopt;
    }
    char* const start = pages->Data();
    mprotect(start, kGuard, PROT_NONE);
    mprotect(start + kGuard + usable, kGuard, PROT_NONE);
    char* const data = start + kGuard + kLead;
    const Allocation allocation{reinterpret_cast<uint64_t>(data),
                                bytes,
                                reserved,
                                poisons && bytes <= kMaxPoisoned,
                                false,
                                CaptureHostStack(),
                                heap.top};
    if (allocation.poisoned) {
        madvise(start + kGuard, usable, MADV_HUGEPAGE);
        Poison(data, reserved);
    }
    heap.entries[reinterpret_cast<uint64_t>(start)] = {allocation, std::move(pages)};
    heap.used += reserved;
    heap.top += RoundUp(reserved, kPhysicalPage);
    return allocation;
}

std::optional<Allocation> FreeGlobal(void* pointer)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    const auto address = reinterpret_cast<uint64_t>(pointer);
    Heap::Entry* entry = heap.Find(address);
    if (entry == nullptr || entry->allocation.freed || entry->allocation.address != address) return std::nullopt;
    heap.used -= entry->allocation.reserved;
    entry->allocation.freed = true;
    entry->allocation.site = CaptureHostStack();
    entry->pages->Revoke();
    heap.freed.push_back(reinterpret_cast<uint64_t>(entry->pages->Data()));
    if (heap.freed.size() > kQuarantine) {
        heap.entries.erase(heap.freed.front());
        heap.freed.pop_front();
    }
    return entry->allocation;
}

std::optional<Allocation> FindNearestAllocation(uint64_t address)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    const Heap::Entry* entry = heap.Find(address);
    return entry == nullptr ? std::nullopt : std::optional(entry->allocation);
}

std::optional<Allocation> FindAllocation(uint64_t address)
{
    std::optional<Allocation> allocation = FindNearestAllocation(address);
    if (allocation && (allocation->freed || !allocation->Contains(address))) allocation.reset();
    return allocation;
}

} // namespace kukri::sim
