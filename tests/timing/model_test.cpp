// The timing model against times worked out by hand from the chip's constants, and against what must hold of any model.
#include "timing/profiled.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;
using testing::DoubleNear;

const sim::ChipTiming& kTiming = sim::FindChip("910B1").timing;

/// What one more call of `body` adds.
double CyclesOf(const sim::LaunchConfig& config, const std::function<void()>& body)
{
    const auto times = [&](int count) {
        return Profiled(config,
                        [&] {
                            for (int i = 0; i < count; ++i) body();
                        })
            .timeUs;
    };
    return (times(200) - times(100)) / 100 * sim::CurrentChip().clockMhz;
}

/// Unlike `Ub`, it can be made outside a kernel.
LocalTensor<float> At(uint32_t address)
{
    LocalTensor<float> tensor;
    tensor.SetAddr({32768, address, nullptr, static_cast<uint8_t>(TPosition::VECCALC)});
    return tensor;
}

TEST(Vector, TakesItsStartAndItsRepeats)
{
    const LocalTensor<float> a = At(0), b = At(0x10100), c = At(0x20000);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Add(c, a, b, 4096); }), 22 + 64, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Add(c, a, b, 65); }), 22 + 2, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Exp(c, a, 4096); }), 22 + 2 * 64, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Exp(c.ReinterpretCast<half>(), a.ReinterpretCast<half>(), 4096); }),
                22 + 4 * 32, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { WholeReduceSum(c, a, 64, 64, 1, 1, 8); }), 22 + 7 * 64, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Silu(c, a, 4096); }), 4 * 22 + (1 + 2 + 1 + 2) * 64, 0.01);
}

TEST(Vector, BanksCollide)
{
    const LocalTensor<float> a = At(0), c = At(0x20000);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Add(c, a, Ub(0x10000, 4096), 4096); }), 22 + 2 * 64, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Add(c, a, a, 4096); }), 22 + 64, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Abs(c, a, 64, 8, {1, 16, 8, 1}); }), 22 + 8 * 8, 0.01);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { Abs(c, a, 64, 8, {1, 8, 8, 1}); }), 22 + 4 * 8, 0.01);
}

template <class T, class Sum>
double CyclesOfMmad(uint16_t m, uint16_t n, uint16_t k)
{
    return CyclesOf(kOneCube, [&] {
        Mmad(LocalTensor<Sum>(TPosition::CO1, 0, 32768), LocalTensor<T>(TPosition::A2, 0, 16384),
             LocalTensor<T>(TPosition::B2, 0, 16384), MmadParams(m, n, k, 0, false, true));
    });
}

TEST(Cube, PaysForWholeFractalsAtItsTypesRate)
{
    EXPECT_NEAR((CyclesOfMmad<half, float>(128, 256, 64)), 512 + 9, 0.01);
    EXPECT_NEAR((CyclesOfMmad<half, float>(113, 241, 49)), 512 + 9, 0.01);
    EXPECT_NEAR((CyclesOfMmad<int8_t, int32_t>(128, 256, 64)), 256 + 9, 0.01);
    EXPECT_NEAR((CyclesOfMmad<float, float>(128, 256, 64)), 2048 + 9, 0.01);
}

class Copies : public testing::Test {
protected:
    static constexpr int kTile = 8192;

    DeviceBytes memory{size_t{512} << 20, false};
    GlobalTensor<float> gm = memory.As<float>();

    sim::KernelProfile Sweep(const GlobalTensor<float>& tensor, int64_t mebibytes, int passes, bool writes = false)
    {
        const int64_t share = (mebibytes << 20) / 4 / 32;
        return Profiled({sim::kVectorKernel, 32}, [&] {
            for (int64_t at = 0; at < passes * share; at += kTile) {
                const GlobalTensor<float> part = tensor[GetBlockIdx() * share + at % share];
                writes ? DataCopy(part, Ub(0, kTile), kTile) : DataCopy(Ub(0, kTile), part, kTile);
            }
        });
    }
};

TEST_F(Copies, PipesOverlapUnlessAFlagJoinsThem)
{
    const auto load = [&] { DataCopy(Ub(0, kTile), gm, kTile); };
    const auto compute = [] { Exp(Ub(0x10000, kTile), Ub(0x10000, kTile), kTile); };
    const double loading = kTile * 4 / kTiming.global.ubRate;
    const double computing = 22 + 2 * kTile / 64.0;
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { load(), compute(); }), loading, 1);
    const double latency = sim::CurrentChip().CyclesIn(kTiming.global.hitNs);
    EXPECT_NEAR(CyclesOf(kOneVector, [&] { load(), Pass<HardEvent::MTE2_V>(), compute(), Pass<HardEvent::V_MTE2>(); }),
                loading + latency + computing + 2 * kTiming.sync.flag, 1);
}

