// The host runtime.
#include <thread>

#include "kukri/sim/chip.hpp"
#include "sim/bench.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::test {
namespace {

using testing::HasSubstr;

TEST(Acl, AllocationsHaveOnlyThePromisedAlignment)
{
    const DeviceBytes memory(100);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory.Data()) % 512, 64U);
}

TEST(Acl, RefusesBadMemoryCalls)
{
    const DeviceBytes memory(64);
    char host[256] = {};
    void* pointer = nullptr;
    EXPECT_EQ(aclrtMalloc(&pointer, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(aclrtMalloc(&pointer, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
    EXPECT_EQ(aclrtFree(host), ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(aclrtMemcpy(memory.Data(), 8, host, 9, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(aclrtMemcpy(memory.Data(), 256, host, 256, ACL_MEMCPY_HOST_TO_DEVICE), ACL_ERROR_INVALID_PARAM);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("an allocation of 64"));
    EXPECT_EQ(aclrtMemcpy(memory.Data(), 8, host, 8, ACL_MEMCPY_DEVICE_TO_HOST), ACL_ERROR_INVALID_PARAM);
}

TEST(Acl, AThreadNeedsItsOwnDevice)
{
    std::thread([] {
        void* pointer = nullptr;
        EXPECT_EQ(aclrtMalloc(&pointer, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL);
        EXPECT_EQ(aclrtSetDevice(1), ACL_ERROR_RT_INVALID_DEVICEID);
    }).join();
}

TEST(Acl, AFaultStopsItsStreamUntilItIsSynchronised)
{
    aclrtSetDevice(0);
    aclrtStream stream = nullptr;
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    int runs = 0;
    sim::Launch({sim::kCubeKernel, 1, stream}, [] { AscendC::WaitFlag<AscendC::HardEvent::M_FIX>(0); });
    sim::Launch({sim::kCubeKernel, 1, stream}, [&] { ++runs; });
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_AICORE_TIMEOUT);
    sim::Launch({sim::kCubeKernel, 1, stream}, [&] { ++runs; });
    EXPECT_EQ(runs, 1);
    EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_PARAM_INVALID);
}

TEST(Acl, AContextPassesToAnotherThread)
{
    aclrtContext context = nullptr;
    aclrtContext before = nullptr;
    aclrtSetDevice(0);
    aclrtGetCurrentContext(&before);
    ASSERT_EQ(aclrtCreateContext(&context, 0), ACL_SUCCESS);
    std::thread([&] {
        EXPECT_EQ(aclrtSetCurrentContext(context), ACL_SUCCESS);
        EXPECT_EQ(aclrtSynchronizeStream(nullptr), ACL_SUCCESS);
    }).join();
    EXPECT_EQ(aclrtDestroyContext(context), ACL_SUCCESS);
    EXPECT_NE(aclrtSetCurrentContext(context), ACL_SUCCESS);
    EXPECT_EQ(aclrtSetCurrentContext(before), ACL_SUCCESS);
}

TEST(Acl, EventsTimeWhatLiesBetweenThem)
{
    aclrtSetDevice(0);
    aclrtEvent start = nullptr;
    aclrtEvent end = nullptr;
    float milliseconds = -1;
    aclrtCreateEvent(&start);
    aclrtCreateEvent(&end);
    aclrtRecordEvent(start, nullptr);
    EXPECT_NE(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
    aclrtRecordEvent(end, nullptr);
    EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
    EXPECT_GE(milliseconds, 0);
    aclrtDestroyEvent(start);
    aclrtDestroyEvent(end);
    EXPECT_NE(aclrtSynchronizeEvent(end), ACL_SUCCESS);
}

TEST(Acl, CopiesRowsWithTwoPitches)
{
    const DeviceBytes memory(64);
    EXPECT_EQ(aclrtMemcpy2d(memory.Data(), 4, "ab-cd-", 3, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    EXPECT_EQ(std::string(memory.Data(), 7), std::string("ab\0\0cd\0", 7));
    EXPECT_NE(aclrtMemcpy2d(memory.Data(), 1, "ab-cd-", 3, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    EXPECT_NE(aclrtMemcpy2d(memory.Data(), 400, "ab-cd-", 3, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
}

TEST(Platform, AnswersForTheCurrentChip)
{
    const sim::ChipScope chip(sim::FindChip("ascend910b4"));
    const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
    uint64_t bytes = 0;
    platform->GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    EXPECT_EQ(bytes, 196352U);
    EXPECT_EQ(platform->GetCoreNumAic(), 20U);
    EXPECT_EQ(platform->GetCoreNum(), 40U);
    EXPECT_THROW(sim::FindChip("310P"), std::invalid_argument);
}

} // namespace
} // namespace kukri::test
