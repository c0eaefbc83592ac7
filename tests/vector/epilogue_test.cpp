// GEMMs with epilogues and masks, against fp64.
#include "kukri/sim/profile.hpp"
#include "vector/support.hpp"

namespace kukri::test {
namespace {

template <class ArchTag>
struct EpilogueTest : testing::Test {
};
TYPED_TEST_SUITE(EpilogueTest, Archs, );

// On the CPU these take every path: tiny, dot products, swapped roles, slices of K, and several blocks of K.
constexpr GemmShape kShapes[] = {{0, 4, 4},    {5, 7, 0},      {1, 105, 107},  {300, 2, 90},  {20, 30, 40},
                                 {500, 9, 70}, {16, 24, 4200}, {390, 530, 50}, {70, 200, 900}};

template <class ArchTag, class T>
struct Operands {
    Operands(const GemmShape& size, int products = 1)
        : shape(size), wide(products * size.n), a(size.m * size.k, 1, kReach), b(size.k * wide, 2, kReach)
    {
    }

    Expected Sum(int64_t index, int product = 0) const
    {
        double sum = 0, largest = 0;
        for (int64_t k = 0; k < shape.k; ++k) {
            sum += a[index / shape.n * shape.k + k] * b[k * wide + product * shape.n + index % shape.n];
            largest = std::max(largest, std::abs(sum));
        }
        return {sum, 0x1p-24 * (largest + 2) * (8 + 8 * std::sqrt(shape.k))};
    }

