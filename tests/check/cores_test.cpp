// Races between cores, through the data cache, and between streams.
#include "check/findings.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

class Cores : public testing::Test {
protected:
    /// Each core writes its own row, and after `between` reads its neighbour's.
    std::string Exchange(const std::function<void()>& between, uint32_t cores = 4)
    {
        const auto kernel = [&] {
            DataCopy(gm[GetBlockIdx() * 64], Ones(0), 64);
            between();
            DataCopy(Ub(256), gm[(GetBlockIdx() + 1) % cores * 64], 64);
            Drain();
        };
        return Checked({sim::kVectorKernel, cores}, kernel);
    }

    DeviceBytes memory{16384}, semaphoreMemory{4096};
    GlobalTensor<float> gm = memory.As<float>();
    GlobalTensor<int32_t> semaphores = semaphoreMemory.As<int32_t>();
};

TEST_F(Cores, EachKindOfBarrierOrders)
{
    const auto scratch = [] { return Ub<int32_t>(4096, 512); };
    EXPECT_THAT(Exchange(Drain), IsError("race", "SyncAll"));
    EXPECT_EQ(Exchange([] { SyncAll(); }, 48), "");
    EXPECT_EQ(Exchange([&] { SyncAll(semaphores, scratch()); }), "");
    EXPECT_EQ(Exchange([] { CrossCoreSetFlag<0, PIPE_MTE3>(1), CrossCoreWaitFlag(1); }), "");
    EXPECT_THAT(Exchange([] { CrossCoreSetFlag<0, PIPE_V>(1), CrossCoreWaitFlag(1); }),
                IsError("race", "on PIPE_MTE3"));
    EXPECT_EQ(Exchange([&] {
                  IBSet(semaphores, scratch(), GetBlockIdx(), 1),
                      IBWait(semaphores, scratch(), (GetBlockIdx() + 1) % 4, 1);
              }),
              "");
    EXPECT_THAT(Exchange([&] { IBWait(semaphores, scratch(), 0, 0); }), IsError("deadlock", "IBSet"));
    EXPECT_THAT(Exchange([] { SyncAll<false>(); }), IsError("deadlock", "SyncAll"));
}

TEST_F(Cores, EveryCoreMayZeroTheBarriersWorkspace)
{
    const auto barrier = [&] {
        Duplicate(Ub<int32_t>(4096), 0, 32);
        Drain();
        DataCopy(semaphores, Ub<int32_t>(4096), 32);
        for (int round = 0; round < 3; ++round) SyncAll(semaphores, Ub<int32_t>(4096));
    };
    EXPECT_EQ(Exchange(barrier), "");
}

TEST_F(Cores, TurnsRunInBlockOrder)
{
    std::vector<int64_t> order;
    const auto kernel = [&] {
        InitDetermineComputeWorkspace(semaphores, Ub<int32_t>(4096));
        for (int round = 0; round < 2; ++round) {
            WaitPreBlock(semaphores, Ub<int32_t>(4096));
            order.push_back(GetBlockIdx());
            DataCopy(gm, Ones(0), 64);
            NotifyNextBlock(semaphores, Ub<int32_t>(4096));
        }
    };
    EXPECT_EQ(Checked({sim::kVectorKernel, 3}, kernel), "");
    EXPECT_THAT(order, testing::ElementsAre(0, 1, 2, 0, 1, 2));
}

TEST_F(Cores, ManyRoundsOfBarriersDoNotOverflow)
{
    EXPECT_EQ(Checked({sim::kMixedKernel, 3},
                      [] {
                          for (int i = 0; i < 40; ++i) SyncAll<false>();
                      }),
              "");
}

TEST_F(Cores, AtomicsRaceOnlyWithOtherAccesses)
{
    const auto kernel = [&](bool zeroes, bool mixes) {
        if (zeroes && GetBlockIdx() == 0) InitOutput(gm, 64);
        mixes&& GetBlockIdx() == 1 ? SetAtomicMax<float>() : SetAtomicAdd<float>();
        DataCopy(gm, Ones(0), 64);
        SetAtomicNone();
        Drain();
    };
    EXPECT_EQ(Checked({sim::kVectorKernel, 40}, [&] { kernel(false, false); }), "");
    EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(true, false); }), IsError("race", "InitOutput"));
    EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(false, true); }), IsError("race", "same operation"));
}

