// Races within one core.
#include <bitset>

#include "check/findings.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

class Pipes : public testing::Test {
protected:
    DeviceBytes memory{16384};
    GlobalTensor<float> gm = memory.As<float>();
};

TEST_F(Pipes, AutoSyncCoversTensorCallsOnTheVectorAndScalarPipesOnly)
{
    const auto chain = [] {
        Duplicate(Ub(0), 1.0F, 64);
        Exp(Ub(256), Ub(0), 64);
        Ub(256).SetValue(0, Ub(256)(1));
        Abs(Ub(0), Ub(256), 64);
    };
    EXPECT_EQ(Checked(kOneVector, chain), "");
    EXPECT_THAT(Checked(kOneVector, chain, kNoAutoSync),
                AllOf(IsError("race", "PipeBarrier<PIPE_V>"), HasSubstr("V_S"), HasSubstr("S_V")));
    const auto builtIn = [] {
        Duplicate(Ub(0), 1.0F, 64);
        vexp(Peek(Ub(256)), Peek(Ub(0)), 1, 1, 1, 8, 8);
    };
    EXPECT_THAT(Checked(kOneVector, builtIn), IsError("race", "PipeBarrier<PIPE_V>"));
    const auto load = [&] {
        DataCopy(Ub(0), gm, 64);
        Abs(Ub(0), Ub(0), 64);
    };
    EXPECT_THAT(Checked(kOneVector, load), IsError("race", "MTE2_V"));
}

TEST_F(Pipes, FootprintsAreExact)
{
    const auto kernel = [&](uint64_t lanes) {
        const uint64_t even[] = {0x5555555555555555, 0}, other[] = {lanes, 0};
        Duplicate(Ub(0, 512), 1.0F, even, 4, 1, 16);
        Duplicate(Ub(0, 512), 2.0F, other, 4, 1, 16);
        DataCopy(Ub(256, 448), gm, DataCopyParams(4, 8, 0, 8));
    };
    EXPECT_EQ(Checked(
                  kOneVector, [&] { kernel(0xAAAAAAAAAAAAAAAA); }, kNoAutoSync),
              "");
    EXPECT_THAT(Checked(
                    kOneVector, [&] { kernel(0xAAAAAAAAAAAAAABA); }, kNoAutoSync),
                IsError("race", "bytes 16 to 19 of UB"));
}

TEST_F(Pipes, ASumNeedsNoFlagAndAResultRegisterDoes)
{
    const auto sum = [] {
        ReduceSum(Ub(512), Ones(0), Ub(256), 64);
        EXPECT_EQ(Ub(512).GetValue(0), 64);
    };
    EXPECT_EQ(Checked(kOneVector, sum, kNoAutoSync), "");
    const auto extreme = [] {
        float value = 0;
        WholeReduceMax(Ub(256), Ones(0), 64, 1, 1, 1, 8);
        GetReduceMaxMinCount(value);
    };
    EXPECT_THAT(Checked(kOneVector, extreme, kNoAutoSync), IsError("race", "result register"));
}

TEST_F(Pipes, TheMildCasesAreWarnings)
{
    const auto twice = [&](uint32_t second) {
        DataCopy(gm, Ones(0), 16);
        DataCopy(gm[8], Ub(second), 16);
        Drain();
    };
    EXPECT_THAT(Checked(kOneVector, [&] { twice(0); }), IsWarning("same values"));
    EXPECT_THAT(Checked(kOneVector, [&] { Duplicate(Ub(256), 2.0F, 64), twice(256); }),
                IsError("race", "PipeBarrier<PIPE_MTE3>"));
    const auto overwrite = [] {
        Ones(0).GetValue(0);
        Duplicate(Ub(0), 2.0F, 64);
    };
    EXPECT_THAT(Checked(kOneVector, overwrite, kNoAutoSync), IsWarning("S_V"));
}

