// Every element type and layout, with the default tiles, on both architectures.
#include "gemm/harness.hpp"

namespace kukri::test {
namespace {

template <class... Matmuls>
struct Set {
    /// Calls check(Harness<Matmul>{}) for each.
    template <class Check>
    static void ForEach(const Check& check)
    {
        (check(Harness<Matmuls>{}), ...);
    }
};

template <class ArchTag, class T, class... Options>
using AllLayouts = Set<Gemm<ArchTag, T, Options...>, Gemm<ArchTag, T, LayoutA<ColumnMajor>, Options...>,
                       Gemm<ArchTag, T, LayoutB<ColumnMajor>, Options...>,
                       Gemm<ArchTag, T, LayoutA<ColumnMajor>, LayoutB<ColumnMajor>, Options...>>;

using A2 = Arch::AtlasA2;
using Descriptions =
    testing::Types<AllLayouts<A2, half, Bias<half>>, AllLayouts<A2, bfloat16_t, Bias<float>>,
                   AllLayouts<A2, float, Bias<float>>, AllLayouts<A2, int8_t, Bias<int32_t>>,
                   Set<Gemm<A2, half, ElementC<float>, Bias<float>>, Gemm<A2, bfloat16_t, ElementC<float>>>,
                   AllLayouts<Arch::Cpu, half, Bias<half>>,
                   Set<Gemm<Arch::Cpu, bfloat16_t, ElementC<float>, Bias<bfloat16_t>>, Gemm<Arch::Cpu, float>,
                       Gemm<Arch::Cpu, int8_t, Bias<int32_t>>>>;

template <class Matmuls>
class EveryType : public testing::Test {
};
TYPED_TEST_SUITE(EveryType, Descriptions, );

TYPED_TEST(EveryType, RandomShapes)
{
    TypeParam::ForEach([](auto gemm) { EXPECT_TRUE(gemm.MultipliesRandomShapes(40, 300, 600)); });
}

TYPED_TEST(EveryType, EmptyAndSingleExtents)
{
    TypeParam::ForEach([](auto gemm) {
        constexpr int64_t kSizes[] = {0, 1, 37};
        for (int i = 0; i < 27; ++i)
            EXPECT_TRUE(gemm.Multiplies(gemm.Case(kSizes[i % 3], kSizes[i / 3 % 3], kSizes[i / 9])));
    });
}

TYPED_TEST(EveryType, OneRowAndOneColumnTails)
{
    TypeParam::ForEach([](auto gemm) { EXPECT_TRUE(gemm.Multiplies(gemm.Case(129, 257, 1025), {}, 1)); });
}

TYPED_TEST(EveryType, PitchesBeyond16BitsAndOffsetsBeyond32)
{
    TypeParam::ForEach([](auto gemm) {
        for (const int64_t pad : {int64_t{65535 - 40}, int64_t{65536 - 40}, int64_t{1} << 26}) {
            GemmCase problem = gemm.Case(40, 40, 40);
            problem.padA = problem.padB = problem.padC = pad;
            problem.skew = 1;
            EXPECT_TRUE(gemm.Multiplies(problem));
        }
    });
}

// On-chip memory starts as NaN, and so do the bytes after each input.
TEST(FieldReport, StaleNansNeverReachTheProduct)
{
    using Fp16 = Harness<Gemm<A2, half>>;
    GemmCase problem = Fp16::Case(64, 128, 200);
    problem.wholeNumbers = true;
    EXPECT_TRUE(Fp16::Multiplies(problem));
}

TEST(FieldReport, OneUnalignedRowWithBias)
{
    using Fp16 = Harness<Gemm<A2, half, Bias<half>>>;
    EXPECT_TRUE(Fp16::Multiplies(Fp16::Case(1, 105, 107)));
}

} // namespace
} // namespace kukri::test
