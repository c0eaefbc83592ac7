// Built for the 950 and for the 910: every layout of each type that the chip multiplies, and an epilogue.
#include "gemm/harness.hpp"
#include "vector/support.hpp"

namespace kukri::test {
namespace {

using Chip = Arch::Npu;

template <class Matmul>
void CheckShapes()
{
    using Trial = Harness<Matmul>;
    EXPECT_TRUE(Trial::MultipliesRandomShapes(16, 300, 600));
    constexpr int64_t kSizes[] = {0, 1, 37};
    for (int i = 0; i < 27; ++i)
        EXPECT_TRUE(Trial::Multiplies(Trial::Case(kSizes[i % 3], kSizes[i / 3 % 3], kSizes[i / 9])));
    EXPECT_TRUE(Trial::Multiplies(Trial::Case(257, 257, 1025), {}, 1));
    GemmCase apart = Trial::Case(40, 40, 40);
    apart.padA = apart.padB = apart.padC = int64_t{1} << 26;
    apart.skew = 1;
    EXPECT_TRUE(Trial::Multiplies(apart));
}

/// Between them, these two lay each operand both ways.
template <class T, class... Options>
void CheckLayouts()
{
    if constexpr (Chip::kMultiplies<T>) {
        CheckShapes<Gemm<Chip, T, Options...>>();
        CheckShapes<Gemm<Chip, T, LayoutA<ColumnMajor>, LayoutB<ColumnMajor>, Options...>>();
    } else {
        GTEST_SKIP() << "the chip lacks this type";
    }
}

TEST(Chip, Half) { CheckLayouts<half, Bias<half>>(); }
TEST(Chip, Int8) { CheckLayouts<int8_t, Bias<int32_t>>(); }
TEST(Chip, Float) { CheckLayouts<float, Bias<float>>(); }
TEST(Chip, HalfToFloat) { CheckShapes<Gemm<Chip, half, ElementC<float>>>(); }

TEST(Chip, EpilogueWithAnInputAndASecondOutput)
{
    for (const GemmShape& shape : {GemmShape{5, 7, 0}, {1, 105, 107}, {300, 2, 90}, {513, 257, 70}, {390, 530, 50}}) {
        const int64_t m = shape.m, n = shape.n, k = shape.k;
        const Array<Chip, half> a(m * k, 1), b(k * n, 2), bias(n, 3), residual(m * n, 4);
        const Result<Chip, half> c(m * n);
        const Result<Chip, float> before(m * n);
        const auto epilogue =
            Gelu(Save(Output(before.Data(), {m, n}), acc + PerColumn(bias.Data(), n))) + Input(residual.Data(), {m, n});
        using Matmul = Gemm<Chip, half, Epilogue<decltype(epilogue)>>;
        Matmul::Arguments args{{shape, a.Data(), b.Data(), c.Data()}, epilogue};
        args.cores = static_cast<int>(m % 2); // with one, the ring comes round
        const Status status = Matmul{}(args);
        const auto sum = [&](int64_t i) {
            double total = bias[i % n];
            for (int64_t j = 0; j < k; ++j) total += a[i / n * k + j] * b[j * n + i % n];
            return Expected{total, 0x1p-21 * (k + 8)};
        };
        EXPECT_TRUE(before.Matches(status, sum)) << m;
        EXPECT_TRUE(c.Matches(status, [&](int64_t i) {
            return Expected{ExactGelu(sum(i).value) + residual[i], 2 * sum(i).error};
        })) << m;
    }
}

} // namespace
} // namespace kukri::test