TEST_F(Pipes, SmallProductsNeedABarrier)
{
    EXPECT_THAT(Checked(kOneCube, [] { Multiply(48, 48), Multiply(48, 48, 0, true); }),
                IsError("race", "PipeBarrier<PIPE_M>"));
    EXPECT_EQ(Checked(kOneCube, [] { Multiply(48, 64), Multiply(48, 64, 0, true); }), "");
}

TEST_F(Pipes, AUnitFlagOrdersL0CAndNotTheStore)
{
    const auto kernel = [&](bool readsBack) {
        FixpipeParamsV220 store(64, 64, 64, 64, false);
        store.unitFlag = 3;
        Fixpipe(gm, Multiply(64, 64, 3), store);
        Multiply(64, 64, 2, true);
        Pass<HardEvent::M_MTE2>();
        if (readsBack) DataCopy(LocalTensor<float>(TPosition::A1, 0, 64), gm, 64);
        Drain();
    };
    EXPECT_EQ(Checked(kOneCube, [&] { kernel(false); }), "");
    EXPECT_THAT(Checked(kOneCube, [&] { kernel(true); }), IsError("race", "FIX_MTE2"));
}

TEST_F(Pipes, ADoubleSetNamesBoth)
{
    const int line = __LINE__;
    const auto kernel = [] {
        SetFlag<HardEvent::V_MTE3>(1);
        SetFlag<HardEvent::V_MTE3>(1);
    };
    EXPECT_THAT(Checked(kOneVector, kernel),
                AllOf(IsError("race", "second time"), NamesLine(line + 2), NamesLine(line + 3)));
}

/// Random programs, against the transitive closure of the graph that the rules describe.
TEST_F(Pipes, AgreeWithAGraphOfTheRules)
{
    constexpr pipe_t kPipes[] = {PIPE_V, PIPE_MTE2, PIPE_MTE3};
    std::mt19937 random(3);
    int racy = 0;
    for (int trial = 0; trial < 400; ++trial) {
        using Set = std::bitset<64>;
        struct Step {
            int pipe, first, blocks;
        };
        std::vector<Step> steps;
        std::array<Set, 3> known, issued;
        bool races = false;
        const auto kernel = [&] {
            Ones(0, 512);
            for (int i = 0; i < 12; ++i) {
                const int pipe = random() % 3, other = random() % 3;
                if (random() % 3 != 0) {
                    known[other] |= known[pipe] | issued[pipe];
                    pipe == other
                        ? pipe_barrier(kPipes[pipe])
                        : (set_flag(kPipes[pipe], kPipes[other], 0), wait_flag(kPipes[pipe], kPipes[other], 0));
                    continue;
                }
                const Step step{pipe, static_cast<int>(random() % 40), static_cast<int>(random() % 12 + 1)};
                for (size_t s = 0; s < steps.size(); ++s) {
                    const bool overlaps =
                        steps[s].first < step.first + step.blocks && step.first < steps[s].first + steps[s].blocks;
                    races |= overlaps && (pipe != 2 || steps[s].pipe != 2) && !known[pipe][s];
                }
                issued[pipe].set(steps.size());
                steps.push_back(step);
                const LocalTensor<float> tensor = Ub(32 * step.first, 8 * step.blocks);
                std::fill_n(memory.Data<float>(), 128, static_cast<float>(100 + i));
                if (pipe == 0) Duplicate(tensor, 2.0F, 8 * step.blocks);
                if (pipe == 1) DataCopy(tensor, gm, 8 * step.blocks);
                if (pipe == 2) DataCopy(gm[128 * (i + 1)], tensor, 8 * step.blocks);
            }
            Drain();
        };
        const std::string report = Checked(kOneVector, kernel, kNoAutoSync);
        ASSERT_EQ(report.find("error: race") != std::string::npos, races) << "trial " << trial << '\n' << report;
        racy += races ? 1 : 0;
    }
    EXPECT_THAT(racy, AllOf(testing::Gt(100), testing::Lt(300)));
}

} // namespace
} // namespace kukri::test
