// Promises of the GEMM family that random samples do not pin down, and the field reports on it.
#include <gmock/gmock.h>

#include "gemm/family.hpp"
#include "kukri/sim/check.hpp"

namespace kukri::test {
namespace {

using testing::HasSubstr;

template <class ArchTag>
using Family = testing::Test;
using Architectures = testing::Types<Arch::Cpu, Arch::Npu>;
TYPED_TEST_SUITE(Family, Architectures, );

template <class ArchTag>
using Deep = Member<ArchTag, half, Schedule<SplitK<4>>, ElementC<float>>;
template <class ArchTag>
using OverK = Member<ArchTag, half, Schedule<GroupedByK<>>>;

TYPED_TEST(Family, AnEmptyGroupOfKGivesZeros)
{
    Random random(1);
    OverK<TypeParam> product({{20, 30, 32}, 0, {}, {8, 8, 0, 16}}, random);
    ASSERT_TRUE(product.Multiplies());
    const auto third = product.Result().begin() + 2 * 20 * 30;
    EXPECT_EQ(std::count(third, third + 20 * 30, 0.0), 20 * 30);
}

TYPED_TEST(Family, SplitKRepeatsBitForBitOnAnyNumberOfCores)
{
    std::vector<double> first;
    for (const int cores : {0, 0, 1, 3}) {
        Random random(2);
        Deep<TypeParam> product({{64, 64, 4096}, cores}, random);
        ASSERT_TRUE(product.Multiplies());
        if (first.empty()) first = product.Result();
        EXPECT_EQ(product.Result(), first) << cores << " cores";
    }
}

TYPED_TEST(Family, SplitIntegersStayExactBeyondAFloat)
{
    constexpr int64_t kDepth = 9001;
    const DeviceArray<TypeParam, int8_t> a(std::vector<int8_t>(3 * kDepth, 127)),
        b(std::vector<int8_t>(5 * kDepth, -127));
    const DeviceArray<TypeParam, int32_t> c(15);
    ASSERT_TRUE(
        (Gemm<TypeParam, int8_t, Schedule<SplitK<5>>>{}({{{3, 5, kDepth}, a.Data(), b.Data(), c.Data()}}).Ok()));
    EXPECT_THAT(c.ToHost(), testing::Each(-127 * 127 * kDepth));
}

TEST(GroupList, IsCheckedWhereItIsRead)
{
    Random random(3);
    const Trial negative{{20, 30, 32}, 0, {}, {8, -1, 4}}, tooLong{{20, 30, 32}, 0, {}, {30, 3}};
    EXPECT_THAT(OverK<Arch::Cpu>(negative, random).Launch().Message(), HasSubstr("negative size"));
    EXPECT_THAT(OverK<Arch::Cpu>(tooLong, random).Launch().Message(), HasSubstr("more than K"));

    const sim::CheckScope takesTheTrap;
    testing::internal::CaptureStdout();
    EXPECT_FALSE(OverK<Arch::Npu>(tooLong, random).Launch().Ok());
    EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("the group sizes add up to more than K"));
}

TEST(Workspace, AShortOneIsRefused)
{
    using Matmul = Gemm<Arch::Npu, half, Schedule<SplitK<4>>, ElementC<float>>;
    Random random(4);
    Deep<Arch::Npu> product({{64, 64, 4096}}, random);
    ASSERT_TRUE(product.Launch().Ok());
    const size_t needed = product.Args().workspace.bytes--;
    EXPECT_EQ(Matmul{}(product.Args()).Message(),
              Concat("the workspace has ", needed - 1, " bytes, and this call needs ", needed));
}

TEST(Arguments, EachPolicyNamesWhatItRefuses)
{
    std::vector<half> memory(40000);
    half *a = memory.data(), *b = a + 10000, *c = a + 20000, *more = a + 30000;
    const auto* weights = reinterpret_cast<const int8_t*>(b);
    const GemmShape shape{8, 24, 64};

    using Many = Gemm<Arch::Cpu, half, Schedule<Batched<>>>;
    EXPECT_THAT(Many::CanImplement({{shape, a, b, c}, {2, 0, 0, 100}}).Message(), HasSubstr("C"));
    EXPECT_THAT(Many::CanImplement({{shape, a, b, c}, {2, -1, 0, 192}}).Message(), HasSubstr("none may be negative"));
    EXPECT_THAT(Many::CanImplement({{shape, a, b, c}, {2, 20000, 0, 192}}).Message(), HasSubstr("C overlaps A"));

    using Widened = Gemm<Arch::Cpu, half, Prologue<Dequantize<int8_t>>>;
    EXPECT_THAT(Widened::CanImplement({{shape, a, {weights, more, {}, 48}, c}}).Message(),
                HasSubstr("group size is 48"));
    EXPECT_THAT(Widened::CanImplement({{shape, a, {weights, {more, 3}, {}, 32}, c}}).Message(),
                HasSubstr("the scales have rows of 3 values"));
    EXPECT_THAT(Widened::CanImplement({{shape, a, {weights}, c}}).Message(), HasSubstr("scales is null"));

    EXPECT_THAT((Gemm<Arch::Cpu, half, Schedule<Gemv>>::CanImplement({{shape, a, b, c}}).Message()),
                HasSubstr("one row"));
    EXPECT_THAT((Gemm<Arch::Cpu, half, LayoutB<zN<half>>, Epilogue<Gated>>::CanImplement({{shape, a, b, c}}).Message()),
                HasSubstr("multiple of 16"));
    using Resident = Gemm<Arch::Npu, half, MainLoop<ResidentA<true>>>;
    EXPECT_THAT(Resident::CanImplement({{1, 1, 4000}, a, b, c}).Message(), HasSubstr("a resident A"));
}

} // namespace
} // namespace kukri::test
