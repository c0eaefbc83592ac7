// Timing without data: what still has its value, and the warning about what has not.
#include <sys/mman.h>

#include "timing/profiled.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

class TimingOnly : public testing::Test {
protected:
    std::string Run(const std::function<void()>& kernel)
    {
        std::string report = RunKernel(kOneVector, kernel);
        EXPECT_EQ(scope.Kernels().back().dependsOnData, !report.empty());
        return report;
    }

    sim::ProfileScope scope{{true}};
};

TEST_F(TimingOnly, UploadedIntegersSteerTheKernel)
{
    const DeviceBytes memory(256);
    const int32_t counts[8] = {5};
    aclrtMemcpy(memory.Data(), 256, counts, sizeof counts, ACL_MEMCPY_HOST_TO_DEVICE);
    int32_t seen = 0;
    const auto kernel = [&] {
        DataCopy(Ub<int32_t>(0), memory.As<int32_t>(), 8);
        Adds(Ub<int32_t>(0), Ub<int32_t>(0), 2, 8);
        seen = Ub<int32_t>(0).GetValue(0) * memory.As<int32_t>().GetValue(0);
    };
    EXPECT_EQ(Run(kernel), "");
    EXPECT_EQ(seen, 35);
}

TEST_F(TimingOnly, SaysWhereAnUncomputedValueIsRead)
{
    const DeviceBytes memory(4096);
    const GlobalTensor<float> gm = memory.As<float>();
    EXPECT_THAT(Run([] { Ones(0).GetValue(0); }), AllOf(IsWarning("--timing-only"), NamesLine(__LINE__)));
    EXPECT_EQ(Run([&] { DataCopy(gm[64], Ones(0), 64), gm.GetValue(63), gm.GetValue(128); }), "");
    EXPECT_THAT(Run([&] { gm.GetValue(64); }), IsWarning("control flow"));
    aclrtMemset(memory.Data() + 256, 128, 0, 128);
    EXPECT_EQ(Run([&] { gm.GetValue(95); }), "");
    EXPECT_THAT(Run([&] { gm.GetValue(96); }), IsWarning("control flow"));
}

TEST_F(TimingOnly, TensorsTakeNoMemory)
{
    constexpr size_t kBytes = size_t{32} << 20;
    const DeviceBytes memory(kBytes);
    const GlobalTensor<float> gm = memory.As<float>();
    const auto kernel = [&] {
        for (size_t at = 0; at < kBytes / 4; at += 8192)
            DataCopy(Ub(0, 8192), gm[at], 8192), DataCopy(gm[at], Ub(0, 8192), 8192);
    };
    EXPECT_EQ(Run(kernel), "");
    std::vector<unsigned char> resident(kBytes / getpagesize());
    ASSERT_EQ(
        mincore(memory.Data() - reinterpret_cast<uintptr_t>(memory.Data()) % getpagesize(), kBytes, resident.data()),
        0);
    EXPECT_THAT(resident, testing::Each(0));
}

TEST_F(TimingOnly, AFaultedKernelHasNoProfile)
{
    EXPECT_THAT(RunKernel(kOneVector, [] { WaitFlag<HardEvent::MTE2_V>(0); }), IsError("deadlock", ""));
    EXPECT_THAT(scope.Kernels(), testing::IsEmpty());
}

} // namespace
} // namespace kukri::test
