// Faults that kernel authors have met, each with its right outcome.
#include "check/findings.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

TEST(FieldReport, AScalarReadOfAReduction)
{
    const int line = __LINE__;
    const auto kernel = [] {
        ReduceMax(Ub(512), Ones(0), Ub(256), 64);
        PipeBarrier<PIPE_V>();
        EXPECT_EQ(Ub(512).GetValue(0), 1);
    };
    EXPECT_THAT(Checked(kOneVector, kernel, kNoAutoSync),
                AllOf(IsError("race", "HardEvent::V_S"), NamesLine(line + 2), NamesLine(line + 4)));
    EXPECT_EQ(Checked(kOneVector, kernel), "");
}

TEST(FieldReport, ALoadOverAFill)
{
    const DeviceBytes input(39 * 64 * 2);
    const auto kernel = [&] {
        const LocalTensor<half> tile(TPosition::A1, 0, 64 * 64);
        Fill(tile, InitConstValueParams<half>(1, 256, 0, 0.0F));
        DataCopy(tile, input.As<half>(), Nd2NzParams(1, 39, 64, 0, 64, 64, 1, 0));
    };
    EXPECT_THAT(Checked(kOneCube, kernel), IsError("race", "PipeBarrier<PIPE_MTE2>"));
}

TEST(FieldReport, TwoCoresInOneCacheLine)
{
    const DeviceBytes output(256);
    const auto kernel = [&](int64_t apart) {
        GlobalTensor<int32_t> own = output.As<int32_t>()[GetBlockIdx() * apart];
        own.SetValue(0, 1);
        CleanLine(own);
    };
    EXPECT_THAT(Checked(kTwoVectors, [&] { kernel(1); }), IsError("race", "64-byte cache line"));
    EXPECT_EQ(Checked(kTwoVectors, [&] { kernel(16); }), "");
}

TEST(FieldReport, OneOfTwoEventsIsPrimed)
{
    const int line = __LINE__;
    const auto kernel = [] {
        SetFlag<HardEvent::M_MTE1>(2);
        for (int step = 0; step < 4; ++step) {
            WaitFlag<HardEvent::M_MTE1>(2 + step % 2);
            SetFlag<HardEvent::M_MTE1>(2 + step % 2);
        }
    };
    EXPECT_THAT(Checked(kOneCube, kernel), AllOf(IsError("deadlock", "M_MTE1 id 3"), NamesLine(line + 4)));
}

TEST(FieldReport, ACounterOverflows)
{
    const auto kernel = [](int sets, int waits) {
        for (int i = 0; ASCEND_IS_AIC && i < sets; ++i) CrossCoreSetFlag<2, PIPE_FIX>(1);
        for (int i = 0; ASCEND_IS_AIV && i < waits; ++i) CrossCoreWaitFlag(1);
    };
    EXPECT_THAT(Checked(kOneGroup, [&] { kernel(17, 17); }), IsError("deadlock", "at most 15"));
    EXPECT_THAT(Checked(kOneGroup, [&] { kernel(17, 1); }), IsError("deadlock", "at most 15"));
    EXPECT_EQ(Checked(kOneGroup, [&] { kernel(15, 15); }), "");
}

TEST(FieldReport, ReadyFlagsAndNoFreeFlags)
{
    const DeviceBytes slots(2048);
    // The cube core runs first, so each in turn is the producer.
    const auto kernel = [&](bool cubeProduces, bool returnsSlots) {
        const bool produces = ASCEND_IS_AIC == cubeProduces;
        const LocalTensor<half> local(ASCEND_IS_AIC ? TPosition::A1 : TPosition::VECIN, 0, 512);
        DataCopy(local, slots.As<half>()[512], 256);
        SyncAll<false>();
        for (int round = 0; round < 16; ++round) {
            const GlobalTensor<half> slot = slots.As<half>()[round % 2 * 256];
            if (produces) {
                if (returnsSlots && round >= 2) CrossCoreWaitFlag(2);
                DataCopy(slot, local, 256);
                CrossCoreSetFlag<2, PIPE_MTE3>(1);
            } else {
                CrossCoreWaitFlag(1);
                DataCopy(local, slot, 256);
                if (returnsSlots && round < 14) CrossCoreSetFlag<2, PIPE_MTE2>(2);
            }
            Drain();
        }
    };
    for (const bool cubeProduces : {true, false}) {
        EXPECT_THAT(Checked({{1, 1}, 1}, [&] { kernel(cubeProduces, false); }), IsError("race", "CrossCoreSetFlag"));
        EXPECT_EQ(Checked({{1, 1}, 1}, [&] { kernel(cubeProduces, true); }), "");
    }
}

TEST(FieldReport, ARowShorterThanABlock)
{
    const DeviceBytes input(16);
    EXPECT_THAT(Checked(kOneVector, [&] { DataCopy(Ub(0), input.As<float>(), 4); }),
                IsError("alignment", "16 bytes are dropped"));
}

TEST(FieldReport, ALastTileLoadedWhole)
{
    const DeviceBytes input(39 * 16 * 2);
    const auto kernel = [&] {
        DataCopy(LocalTensor<half>(TPosition::A1, 0, 256), input.As<half>()[32 * 16],
                 Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0));
    };
    EXPECT_THAT(Checked(kOneCube, kernel),
                IsError("bounds", "reads src up to 288 bytes past its GM allocation of 1248"));
}

TEST(FieldReport, AViewOffItsBlock)
{
    EXPECT_THAT(Checked(kOneVector, [] { Duplicate(Ub(0)[1], 0.0F, 8); }),
                IsError("alignment", "4 bytes past a boundary"));
    EXPECT_EQ(Checked(kOneVector, [] { Duplicate(Ub(0)[8], 0.0F, 8); }), "");
}

TEST(FieldReport, ATileTooLargeForL0B)
{
    const auto kernel = [] {
        TPipe pipe;
        TQue<TPosition::B2, 1> queue;
        pipe.InitBuffer(queue, 1, 512 * 128 * sizeof(half));
    };
    EXPECT_THAT(Checked(kOneCube, kernel), IsError("capacity", "needs 131072 bytes of L0B, which has 65536"));
}

TEST(FieldReport, AtomicModeLeftOn)
{
    EXPECT_THAT(Checked(kOneVector, [] { SetAtomicAdd<float>(); }),
                AllOf(IsWarning("atomic mode is still on"), NamesLine(__LINE__ - 1)));
}

TEST(FieldReport, AProductHandedToTwoVectorCores)
{
    const DeviceBytes result(32 * 32 * 4);
    const auto kernel = [&] {
        if ASCEND_IS_AIC {
            const LocalTensor<float> c = Multiply(32, 32);
            Pass<HardEvent::M_FIX>();
            Fixpipe(result.As<float>(), c, FixpipeParamsV220(32, 32, 32, 32, false));
            CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            const GlobalTensor<float> rows = result.As<float>()[GetSubBlockIdx() * 512];
            CrossCoreWaitFlag(0);
            DataCopy(Ub(0, 512), rows, 512);
            Pass<HardEvent::MTE2_V>();
            Adds(Ub(0, 512), Ub(0, 512), 1.0F, 512);
            Pass<HardEvent::V_MTE3>();
            DataCopy(rows, Ub(0, 512), 512);
        }
        Drain();
    };
    EXPECT_EQ(Checked(kOneGroup, kernel, kNoAutoSync), "");
    EXPECT_THAT(std::vector<float>(result.Data<float>(), result.Data<float>() + 1024), testing::Each(17));
}

} // namespace
} // namespace kukri::test
