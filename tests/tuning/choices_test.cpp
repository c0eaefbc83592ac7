// Whatever the generator or a tuner may choose for an operator gives the right result, under the checker.
#include <gtest/gtest.h>

#include "kukri/gemm/tiling/generator.hpp"
#include "measure.hpp"
#include "support/random_sizes.hpp"
#include "support/sampling.hpp"

namespace kukri::ops {
namespace {

using test::Random;

/// Runs the untuned tiling, and then some that lie a few steps from the seeds.
void Wander(const Call& call, Random& random)
{
    const cli::BenchmarkData data(call);
    const std::unique_ptr<Choices> choices = call.GetChoices();
    const std::vector<Settings> seeds = choices->Seeds();
    Settings settings = seeds[0];
    for (int turn = 0; turn < (call.Op().choices ? 4 : 2); ++turn) {
        SCOPED_TRACE(choices->Problem() + ": " + testing::PrintToString(settings));
        ASSERT_TRUE(choices->Allows(settings));
        EXPECT_NE(choices->Explain(settings), "");
        Tiling tiling = call.GetTiling();
        choices->Apply(settings, tiling);
        data.Spoil();
        Execution execution(call, data.inputs, data.outputs);
        execution.Retile(tiling);
        ASSERT_NO_THROW(execution.Run());
        execution.Fetch();
        ASSERT_NO_THROW(data.Verify(call.Op().name));

        settings = seeds[random() % (turn == 0 ? std::min<size_t>(6, seeds.size()) : seeds.size())];
        for (int step = 0; step < 3 * turn; ++step) {
            if (const std::vector<Settings> near = choices->Near(settings); !near.empty())
                settings = near[random() % near.size()];
        }
    }
}

TEST(Choices, AllGiveTheRightResult)
{
    Random random(1);
    for (const Operator& op : Operators()) {
        const int count = op.choices ? test::Rounds(10) : 1;
        for (int round = 0; round < count && !op.onHost && !HasFailure(); ++round) {
            const DType type = op.types[random() % op.types.size()].inputs[0];
            const Sizes sizes = test::RandomSizes(op, type, random);
            const char* chip = RunsOn(op, op.types[0], Arch::AtlasA2::kArch) ? "910B1" : "950";
            for (const char* target : {"cpu", "sim"})
                Wander({op, op.workload.problem(sizes, type), {target, chip}}, random);
        }
    }
}

TEST(Choices, RefuseSettingsThatAreNotTheirs)
{
    const TensorDesc matrix = TensorDesc::Dense(DType::Float16, {512, 512}),
                     images = TensorDesc::Dense(DType::Float16, {8, 8, 8});
    const std::pair<const char*, Problem> calls[] = {{"matmul", {{matrix, matrix}, {}}},
                                                     {"attention", {{matrix, matrix, matrix}, {}}},
                                                     {"conv1d", {{images, images}, {}}}};
    for (int i = 0; i < 6; ++i) {
        const char* target = i % 2 == 0 ? "cpu" : "sim";
        const std::unique_ptr<Choices> choices =
            Call(FindOperator(calls[i / 2].first), calls[i / 2].second, {target}).GetChoices();
        const Settings usual = choices->Seeds()[0];
        EXPECT_FALSE(choices->Allows({}));
        for (const auto& entry : usual) {
            for (const int64_t value : {int64_t{-1}, int64_t{1} << 40, INT64_MAX, INT64_MIN}) {
                Settings changed = usual;
                changed[entry.first] = value;
                EXPECT_FALSE(choices->Allows(changed)) << target << ' ' << entry.first << '=' << value;
            }
        }
    }
}

TEST(Generator, ChoosesLegallyForAnyShape)
{
    Random random(2);
    const auto side = [&] {
        return random() % 20 == 0 ? 0 : static_cast<int64_t>(1 + random() % (int64_t{1} << random() % 24));
    };
    for (int i = 0; i < 3000; ++i) {
        GemmWork work{{side(), side(), side()}, int64_t{1} << random() % 3};
        work.bias = random() % 2 == 0;
        work.epilogue = random() % 2 == 0;
        work.many = static_cast<GemmWork::Many>(random() % 3);
        work.count = random() % 2 == 0 ? 1 : side();
        if (work.count == 1) work.keys = 15;
        const ChipRates chip{static_cast<int64_t>(1 + random() % 32)};
        const GemmChoice choice = ChooseTiling(work, chip);
        ASSERT_TRUE(detail::TilingGenerator(work, chip).IsLegal(choice)) << i;
        ASSERT_GT(EstimateCost(work, choice, chip).microseconds, 0) << i;
    }
}

TEST(Generator, SuitsTheScheduleToTheShape)
{
    const auto choose = [](const GemmShape& shape) {
        GemmWork work{shape};
        work.keys = 15;
        return ChooseTiling(work);
    };
    EXPECT_EQ(choose({128, 128, 128}).key, GemmKey::SmallShape);
    EXPECT_NE(choose({64, 64, 65536}).tiling.slices, 1);
    EXPECT_TRUE(choose({2000, 2001, 1999}).tiling.repack);
    EXPECT_EQ(choose({3072, 4096, 4096}).workspaceBytes, 0U);
    EXPECT_LT(choose({32, 32, 32}).cores, 5);
}

TEST(Layouts, APermutedTensorWithABatchOfOneIsReadInPlace)
{
    const TensorDesc permuted{DType::Float16, {1, 256, 512}, {131072, 1, 256}};
    const TensorDesc heads{DType::Float16, {2, 3, 512, 64}, {98304, 64, 192, 1}};
    for (const char* target : {"cpu", "sim"}) {
        const Call call(FindOperator("matmul"), {{permuted, heads}, {}}, {target});
        EXPECT_FALSE(call.Copies(0));
        EXPECT_FALSE(call.Copies(1));
        EXPECT_TRUE(
            Call(FindOperator("matmul"), {{TensorDesc{DType::Float16, {4, 512}, {1024, 2}}, heads}, {}}, {target})
                .Copies(0));
    }
}

} // namespace
} // namespace kukri::ops