    static constexpr float kReach = std::is_integral_v<T> ? 100 : 1;
    GemmShape shape;
    int64_t wide;
    Array<ArchTag, T> a, b;
};

TYPED_TEST(EpilogueTest, BiasGeluResidualAndAnExtraOutput)
{
    for (const GemmShape& shape : kShapes) {
        const int64_t m = shape.m, n = shape.n;
        const Operands<TypeParam, half> in(shape);
        const Array<TypeParam, half> bias(n, 3), residual(m * n, 4);
        const Result<TypeParam, half> c(m * n);
        const Result<TypeParam, float> before(m * n);
        const auto epilogue =
            Gelu(Save(Output(before.Data(), {m, n}), acc + PerColumn(bias.Data(), n))) + Input(residual.Data(), {m, n});
        typename Gemm<TypeParam, half, Epilogue<decltype(epilogue)>>::Arguments args{
            {shape, in.a.Data(), in.b.Data(), c.Data()}, epilogue};
        args.cores = m % 3; // few, so that the ring comes round
        const Status status = Gemm<TypeParam, half, Epilogue<decltype(epilogue)>>{}(args);
        EXPECT_TRUE(before.Matches(status, [&](int64_t i) {
            return Expected{in.Sum(i).value + bias[i % n], in.Sum(i).error};
        })) << m;
        EXPECT_TRUE(c.Matches(status, [&](int64_t i) {
            return Expected{ExactGelu(in.Sum(i).value + bias[i % n]) + residual[i], 2 * in.Sum(i).error};
        })) << m;
    }
}

TYPED_TEST(EpilogueTest, DIsNotReadWhenBetaIsZero)
{
    constexpr int64_t kM = 600, kN = 70;
    const Operands<TypeParam, float> in({kM, kN, 33});
    const Result<TypeParam, float> c(kM * kN);
    const auto run = [&](float beta, const float* d) {
        const auto epilogue = LinearCombination(0.5F, acc, beta, Input(d, {kM, kN}));
        typename Gemm<TypeParam, float, Epilogue<decltype(epilogue)>>::Arguments args{
            {in.shape, in.a.Data(), in.b.Data(), c.Data()}, epilogue};
        args.cores = 1;
        return Gemm<TypeParam, float, Epilogue<decltype(epilogue)>>{}(args);
    };
    EXPECT_TRUE(c.Matches(run(0, nullptr), [&](int64_t i) { return Expected{in.Sum(i).value / 2, in.Sum(i).error}; }));
    EXPECT_TRUE(c.Matches(run(3, c.Data()), [&](int64_t i) {
        return Expected{in.Sum(i).value * 2, 4 * in.Sum(i).error};
    }));
    using Doubled = Gemm<TypeParam, float, Epilogue<decltype(acc * 2)>>;
    EXPECT_THAT(Doubled{}({{in.shape, in.a.Data(), in.b.Data(), c.Data()}}), FailsWith("must come with the arguments"));
    EXPECT_THAT(run(3, nullptr), FailsWith("the epilogue's input 1 is null"));
    EXPECT_THAT(run(3, c.Data() + 1), FailsWith("C overlaps the epilogue's input 1"));
}

TYPED_TEST(EpilogueTest, DequantisesByRowAndColumn)
{
    constexpr int64_t kM = 150, kN = 300;
    const Operands<TypeParam, int8_t> in({kM, kN, 100});
    const Array<TypeParam, float> token(kM, 3, 0.01F), channel(kN, 4, 0.01F);
    const Result<TypeParam, bfloat16_t> c(kM * kN);
    const auto epilogue = acc * PerRow(token.Data(), kM) * PerColumn(channel.Data(), kN);
    using Matmul = Gemm<TypeParam, int8_t, ElementC<bfloat16_t>, Epilogue<decltype(epilogue)>>;
    EXPECT_TRUE(c.Matches(Matmul{}({{in.shape, in.a.Data(), in.b.Data(), c.Data()}, epilogue}), [&](int64_t i) {
        return Expected{in.Sum(i).value * token[i / kN] * channel[i % kN], 0x1p-20};
    }));
}

TYPED_TEST(EpilogueTest, SwiGlu)
{
    for (const GemmShape& shape : kShapes) {
        const int64_t n = shape.n;
        const Operands<TypeParam, bfloat16_t> in(shape, 2);
        const Array<TypeParam, float> bias(2 * n, 3);
        const Result<TypeParam, float> c(shape.m * n);
        using Matmul = Gemm<TypeParam, bfloat16_t, ElementC<float>, Bias<float>, Epilogue<decltype(Silu(gate) * up)>>;
        EXPECT_TRUE(c.Matches(Matmul{}({{shape, in.a.Data(), in.b.Data(), c.Data(), bias.Data()}}), [&](int64_t i) {
            const double left = in.Sum(i).value + bias[i % n], right = in.Sum(i, 1).value + bias[n + i % n];
            return Expected{ExactSilu(left) * right,
                            2 * in.Sum(i).error * std::abs(right) + in.Sum(i, 1).error * (1 + std::abs(left))};
        })) << shape.m;
    }
}

TYPED_TEST(EpilogueTest, BiasAndReluNeedNoVectorCore)
{
    using Matmul = Gemm<TypeParam, half, Bias<half>, Epilogue<decltype(Relu(acc))>>;
    static_assert(Matmul::Kernel::kCores == Cores::Cube);
    const Operands<TypeParam, half> in({1, 105, 107});
    const Array<TypeParam, half> bias(105, 3);
    const Result<TypeParam, half> c(105);
    const typename Matmul::Arguments args{{in.shape, in.a.Data(), in.b.Data(), c.Data(), bias.Data()}};
    EXPECT_EQ(Matmul::GetWorkspaceSize(args), 0U);
    EXPECT_TRUE(c.Matches(Matmul{}(args), [&](int64_t i) {
        return Expected{std::max(in.Sum(i).value + bias[i], 0.0), in.Sum(i).error};
    }));
}

/// Random bits, in blocks of which about `live` percent have any. The bits after a row's last are set.
std::vector<uint8_t> RandomMask(int64_t rows, int64_t cols, int64_t pitch, int64_t block, unsigned live)
{
    std::vector<uint8_t> bits(rows * pitch, 0xFF);
    std::mt19937 random(live);
    std::vector<bool> blocks(CeilDiv(rows, block) * CeilDiv(cols, block));
    std::generate(blocks.begin(), blocks.end(), [&] { return random() % 100 < live; });
    for (int64_t i = 0; i < rows * cols; ++i) {
        if (!blocks[i / cols / block * CeilDiv(cols, block) + i % cols / block] || random() % 2 == 0)
            bits[i / cols * pitch + i % cols / 8] &= ~(1 << i % cols % 8);
    }
    return bits;
}

TYPED_TEST(EpilogueTest, MaskedOutputsAreZero)
{
    using Matmul = Gemm<TypeParam, half, Masked, RuntimeTiles, Epilogue<decltype(acc + 1)>>;
    std::vector<GemmShape> shapes(std::begin(kShapes), std::end(kShapes));
    shapes.insert(shapes.end(), {{700, 1100, 20}, {100, 700, 20}});
    for (const GemmShape& shape : shapes) {
        for (const unsigned live : {0, 30, 100}) {
            const int64_t n = shape.n, pitch = CeilDiv(n, 8) + live % 7;
            const Operands<TypeParam, half> in(shape);
            const Array<TypeParam, uint8_t> mask(RandomMask(shape.m, n, pitch, shape.m == 700 ? 256 : 48, live));
            const Result<TypeParam, half> c(shape.m * n);
            typename Matmul::Arguments args{
                {shape, in.a.Data(), in.b.Data(), c.Data()}, {mask.Data(), shape.m, pitch}, acc + 1};
            args.cores = static_cast<int>(live % 4);
            if (shape.m == 100) args.tiling.l1 = {16, 32, 32};
            ASSERT_TRUE(c.Matches(Matmul{}(args),
                                  [&](int64_t i) {
                                      const bool kept = (mask.host[i / n * pitch + i % n / 8] >> i % n % 8 & 1) != 0;
                                      return kept ? Expected{in.Sum(i).value + 1, in.Sum(i).error} : Expected{0, 0};
                                  }))
                << shape.m << " rows, " << live << "% live";
        }
    }
}

TEST(EpilogueOnCpu, GateAndMaskWithPackedWeights)
{
    constexpr int64_t kM = 1600, kN = 448, kK = 20;
    const Operands<Arch::Cpu, float> in({kM, kN, kK}, 2);
    const PackedWeights<float> weights(in.b.Data(), RowMajor::Dense(kK, 2 * kN));
    const std::vector<uint8_t> mask = RandomMask(kM, kN, kN / 8, 160, 50);
    const Result<Arch::Cpu, float> c(kM * kN);
    using Matmul = Gemm<Arch::Cpu, float, LayoutB<Prepacked>, Masked, Epilogue<decltype(gate - up)>>;
    EXPECT_TRUE(
        c.Matches(Matmul{}({{in.shape, in.a.Data(), &weights, c.Data()}, {mask.data(), kM, kN / 8}}), [&](int64_t i) {
            return (mask[i / 8] >> i % 8 & 1) == 0
                       ? Expected{0, 0}
                       : Expected{in.Sum(i).value - in.Sum(i, 1).value, in.Sum(i).error + in.Sum(i, 1).error};
        }));
}

TEST(EpilogueOnA2, EmptyTilesAreNotMultiplied)
{
    using Matmul = Gemm<Arch::Npu, half, Masked, L1Tile<128, 256, 64>>;
    const Operands<Arch::Npu, half> in({512, 512, 64});
    std::vector<uint8_t> bits(512 * 64);
    bits[300 * 64 + 63] = 0x80;
    const Array<Arch::Npu, uint8_t> mask(bits);
    const Result<Arch::Npu, half> c(512 * 512);
    const sim::ProfileScope profile;
    EXPECT_TRUE(
        c.Matches(Matmul{}({{in.shape, in.a.Data(), in.b.Data(), c.Data()}, {mask.Data(), 512, 64}}), [&](int64_t i) {
            return i == 300 * 512 + 511 ? in.Sum(i) : Expected{0, 0};
        }));
    EXPECT_EQ(profile.Kernels().at(0).flops, 2.0 * 128 * 256 * 64);
}

TEST(EpilogueOnA2, TakesADirtyWorkspaceAndRefusesAShortOne)
{
    using Matmul = Gemm<Arch::Npu, half, Masked>;
    const Operands<Arch::Npu, half> in({100, 100, 10});
    const Array<Arch::Npu, uint8_t> mask(std::vector<uint8_t>(1300, 0xFF));
    const Result<Arch::Npu, half> c(10000);
    Matmul::Arguments args{{in.shape, in.a.Data(), in.b.Data(), c.Data()}, {mask.Data(), 100, 13}};
    const size_t bytes = Matmul::GetWorkspaceSize(args);
    const DeviceArray<Arch::Npu, uint8_t> workspace(bytes);
    args.workspace = {workspace.Data(), bytes};
    EXPECT_TRUE(c.Matches(Matmul{}(args), [&](int64_t i) { return in.Sum(i); }));
    args.workspace.bytes = bytes - 1;
    EXPECT_THAT(Matmul{}(args), FailsWith(Concat("this call needs ", bytes)));
    args.mask.bytesPerRow = 12;
    EXPECT_THAT(Matmul{}(args),
                FailsWith("the mask has 100 rows of 12 bytes; a C of 100x100 needs 100 rows of at least 13"));
}

} // namespace
} // namespace kukri::test