TEST_F(Copies, L2HoldsWhatFits)
{
    const sim::KernelProfile fits = Sweep(gm, 64, 4);
    EXPECT_DOUBLE_EQ(fits.l2HitRate, 0.75);
    EXPECT_EQ(fits.hbmBytes, 64 << 20);
    const sim::KernelProfile thrashes = Sweep(gm, 384, 2);
    EXPECT_LT(thrashes.l2HitRate, 0.01);
    EXPECT_THAT(thrashes.hbmBytes / thrashes.timeUs / 1e6 / kTiming.memory.hbmReadTbS, DoubleNear(0.93, 0.07));
    EXPECT_LT(fits.timeUs * 5, thrashes.timeUs);
}

TEST_F(Copies, WritesReachHbmOnlyOnEviction)
{
    EXPECT_EQ(Sweep(gm, 64, 1, true).hbmBytes, 0);
    EXPECT_NEAR(Sweep(gm, 384, 1, true).hbmBytes, 192 << 20, 1 << 20);
}

TEST_F(Copies, ABypassLeavesNothingInL2)
{
    gm.SetL2CacheHint<CacheRwMode::READ>(CacheMode::CACHE_MODE_DISABLE);
    EXPECT_EQ(Sweep(gm, 16, 2).hbmBytes, 32 << 20);
    EXPECT_EQ(Sweep(gm, 16, 1, true).hbmBytes, 0);
}

TEST_F(Copies, L2StaysWarmBetweenLaunchesUntilTheHostWrites)
{
    for (const bool cold : {false, true}) {
        const sim::ProfileScope scope({true, cold});
        const auto launch = [&] { RunKernel(kOneVector, [&] { DataCopy(Ub(0, kTile), gm, kTile); }); };
        launch(), launch();
        aclrtMemset(memory.Data(), 2 * kTile, 0, 2 * kTile);
        launch();
        EXPECT_EQ(scope.Kernels()[0].l2HitRate, 0);
        EXPECT_EQ(scope.Kernels()[1].l2HitRate, cold ? 0 : 1);
        EXPECT_EQ(scope.Kernels()[2].l2HitRate, cold ? 0 : 0.5);
    }
}

TEST_F(Copies, ShortAndMisalignedRowsCostMore)
{
    const auto rows = [&](uint32_t bytes, uint32_t pitch) {
        const DataCopyExtParams params{static_cast<uint16_t>(32768 / bytes), bytes, pitch - bytes, 0, 0};
        return CyclesOf(kOneVector, [&] { DataCopyPad(Ub(0, kTile), gm, params, DataCopyPadExtParams<float>{}); });
    };
    EXPECT_LT(1.1 * rows(512, 1024), rows(512, 1024 + 32));
    EXPECT_LT(1.5 * rows(512, 1024 + 32), rows(512, 1024 + 4));
    EXPECT_LT(2 * rows(512, 1024), rows(128, 1024));
}

TEST_F(Copies, CoresInLockStepCollide)
{
    const auto read = [&](int stagger) {
        return Profiled({sim::kVectorKernel, 48},
                        [&] {
                            for (int i = 0; i < 480; ++i)
                                DataCopy(Ub(0, kTile), gm[(i + stagger * GetBlockIdx()) % 480 * kTile], kTile);
                        })
            .timeUs;
    };
    EXPECT_LT(1.1 * read(10), read(0));
}

void Work(int cycles)
{
    for (int i = 0; i < cycles / 150; ++i) Duplicate(Ub(0, 8192), 0.0F, 8192);
}

TEST(Launches, BlocksBeyondTheCoresTakeTurns)
{
    const auto time = [](uint32_t blocks) {
        return Profiled({sim::kVectorKernel, blocks}, [] { Work(150000); }).timeUs;
    };
    EXPECT_NEAR(time(48) / time(1), 1, 0.03);
    EXPECT_NEAR(time(49) / time(1), 2, 0.03);
    EXPECT_NEAR(time(1000) / time(1), 21, 0.3);
    const sim::ChipScope slower(sim::FindChip("910B4"));
    EXPECT_NEAR(time(1), 100 + 1.5, 0.1);
}

