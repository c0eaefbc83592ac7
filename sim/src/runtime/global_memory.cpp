#include "runtime/global_memory.hpp"

#include <map>
#include <memory>
#include <mutex>

#include "kukri/sim/chip.hpp"
#include "runtime/buffers.hpp"

namespace kukri::sim {
namespace {

// A card promises only 64-byte alignment, so no allocation has more.
constexpr uint64_t kLead = 64;
// Poisoning more would make sparse use of a huge allocation cost real memory.
constexpr uint64_t kMaxPoisoned = uint64_t{64} << 20;

struct Heap {
    struct Entry {
        Allocation allocation;
        std::unique_ptr<Mapping> pages;
    };
    std::mutex mutex;
    std::map<uint64_t, Entry> entries;
    uint64_t used = 0;
};

Heap& TheHeap()
{
    static Heap& heap = *new Heap; // outlives the program's static destructors, which may free device memory
    return heap;
}

} // namespace

void* AllocateGlobal(uint64_t bytes, uint64_t reserved)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    const uint64_t capacity = CurrentChip().hbmBytes;
    if (bytes > capacity || heap.used + reserved > capacity) return nullptr;
    std::unique_ptr<Mapping> pages;
    try {
        pages = std::make_unique<Mapping>(kLead + reserved);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
    char* data = pages->Data() + kLead;
    if (reserved <= kMaxPoisoned) {
        madvise(pages->Data(), pages->Size(), MADV_HUGEPAGE);
        std::memset(data, kPoison, reserved);
    }
    const auto address = reinterpret_cast<uint64_t>(data);
    heap.entries[address] = {{address, bytes, reserved}, std::move(pages)};
    heap.used += reserved;
    return data;
}

bool FreeGlobal(void* pointer)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    const auto entry = heap.entries.find(reinterpret_cast<uint64_t>(pointer));
    if (entry == heap.entries.end()) return false;
    heap.used -= entry->second.allocation.reserved;
    heap.entries.erase(entry);
    return true;
}

std::optional<Allocation> FindAllocation(uint64_t address)
{
    Heap& heap = TheHeap();
    const std::lock_guard lock(heap.mutex);
    auto entry = heap.entries.upper_bound(address);
    if (entry == heap.entries.begin() || !(--entry)->second.allocation.Contains(address)) return std::nullopt;
    return entry->second.allocation;
}

} // namespace kukri::sim
