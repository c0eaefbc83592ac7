// The bounds-checked copies that host code takes from the vendor's C library.
#pragma once

#include <cerrno>
#include <cstring>

using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memcpy_s(void* dst, size_t room, const void* src, size_t count)
{
    if (dst == nullptr || src == nullptr) return EINVAL;
    if (count > room) return ERANGE;
    std::memcpy(dst, src, count);
    return EOK;
}

inline errno_t memset_s(void* dst, size_t room, int value, size_t count)
{
    if (dst == nullptr) return EINVAL;
    if (count > room) return ERANGE;
    std::memset(dst, value, count);
    return EOK;
}
