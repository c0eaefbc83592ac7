// Blocks, cores, and flags between cores.
#include <atomic>
#include <mutex>
#include <set>

#include "kukri/simd/threads.hpp"
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

class Grid : public testing::TestWithParam<int> {
    void SetUp() override { simd::SetNumThreads(GetParam()); }
    void TearDown() override { simd::SetNumThreads(0); }
};
INSTANTIATE_TEST_SUITE_P(Threads, Grid, testing::Values(1, 2, 5));

TEST_P(Grid, MixedKernelsNumberTheirCores)
{
    using Identity = std::tuple<bool, int64_t, int64_t, int64_t, int64_t>;
    std::mutex mutex;
    std::set<Identity> seen;
    const auto kernel = [&] {
        const std::lock_guard lock(mutex);
        seen.emplace(ASCEND_IS_AIC, GetBlockIdx(), GetBlockNum(), GetSubBlockIdx(), GetSubBlockNum());
    };
    EXPECT_EQ(RunKernel({sim::kMixedKernel, 2}, kernel), "");
    EXPECT_EQ(seen, (std::set<Identity>{{true, 0, 2, 0, 1},
                                        {true, 1, 2, 0, 1},
                                        {false, 0, 2, 0, 2},
                                        {false, 1, 2, 1, 2},
                                        {false, 2, 2, 0, 2},
                                        {false, 3, 2, 1, 2}}));
}

TEST_P(Grid, TheMostBlocksEachRunOnce)
{
    std::atomic<int64_t> sum{0};
    EXPECT_EQ(RunKernel({sim::kVectorKernel, 65535}, [&] { sum += GetBlockIdx() + 1; }), "");
    EXPECT_EQ(sum, int64_t{65535} * 65536 / 2);
    EXPECT_THAT(RunKernel({sim::kVectorKernel, 65536}, [] {}), HasSubstr("1 to 65535"));
}

TEST_P(Grid, ABarrierHoldsEveryCore)
{
    std::atomic<int> arrived{0};
    const auto kernel = [&] {
        for (int round = 1; round <= 20; ++round) {
            ++arrived;
            CrossCoreSetFlag<0, PIPE_MTE3>(5);
            CrossCoreWaitFlag(5);
            EXPECT_GE(arrived, round * 48);
        }
    };
    EXPECT_EQ(RunKernel({sim::kVectorKernel, 48}, kernel), "");
    EXPECT_THAT(RunKernel({sim::kVectorKernel, 49}, kernel), HasSubstr("only 48 of the 49 blocks fit"));
}

TEST_P(Grid, TheCubeWaitsForBothItsVectorCores)
{
    const auto kernel = [](int signalling) {
        if ASCEND_IS_AIC {
            CrossCoreSetFlag<2, PIPE_FIX>(1);
            CrossCoreWaitFlag(2);
        } else {
            CrossCoreWaitFlag(1);
            if (GetSubBlockIdx() < signalling) CrossCoreSetFlag<2, PIPE_MTE3>(2);
        }
    };
    EXPECT_EQ(RunKernel({sim::kMixedKernel, 24}, [&] { kernel(2); }), "");
    EXPECT_THAT(RunKernel({sim::kMixedKernel, 24}, [&] { kernel(1); }),
                HasSubstr("deadlock: CrossCoreWaitFlag: waits for cross-core flag 2"));
}

TEST_P(Grid, AWaitOnMemoryEndsAtAnyAddress)
{
    constexpr int kLines = 512, kWordsInLine = 16;
    const DeviceBytes memory(kLines * 64);
    aclrtMemset(memory.Data(), kLines * 64, 0, kLines * 64);
    const auto kernel = [&] {
        for (int line = 0; line < kLines; ++line) {
            GlobalTensor<int32_t> word = memory.As<int32_t>()[line * kWordsInLine];
            if (GetBlockIdx() == line % 2) word.SetValue(0, 1);
            do {
                DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(word);
            } while (word.GetValue(0) == 0);
        }
    };
    EXPECT_EQ(RunKernel({sim::kVectorKernel, 2}, kernel), "");
}

TEST_P(Grid, TheLowestFaultingBlockIsReported)
{
    const auto kernel = [] {
        if (GetBlockIdx() >= 7) SetFlag<HardEvent::M_FIX>(9);
    };
    EXPECT_THAT(RunKernel({sim::kCubeKernel, 100}, kernel), HasSubstr("of block 7)"));
}

TEST_P(Grid, EachBlockStartsWithPoisonedBuffers)
{
    const auto kernel = [] {
        float* first = Peek(LocalTensor<float>(TPosition::VECIN, 0, 8));
        EXPECT_TRUE(std::isnan(*first));
        *first = 1;
    };
    EXPECT_EQ(RunKernel({sim::kVectorKernel, 10}, kernel), "");
}

} // namespace
} // namespace kukri::test
