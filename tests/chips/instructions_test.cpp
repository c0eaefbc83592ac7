// The virtual NPU as each chip, in kernels that use nothing of the library.
#include "check/findings.hpp"
#include "kukri/sim/chip.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

std::string On(const char* chip, const sim::LaunchConfig& config, const std::function<void()>& kernel)
{
    const sim::ChipScope scope(sim::FindChip(chip));
    return Checked(config, kernel, kNoAutoSync);
}

TEST(Chips, EachHasItsOwnBuffers)
{
    const auto fill = [](uint32_t kib) { return [=] { Duplicate(Ub(kib * 1024), 1.0F, 64); }; };
    EXPECT_THAT(On("910B1", kOneVector, fill(200)), HasSubstr("error"));
    EXPECT_EQ(On("950", kOneVector, fill(200)), "");
    EXPECT_THAT(On("950", kOneVector, fill(256)), HasSubstr("error"));
}

TEST(Chips, The910LacksLaterInstructionsAndTypes)
{
    const auto in910 = [](const std::function<void(TPipe&)>& body) {
        return On("910", kOneVector, [&] {
            TPipe pipe;
            body(pipe);
        });
    };
    const auto buffer = [](TPipe& pipe) {
        TBuf<TPosition::VECCALC> room;
        pipe.InitBuffer(room, 1024);
        Duplicate(room.Get<float>(), 1.0F, 256);
        PipeBarrier<PIPE_V>();
        return room.Get<float>();
    };
    EXPECT_EQ(in910([&](TPipe& pipe) {
                  const auto x = buffer(pipe);
                  Adds(x, x, 1.0F, 64);
              }),
              "");
    EXPECT_THAT(in910([&](TPipe& pipe) {
                    const auto x = buffer(pipe);
                    Maxs(x, x, 1.0F, 64);
                }),
                AllOf(HasSubstr("Maxs"), HasSubstr("Ascend 910")));
    EXPECT_THAT(in910([&](TPipe& pipe) {
                    const auto x = buffer(pipe);
                    Relu(x, x, 64);
                }),
                AllOf(HasSubstr("float"), HasSubstr("Ascend 910")));
    EXPECT_THAT(in910([](TPipe& /*pipe*/) { SetFlag<HardEvent::V_MTE2>(4); }), HasSubstr("error"));
}

/// A is 32 x 32 with the number of each fractal in it, and B is ones: so a row of C tells which fractals made it.
float FirstSumOn(const char* chip)
{
    float sum = 0;
    const sim::ChipScope scope(sim::FindChip(chip));
    EXPECT_EQ(OnCube([&] {
                  const LocalTensor<half> a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 1024);
                  const LocalTensor<float> c(TPosition::CO1, 0, 1024);
                  for (int i = 0; i < 1024; ++i) {
                      Peek(a)[i] = static_cast<float>(i >> 8);
                      Peek(b)[i] = 1.0F;
                  }
                  Mmad(c, a, b, MmadParams(32, 16, 32, 0, false, true));
                  sum = Peek(c)[0];
              }),
              "");
    return sum;
}

TEST(Chips, L0AHoldsRowsOfFractalsOnA2AndColumnsOnThe950)
{
    EXPECT_EQ(FirstSumOn("910B1"), 16 * (0 + 1));
    EXPECT_EQ(FirstSumOn("950"), 16 * (0 + 2));
}

constexpr FixpipeConfig kToUb{CO2Layout::ROW_MAJOR, true};

/// The cube hands 16 rows of ones to each vector core.
std::string HandOver(const char* chip, bool waits, float* seen)
{
    return On(chip, kOneGroup, [&] {
        const LocalTensor<float> rows = Ub(0, 256);
        if ASCEND_IS_AIC {
            const LocalTensor<half> staged(TPosition::A1, 0, 512), a(TPosition::A2, 0, 512), b(TPosition::B2, 0, 512);
            const LocalTensor<float> c(TPosition::CO1, 0, 512);
            Fill(staged, InitConstValueParams<half>(1, 32, 0, 1.0F));
            Drain();
            for (const LocalTensor<half>& operand : {a, b})
                LoadData(operand, staged, LoadData2DParams{0, 2, 1, 0, 0, false, 0});
            Drain();
            Mmad(c, a, b, MmadParams(32, 16, 16, 0, false, true));
            Drain();
            FixpipeParamsArch3510<CO2Layout::ROW_MAJOR> params;
            params.nSize = params.dstStride = 16;
            params.mSize = params.srcStride = 32;
            params.dualDstCtl = 1;
            Fixpipe<float, float, kToUb>(rows, c, params);
            CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            if (waits) CrossCoreWaitFlag(0);
            seen[GetSubBlockIdx()] = rows.GetValue(255);
            if (!waits) CrossCoreWaitFlag(0);
        }
    });
}

TEST(Chips, OnlyThe950HandsSumsStraightToUb)
{
    float seen[2] = {};
    EXPECT_EQ(HandOver("950", true, seen), "");
    EXPECT_THAT(seen, testing::Each(16));
    EXPECT_THAT(HandOver("950", false, seen), HasSubstr("error: race"));
    EXPECT_THAT(HandOver("910B1", true, seen), HasSubstr("error"));
}

TEST(Chips, AKernelRunsOnlyOnTheGenerationThatItWasBuiltFor)
{
    EXPECT_THAT(On("950", {sim::kVectorKernel, 1, nullptr, 2201}, [] {}), AllOf(HasSubstr("950"), HasSubstr("2201")));
}

} // namespace
} // namespace kukri::test
