// Anonymous pages that cost nothing until they are touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace kukri::sim {

class Mapping {
public:
    /// With an `alignment`, it and `bytes` must be whole pages.
    explicit Mapping(size_t bytes, size_t alignment = 1) : bytes_(bytes)
    {
        const size_t slack = alignment > 1 ? alignment : 0;
        const int access = slack > 0 ? PROT_NONE : PROT_READ | PROT_WRITE;
        void* const start = mmap(nullptr, bytes + slack, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED) throw std::bad_alloc();
        const size_t lead = -reinterpret_cast<uintptr_t>(start) % alignment;
        data_ = static_cast<char*>(start) + lead;
        if (slack == 0) return;
        if (lead > 0) munmap(start, lead);
        munmap(Data() + bytes, slack - lead);
        mprotect(data_, bytes, PROT_READ | PROT_WRITE);
    }
    ~Mapping() { munmap(data_, bytes_); }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    /// Gives back the memory and keeps the addresses, which then fault.
    void Revoke()
    {
        (void)mmap(data_, bytes_, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }

    char* Data() const { return static_cast<char*>(data_); }
    size_t Size() const { return bytes_; }

private:
    void* data_;
    size_t bytes_;
};

} // namespace kukri::sim