TEST(Launches, AWaitBetweenCoresLastsUntilTheSet)
{
    const DeviceBytes memory(4096);
    const GlobalTensor<int32_t> words = memory.As<int32_t>();
    const double once = Profiled(kOneVector, [] { Work(150000); }).timeUs;
    // Whichever of the two the emulator runs first.
    for (const int64_t first : {0, 1}) {
        const auto relay = [&](const std::function<void()>& set, const std::function<void()>& wait) {
            aclrtMemset(memory.Data(), 4096, 0, 4096);
            return Profiled(kTwoVectors,
                            [&] { GetBlockIdx() == first ? (Work(150000), Drain(), set()) : (wait(), Work(150000)); })
                       .timeUs /
                   once;
        };
        const auto spin = [](const auto& look) {
            return [look] {
                while (look() == 0) {
                }
            };
        };
        EXPECT_NEAR(relay([] { SyncAll(); }, [] { SyncAll(); }), 2, 0.03);
        EXPECT_NEAR(
            relay([&] { IBSet(words, Ub<int32_t>(0), first, 0); }, [&] { IBWait(words, Ub<int32_t>(0), first, 0); }), 2,
            0.03);
        EXPECT_NEAR(relay([&] { WriteGmByPassDCache(memory.Data<int32_t>(), 1); },
                          spin([&] { return ReadGmByPassDCache(memory.Data<int32_t>()); })),
                    2, 0.03);
        EXPECT_NEAR(relay([&] { GlobalTensor<int32_t>(words).SetValue(0, 1), CleanLine(words); },
                          spin([&] { return CleanLine(words), words.GetValue(0); })),
                    2, 0.03);
    }
}

TEST(Launches, TheScalarUnitWaitsForTheValueThatItReads)
{
    const auto loop = [](uint32_t address) {
        return CyclesOf(kOneVector, [=] { Exp(Ub(0, 8192), Ub(0, 8192), 8192), Ub(address).GetValue(0); });
    };
    EXPECT_NEAR(loop(0x10000), 22 + 256, 0.01);
    EXPECT_GT(loop(0), 22 + 256 + kTiming.scalar.ubAccess);
}

TEST(Launches, AUnitFlagHidesTheStore)
{
    const DeviceBytes result(128 * 256 * 4);
    const auto tile = [&](bool unitFlag) {
        return CyclesOf(kOneCube, [&] {
            const LocalTensor<float> sums(TPosition::CO1, 0, 32768);
            Mmad(sums, LocalTensor<half>(TPosition::A2, 0, 16384), LocalTensor<half>(TPosition::B2, 0, 32768),
                 MmadParams(128, 256, 128, unitFlag ? 3 : 0, false, true));
            if (!unitFlag) Pass<HardEvent::M_FIX>();
            FixpipeParamsV220 store(256, 128, 128, 256, false);
            store.unitFlag = unitFlag ? 3 : 0;
            Fixpipe(result.As<float>(), sums, store);
            if (!unitFlag) Pass<HardEvent::FIX_M>();
        });
    };
    const double storing =
        128 * 256 * 4 / kTiming.global.cubeStoreRate + sim::CurrentChip().CyclesIn(kTiming.global.hitNs);
    EXPECT_NEAR(tile(true), storing, 10);
    EXPECT_NEAR(tile(false), storing + 1024 + 62, 20);
}

/// Any legal program replays to its end, and no pipe does more than there is time for.
TEST(Launches, RandomProgramsAreConsistent)
{
    const DeviceBytes memory(1 << 20);
    for (unsigned seed = 0; seed < 40; ++seed) {
        const auto kernel = [&] {
            std::mt19937 random(seed);
            for (int i = 0; i < 300; ++i) {
                const uint32_t count = 8 << random() % 10;
                const GlobalTensor<float> part = memory.As<float>()[random() % 1000 * 8];
                const std::function<void()> steps[] = {[&] { DataCopy(Ub(0, count), part, count); },
                                                       [&] { DataCopy(part, Ub(0, count), count); },
                                                       [&] { Exp(Ub(0, count), Ub(0, count), count); },
                                                       [&] { part.GetValue(0); },
                                                       Pass<HardEvent::MTE2_V>,
                                                       Pass<HardEvent::V_MTE3>,
                                                       Pass<HardEvent::MTE3_S>,
                                                       Drain,
                                                       [] { SyncAll(); }};
                steps[random() % std::size(steps)]();
            }
        };
        const sim::KernelProfile profile = Profiled({sim::kVectorKernel, 1 + seed}, kernel, {false, false, true});
        ASSERT_EQ(profile.timeUs, Profiled({sim::kVectorKernel, 1 + seed}, kernel).timeUs) << "seed " << seed;
        for (const sim::PipeProfile& pipe : profile.pipes)
            ASSERT_LE(pipe.busyUs + pipe.stallUs, profile.meanCoreUs + 1e-6) << pipe.name << ", seed " << seed;
        for (const sim::Lane& lane : profile.timeline) {
            double last = 0;
            for (const sim::Lane::Span& span : lane.spans)
                ASSERT_GE(span.startUs + 1e-9, std::exchange(last, span.endUs)) << lane.pipe << ", seed " << seed;
            ASSERT_LE(last, profile.timeUs);
        }
    }
}

} // namespace
} // namespace kukri::test
