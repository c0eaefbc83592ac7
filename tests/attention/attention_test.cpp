// Attention against fp64, on the CPU with each instruction set and on the virtual NPU.
#include <gmock/gmock.h>

#include "attention/trial.hpp"
#include "kukri/sim/check.hpp"
#include "support/sampling.hpp"

namespace kukri::test {
namespace {

using testing::HasSubstr;

template <class ArchTag>
using Flash = testing::Test;
using Architectures = testing::Types<Arch::Cpu, Arch::Npu>;
TYPED_TEST_SUITE(Flash, Architectures, );

template <class ArchTag, class T, class... Options>
void Expect(const AttentionCase& problem, Random& random)
{
    AttentionTrial<ArchTag, T> trial(problem, random);
    const Status status = trial.template Launch<Attention<ArchTag, T, Options...>>();
    ASSERT_TRUE(status.Ok()) << problem << ": " << status.Message();
    ASSERT_TRUE(trial.Verify());
}

template <class ArchTag>
void Sample(Random& random, int rounds)
{
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
        Expect<ArchTag, half>(AttentionCase::Draw(random), random);
        Expect<ArchTag, bfloat16_t>(AttentionCase::Draw(random), random);
        AttentionCase wide = AttentionCase::Draw(random);
        wide.tiling.rows = Min(wide.tiling.rows, 160);
        Expect<ArchTag, float>(wide, random);
    }
}

TYPED_TEST(Flash, RandomCases)
{
    Random random(0);
    Sample<TypeParam>(random, Rounds(50));
}

TEST(CpuFlash, EachInstructionSet)
{
    ForEachIsa([] {
        Random random(1);
        Sample<Arch::Cpu>(random, 15);
    });
}

TYPED_TEST(Flash, TheLargestTilesAndHeads)
{
    Random random(2);
    Expect<TypeParam, half>(
        {{1, 1, 1, 300, 2100, 128, 128}, AttentionCase::Dense, kCausalFromEnd, {}, {256, 1024, 1}, 1}, random);
    Expect<TypeParam, bfloat16_t>(
        {{1, 1, 1, 270, 1100, 128, 128}, AttentionCase::Dense, {}, AttentionMask::Bits, {256, 1024, 1}, 1}, random);
    Expect<TypeParam, half>({{1, 1, 1, 140, 300, 256, 256}}, random);
    Expect<TypeParam, float>({{1, 1, 1, 20, 140, 1024, 512}}, random);
    Expect<TypeParam, half>({{2, 80, 1, 1, 700, 576, 512}, AttentionCase::Paged}, random);
}

TYPED_TEST(Flash, EmptyShapes)
{
    Random random(3);
    for (const AttentionShape& shape :
         {AttentionShape{0, 2, 1, 3, 4, 8, 8}, {1, 2, 1, 0, 4, 8, 8}, {2, 2, 1, 30, 0, 8, 8}})
        Expect<TypeParam, half>({shape}, random);
}

TYPED_TEST(Flash, AnExpressionChangesTheScores)
{
    Random random(4);
    for (int round = 0; round < 40; ++round) {
        const AttentionCase problem = AttentionCase::Draw(random);
        AttentionTrial<TypeParam, half> trial(problem, random);
        std::vector<float> slopes;
        for (int64_t head = 0; head < problem.shape.heads; ++head)
            slopes.push_back(std::ldexp(1.0F, -5 - static_cast<int>(head)));
        const auto changed = Tanh(score * 0.5F) * 2 -
                             Abs(keyPosition - queryPosition) * Input(trial.Keep(slopes), {problem.shape.heads, 1, 1});
        const Status status = trial.template Launch<Attention<TypeParam, half, Scores<decltype(changed)>>>(changed);
        ASSERT_TRUE(status.Ok()) << status.Message();
        ASSERT_TRUE(trial.Verify([&](double value, int64_t head, int64_t position, int64_t key) {
            return std::tanh(value / 2) * 2 - static_cast<double>(std::abs(key - position)) * slopes[head];
        }));
    }
}

TYPED_TEST(Flash, ProjectsItsQueries)
{
    Random random(5);
    for (int round = 0; round < 15; ++round) {
        AttentionCase problem = AttentionCase::Draw(random);
        problem.depth = OneOf(random, {3, 64, 300});
        Expect<TypeParam, half, ProjectedQueries>(problem, random);
    }
}

TYPED_TEST(Flash, APageBeyondTwoToThe31Elements)
{
    constexpr int64_t kPageStride = 73856, kPage = 29077, kTokens = 128, kDim = 64;
    const DeviceArray<TypeParam, half> cache((kPage + 1) * kPageStride); // only what is touched takes memory
    std::vector<half> page(kTokens * kDim);
    for (int64_t i = 0; i < kTokens * kDim; ++i) page[i] = static_cast<float>(i % kDim + i / kDim % 2);
    Runtime<TypeParam>::Upload(cache.Data() + kPage * kPageStride, page.data(), 2 * page.size()).ThrowIfFailed();
    const DeviceArray<TypeParam, half> q(std::vector<half>(kDim, 0.0F)), out(kDim);
    const DeviceArray<TypeParam, int32_t> table(std::vector<int32_t>{kPage});

    const Heads<const half> keys{cache.Data(), kPageStride, kDim, kDim};
    AttentionOperands<half> operands{{1, 1, 1, 1, kTokens, kDim}, q.Data(), keys, keys, out.Data()};
    operands.pages = {table.Data(), kTokens, kPage + 1};
    Attention<TypeParam, half>{}({operands}).ThrowIfFailed();
    // All scores are equal, so the result is the mean of the values.
    const std::vector<half> means = out.ToHost();
    for (int64_t i = 0; i < kDim; ++i) EXPECT_EQ(static_cast<float>(means[i]), i + 0.5);
}

TEST(CpuFlash, BitsDoNotDependOnTheThreads)
{
    for (const AttentionShape& shape : {AttentionShape{1, 2, 1, 1, 9000, 64, 64}, {1, 1, 1, 300, 400, 64, 64}}) {
        std::vector<std::vector<double>> results;
        for (const int threads : {1, 3}) {
            simd::SetNumThreads(threads);
            Random random(6);
            AttentionTrial<Arch::Cpu, float> trial({shape}, random);
            ASSERT_TRUE((trial.Launch<Attention<Arch::Cpu, float>>().Ok()));
            results.push_back(trial.Result());
        }
        EXPECT_EQ(results[0], results[1]);
    }
    simd::SetNumThreads(0);
}

template <class ArchTag, class Spoil>
std::string Refusal(AttentionCase::Layout layout, const Spoil& spoil)
{
    Random random(7);
    AttentionTrial<ArchTag, half> trial({{2, 4, 2, 10, 40, 16, 16}, layout}, random);
    spoil(trial, trial.args);
    testing::internal::CaptureStdout(); // where an NPU's kernel gives its reason
    const std::string message = trial.template Launch<Attention<ArchTag, half>>().Message();
    const std::string printed = testing::internal::GetCapturedStdout();
    return message.empty() ? message : message + printed;
}

TYPED_TEST(Flash, ListsAreCheckedWhereTheyAreRead)
{
    const sim::CheckScope takesTheTraps;
    const auto refusal = [](auto layout, const auto& spoil) { return Refusal<TypeParam>(layout, spoil); };
    EXPECT_THAT(refusal(AttentionCase::Paged, [](auto&, auto& args) { args.pages.count = 2; }),
                HasSubstr("page table has an index"));
    EXPECT_THAT(refusal(AttentionCase::Lengths,
                        [](auto& trial, auto& args) {
                            args.sequences.keyLengths = trial.Keep(std::vector{41, 0});
                        }),
                HasSubstr("more than the shape has"));
    EXPECT_THAT(refusal(AttentionCase::Packed, [](auto&, auto& args) { args.sequences.totalKeys = 5; }),
                HasSubstr("beyond their tokens"));
}

TEST(AttentionArguments, EachMistakeIsNamed)
{
    using Arguments = AttentionOperands<half>;
    const std::pair<void (*)(Arguments&), const char*> mistakes[] = {
        {[](Arguments& args) { args.shape.kvHeads = 3; }, "4 heads, which 3 KV heads do not divide"},
        {[](Arguments& args) { args.shape.keys = -1; }, "none may be negative"},
        {[](Arguments& args) { args.shape.dim = 2000; }, "head size is 2000"},
        {[](Arguments& args) { args.k = nullptr; }, "k is null"},
        {[](Arguments& args) {
             args.v = {args.v.data, 0, 0, 8};
         },
         "v's tokens are 8 elements apart"},
        {[](Arguments& args) { args.k = args.out.data; }, "the output overlaps k"},
        {[](Arguments& args) {
             args.out = {args.out.data, 640, 0, 16};
         },
         "overlaps itself"},
        {[](Arguments& args) { args.mask.kind = AttentionMask::Bool; }, "the mask is null"},
        {[](Arguments& args) { args.window.before = -1; }, "neither may be negative"},
        {[](Arguments& args) { args.scale = NAN; }, "must be finite"},
        {[](Arguments& args) { args.tiling.keys = 100; }, "a multiple of 128"}};
    for (const auto& mistake : mistakes)
        EXPECT_THAT(Refusal<Arch::Cpu>(AttentionCase::Dense, [&](auto&, Arguments& args) { mistake.first(args); }),
                    HasSubstr(mistake.second));
}

} // namespace
} // namespace kukri::test
