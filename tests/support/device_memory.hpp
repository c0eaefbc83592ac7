// Test matrices in the virtual NPU's memory, allocated and copied as a host program would.
#pragma once

#include "acl/acl.h"
#include "support/gemm_case.hpp"

namespace kukri::test {

inline std::shared_ptr<char> AllocateOnDevice(int64_t bytes)
{
    void* memory = nullptr;
    EXPECT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    EXPECT_EQ(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    return {static_cast<char*>(memory), aclrtFree};
}

inline const MemorySpace kDeviceMemory{
    AllocateOnDevice,
    [](char* dst, const void* src, int64_t bytes) {
        EXPECT_EQ(aclrtMemcpy(dst, bytes, src, bytes, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    },
    [](void* dst, const char* src, int64_t bytes) {
        EXPECT_EQ(aclrtMemcpy(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    },
    64};

} // namespace kukri::test