TEST_F(Cores, TheDataCacheIsNotCoherent)
{
    const auto kernel = [&](bool peeks, bool cleans, bool invalidates) {
        if (GetBlockIdx() == 1 && peeks) gm.GetValue(0);
        SyncAll();
        if (GetBlockIdx() == 0) gm.SetValue(0, 1);
        if (GetBlockIdx() == 0 && cleans) CleanLine(gm);
        SyncAll();
        if (invalidates && GetBlockIdx() == 1) DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(gm);
        if (GetBlockIdx() == 1) gm.GetValue(0);
    };
    EXPECT_EQ(Checked(kTwoVectors, [&] { kernel(false, true, false); }), "");
    EXPECT_EQ(Checked(kTwoVectors, [&] { kernel(true, true, true); }), "");
    EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(true, true, false); }), IsError("race", "may miss a write"));
    EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(false, false, true); }),
                IsError("race", "still in its core's data cache"));
}

TEST_F(Cores, ACopyAndADirtyLineOfOneCore)
{
    const auto kernel = [&](bool cleans) {
        gm.SetValue(0, 1);
        if (cleans) CleanLine(gm);
        DataCopy(gm[8], Ones(0), 8);
        Drain();
    };
    EXPECT_THAT(Checked(kOneVector, [&] { kernel(false); }), IsError("race", "64-byte cache line"));
    EXPECT_EQ(Checked(kOneVector, [&] { kernel(true); }), "");
}

TEST_F(Cores, UncachedStoresMayShareALine)
{
    EXPECT_EQ(
        Checked({sim::kVectorKernel, 8}, [&] { WriteGmByPassDCache(memory.Data<float>() + GetBlockIdx(), 1.0F); }), "");
}

TEST_F(Cores, APolledSemaphoreOrdersWhatPrecededIt)
{
    enum Way { kCached, kUncached, kCopied };
    const auto kernel = [&](Way way, int64_t producer, bool finishesFirst, bool polls) {
        if (GetBlockIdx() == producer) {
            const LocalTensor<int32_t> one = Ones<int32_t>(256);
            DataCopy(gm, Ones(0), 64);
            if (finishesFirst) Drain();
            if (way == kCached) semaphores.SetValue(0, 1), CleanLine(semaphores);
            if (way == kUncached) WriteGmByPassDCache(semaphoreMemory.Data<int32_t>(), 1);
            if (way == kCopied) DataCopy(semaphores, one, 8);
        } else {
            const auto look = [&] {
                if (way == kCached) return CleanLine(semaphores), semaphores.GetValue(0);
                if (way == kUncached) return ReadGmByPassDCache(semaphoreMemory.Data<int32_t>());
                return DataCopy(Ub<int32_t>(256), semaphores, 8), Ub<int32_t>(256).GetValue(0);
            };
            while (look() == 0 && polls) {
            }
            DataCopy(Ub(0), gm, 64);
        }
        Drain();
    };
    for (const Way way : {kCached, kUncached, kCopied}) {
        for (const int64_t producer : {0, 1}) {
            SCOPED_TRACE(testing::Message() << "way " << way << ", producer " << producer);
            const auto run = [&](bool finishesFirst, bool polls) {
                *semaphoreMemory.Data<int32_t>() = 0;
                return Checked(kTwoVectors, [&] { kernel(way, producer, finishesFirst, polls); });
            };
            EXPECT_EQ(run(true, true), "");
            EXPECT_THAT(run(false, true), IsError("race", "bytes 0 to 255"));
            EXPECT_THAT(run(true, false), IsError("race", ""));
            *semaphoreMemory.Data<int32_t>() = 0;
            EXPECT_EQ(RunKernel(kTwoVectors, [&] { kernel(way, producer, true, true); }), "");
        }
    }
}

