// Anonymous pages that cost nothing until they are touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace kukri::sim {

class Mapping {
public:
    explicit Mapping(size_t bytes)
        : data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
          bytes_(bytes)
    {
        if (data_ == MAP_FAILED) throw std::bad_alloc();
    }
    ~Mapping() { munmap(data_, bytes_); }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    char* Data() const { return static_cast<char*>(data_); }
    size_t Size() const { return bytes_; }

private:
    void* data_;
    size_t bytes_;
};

} // namespace kukri::sim
