// Device memory and assertions for the host side of these programs.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

#define REQUIRE(...) \
    if (!(__VA_ARGS__)) std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)

template <class T>
struct Buffer {
    explicit Buffer(const std::vector<T>& values) : size(values.size())
    {
        aclrtSetDevice(0);
        aclrtMalloc(reinterpret_cast<void**>(&data), size * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(data, size * sizeof(T), values.data(), size * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
    }

    std::vector<T> Get() const
    {
        std::vector<T> values(size);
        aclrtSynchronizeDevice();
        aclrtMemcpy(values.data(), size * sizeof(T), data, size * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

    uint8_t* data = nullptr;
    size_t size;
};