TEST_F(Cores, ASemaphoreBehindARawPointer)
{
    volatile int32_t& word = *semaphoreMemory.Data<int32_t>();
    const auto kernel = [&](int64_t producer, bool finishesFirst) {
        if (GetBlockIdx() == producer) {
            DataCopy(gm, Ones(0), 64);
            if (finishesFirst) Drain();
            word = 1;
            CleanLine(semaphores);
        } else {
            while (CleanLine(semaphores), word == 0) {
            }
            DataCopy(Ub(0), gm, 64);
        }
        Drain();
    };
    for (const int64_t producer : {0, 1}) {
        word = 0;
        EXPECT_EQ(Checked(kTwoVectors, [&] { kernel(producer, true); }), "");
        word = 0;
        EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(producer, false); }), IsError("race", "bytes 0 to 255"));
    }
}

TEST_F(Cores, AnAtomicCounterIsABarrier)
{
    const auto barrier = [&] {
        SetAtomicAdd<int32_t>();
        DataCopy(semaphores, Ones<int32_t>(512), 8);
        SetAtomicNone();
        Drain();
        while (ReadGmByPassDCache(semaphoreMemory.Data<int32_t>()) < 8) {
        }
    };
    EXPECT_EQ(Exchange(barrier, 8), "");
}

class Streams : public Cores {
protected:
    /// A kernel writes on one stream, and then `next` runs.
    std::string After(const std::function<void()>& next)
    {
        const sim::CheckScope scope;
        testing::internal::CaptureStderr();
        aclrtCreateStream(&first);
        aclrtCreateStream(&second);
        aclrtCreateEvent(&event);
        sim::Launch({sim::kVectorKernel, 1, first}, [&] { DataCopy(gm, Ones(0), 64), Drain(); });
        next();
        return testing::internal::GetCapturedStderr();
    }

    void Read(aclrtStream stream)
    {
        sim::Launch({sim::kVectorKernel, 1, stream}, [&] { DataCopy(Ub(0), gm, 64); });
    }
    void Download() { aclrtMemcpy(host, sizeof host, memory.Data(), sizeof host, ACL_MEMCPY_DEVICE_TO_HOST); }
    void DownloadOn(aclrtStream stream)
    {
        aclrtMemcpyAsync(host, sizeof host, memory.Data(), sizeof host, ACL_MEMCPY_DEVICE_TO_HOST, stream);
    }

    aclrtStream first = nullptr, second = nullptr;
    aclrtEvent event = nullptr;
    float host[8] = {};
};

TEST_F(Streams, AreOrderedByEventsAndSynchronisation)
{
    EXPECT_EQ(After([&] { Read(first), DownloadOn(first); }), "");
    EXPECT_THAT(After([&] { Read(second); }), IsError("race", "different streams"));
    EXPECT_THAT(After([&] { DownloadOn(second); }), IsError("race", "aclrtStreamWaitEvent"));
    EXPECT_EQ(After([&] { aclrtRecordEvent(event, first), aclrtStreamWaitEvent(second, event), Read(second); }), "");
    EXPECT_EQ(After([&] { aclrtSynchronizeStream(first), Read(second); }), "");
}

TEST_F(Streams, TheHostMustWaitToo)
{
    EXPECT_THAT(After([&] { Download(); }), IsError("race", "aclrtSynchronizeStream"));
    EXPECT_THAT(After([&] { aclrtSynchronizeStream(second), Download(); }), IsError("race", "aclrtMemcpy"));
    EXPECT_EQ(After([&] { aclrtRecordEvent(event, first), aclrtSynchronizeEvent(event), Download(); }), "");
    EXPECT_EQ(After([&] { aclrtSynchronizeDevice(), Download(); }), "");
    const auto freesEarly = [&] {
        const DeviceBytes input(256);
        sim::Launch({sim::kVectorKernel, 1, second}, [&] { DataCopy(Ub(0), input.As<float>(), 64); });
    };
    EXPECT_THAT(After(freesEarly), IsError("race", "aclrtFree"));
}

} // namespace
} // namespace kukri::test
