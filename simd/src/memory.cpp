#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <new>
#include <string>

#include "kernel_set.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::simd {
namespace {

constexpr int64_t kKiB = 1024;
constexpr int64_t kHugePage = 2048 * kKiB;

int64_t CacheKiB(int level, int query, int64_t guess)
{
    int64_t kib = 0;
    std::ifstream("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(level) + "/size") >> kib;
    if (kib <= 0) kib = sysconf(query) / kKiB;
    return kib > 0 ? kib : guess;
}

} // namespace

int64_t L2Bytes()
{
    // A larger L2 is shared between cores.
    static const int64_t kib = std::clamp<int64_t>(CacheKiB(2, _SC_LEVEL2_CACHE_SIZE, 512), 256, 2048);
    return kib * kKiB;
}

int64_t L3Bytes()
{
    static const int64_t kib = std::clamp(CacheKiB(3, _SC_LEVEL3_CACHE_SIZE, 64 * kKiB), 16 * kKiB, 64 * kKiB);
    return kib * kKiB;
}

std::shared_ptr<char> Allocate(int64_t bytes)
{
    const int64_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, std::max(bytes, kCacheLine)) != 0) throw std::bad_alloc();
    if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    return {static_cast<char*>(memory), std::free};
}

char* ThreadScratch(int64_t bytes)
{
    thread_local std::shared_ptr<char> memory;
    thread_local int64_t capacity = 0;
    if (bytes > capacity) {
        // On a huge page the panels spread evenly over L2's sets. Many threads cannot afford one each.
        static const bool fewCores = sysconf(_SC_NPROCESSORS_ONLN) <= 16;
        if (fewCores && bytes > L2Bytes() / 4) bytes = std::max(bytes, kHugePage);
        capacity = 0;
        memory.reset();
        memory = Allocate(bytes);
        capacity = bytes;
    }
    return memory.get();
}

} // namespace kukri::simd
