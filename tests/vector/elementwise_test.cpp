// Expressions as kernels: shapes, strides, types, custom operations and bad arguments.
#include "vector/support.hpp"

namespace kukri::test {
namespace {

template <class ArchTag>
struct ElementwiseTest : testing::Test {
};
TYPED_TEST_SUITE(ElementwiseTest, Archs, );

template <class ArchTag, class T>
void CheckAdd(int64_t size, int cores = 0)
{
    const Array<ArchTag, T> a(size, 1, 50), b(size, 2, 50);
    const Result<ArchTag, T> c(size);
    EXPECT_TRUE(c.Matches(Elementwise<ArchTag>{nullptr, cores}(Output(c.Data(), {size}),
                                                               Input(a.Data(), {size}) + Input(b.Data(), {size})),
                          [&](int64_t i) {
                              return Expected{a[i] + b[i], 0x1p-17};
                          }))
        << size;
}

TYPED_TEST(ElementwiseTest, AnyLengthAndType)
{
    for (const int64_t size : {0, 1, 18, 255, 4097, 100003}) {
        CheckAdd<TypeParam, half>(size);
        CheckAdd<TypeParam, bfloat16_t>(size, 1);
        CheckAdd<TypeParam, float>(size, 3);
        CheckAdd<TypeParam, int8_t>(size);
        CheckAdd<TypeParam, int32_t>(size);
    }
}

TEST(ElementwiseOnCpu, StreamsALargeOutput) { CheckAdd<Arch::Cpu, float>(9000001); }

/// A view of some memory that broadcasts to `shape`, with its dimensions in any order, direction and spacing.
struct RandomView {
    RandomView(const Extents& whole, std::mt19937& random, bool output) : shape(whole), strides(whole)
    {
        int order[] = {5, 4, 3, 2, 1, 0};
        if (random() % 3 == 0) std::shuffle(order + (output ? 1 : 0), std::end(order), random);
        for (const int place : order) {
            const bool fixed = output && place == Extents::kCols;
            if (!output && random() % 4 == 0) shape.at[place] = 1;
            size *= !fixed && place == order[0] && random() % 4 == 0 ? 2 : 1;
            const bool backwards = !fixed && random() % 6 == 0;
            strides.at[place] = backwards ? -size : size;
            start += backwards ? size * (shape.at[place] - 1) : 0;
            size = size * shape.at[place] + (random() % 4 == 0 ? 3 : 0);
        }
    }

    int64_t Offset(const Extents& whole, int64_t index) const
    {
        int64_t offset = start;
        for (int place = Extents::kCols; place >= 0; index /= whole.at[place--])
            offset += index % whole.at[place] % shape.at[place] * strides.at[place];
        return offset;
    }

    Extents shape, strides;
    int64_t start = 0, size = 1;
};

TYPED_TEST(ElementwiseTest, RandomBroadcastsAndStrides)
{
    std::mt19937 random(7);
    for (int round = 0; round < 120; ++round) {
        Extents shape;
        for (unsigned rank = random() % 7; rank > 0; --rank) {
            const int64_t room = 12000 / shape.Product();
            shape.Append(1 + static_cast<int64_t>(random() % Min(room, random() % 3 == 0 ? room : 5)));
        }
        const RandomView va(shape, random, false), vb(shape, random, false), vc(shape, random, false),
            vy(shape, random, true);
        const Array<TypeParam, half> a(va.size, 1);
        const Array<TypeParam, float> b(vb.size, 2);
        const Array<TypeParam, int8_t> c(vc.size, 3, 100);
        const Result<TypeParam, float> y(vy.size);
        std::vector<Expected> expected(vy.size, y.Untouched());
        for (int64_t i = 0; i < shape.Product(); ++i) {
            const double first = a[va.Offset(shape, i)], second = b[vb.Offset(shape, i)];
            expected[vy.Offset(shape, i)] = {(first < second ? first : 2 * second) - c[vc.Offset(shape, i)], 0};
        }
        const auto first = Input(a.Data() + va.start, va.shape, va.strides);
        const auto second = Input(b.Data() + vb.start, vb.shape, vb.strides);
        const Status status = Elementwise<TypeParam>{nullptr, round % 4}(
            Output(y.Data() + vy.start, shape, vy.strides),
            Select(first < second, first, 2 * second) - Input(c.Data() + vc.start, vc.shape, vc.strides));
        ASSERT_TRUE(y.Matches(status, [&](int64_t i) { return expected[i]; }))
            << "round " << round << ", shape " << shape.Text();
    }
}

TYPED_TEST(ElementwiseTest, ComparisonsFollowIeee)
{
    const Array<TypeParam, float> a(std::vector<float>{1, 2, 3, NAN}), b(std::vector<float>{2, NAN});
    const auto x = PerColumn(a.Data(), 4);
    const auto y = PerRow(b.Data(), 2);
    const auto bit = [](const auto& condition, int place) { return Select(condition, 1 << place, 0); };
    const Result<TypeParam, int32_t> out(8);
    const auto all = bit(x < y, 0) + bit(x <= y, 1) + bit(x == y, 2) + bit(x != y, 3) + bit(x >= y, 4) + bit(x > y, 5) +
                     bit(1 < x && !(x >= 3), 6) + bit(x == 1 || y == 2, 7);
    EXPECT_TRUE(out.Matches(Elementwise<TypeParam>{}(Output(out.Data(), {2, 4}), all), [&](int64_t i) {
        const double p = a[i % 4], q = b[i / 4];
        double sum = 0;
        for (const bool holds : {p == 1 || q == 2, 1 < p && p<3, p> q, p >= q, p != q, p == q, p <= q, p < q})
            sum = 2 * sum + holds;
        return Expected{sum, 0};
    }));
}

TYPED_TEST(ElementwiseTest, CastsRoundToEvenAndClamp)
{
    const Array<TypeParam, float> x(std::vector<float>{2.5F, 3.5F, -2.5F, 100.50001F, 300, -1e9F, NAN, 1.0004F, 3e9F});
    const Result<TypeParam, int8_t> bytes(9);
    const Result<TypeParam, int32_t> words(9);
    const Result<TypeParam, float> rounded(9);
    const Status status = Elementwise<TypeParam>{}(
        Output(rounded.Data(), {9}),
        Cast<bfloat16_t>(Save(Output(bytes.Data(), {9}), Save(Output(words.Data(), {9}), Input(x.Data(), {9})))));
    const auto whole = [&](double least, double most) {
        return [&x, least, most](int64_t i) {
            return Expected{std::isnan(x[i]) ? 0 : std::clamp(std::nearbyint(x[i]), least, most), 0};
        };
    };
    EXPECT_TRUE(bytes.Matches(status, whole(-128, 127)));
    EXPECT_TRUE(words.Matches(status, whole(INT32_MIN, INT32_MAX)));
    EXPECT_TRUE(rounded.Matches(status, [&](int64_t i) {
        return Expected{static_cast<float>(bfloat16_t(x.host[i])), 0};
    }));
}

struct Hypotenuse {
    template <class X>
    KUKRI_DEVICE auto operator()(const X& x, const X& y) const
    {
        return Sqrt(x * x + y * y);
    }
};

/// a - tanh(b) * factor
struct OnTiles {
    static constexpr int kTemporaries = 4;
    float factor;

    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& out, const Tile& a, const Tile& b, const Spare& spare) const
    {
        Tanh(Get<0>(spare), b, Skip<1>(spare));
        Mul(out, Get<0>(spare), factor);
        Sub(out, a, out);
    }
};

TYPED_TEST(ElementwiseTest, CustomOperationsNest)
{
    constexpr int64_t kRows = 37, kCols = 300;
    const Array<TypeParam, half> a(kRows * kCols, 1), b(kRows, 2);
    const Result<TypeParam, float> y(kRows * kCols);
    const auto x = Input(a.Data(), {kRows, kCols});
    const Status status =
        Elementwise<TypeParam>{}(Output(y.Data(), {kRows, kCols}),
                                 Apply(OnTiles{3}, PerRow(b.Data(), kRows), Apply(Hypotenuse{}, 1 - x, 2) / 4));
    EXPECT_TRUE(y.Matches(status, [&](int64_t i) {
        return Expected{b[i / kCols] - 3 * std::tanh(std::hypot(1 - a[i], 2) / 4), 0x1p-19};
    }));
}

/// Each element less the mean of its row of the tile.
struct Centre {
    static constexpr int kTemporaries = 2;

    template <class Tile, class Spare>
    KUKRI_DEVICE void Compute(const Tile& out, const Tile& x, const Spare& spare) const
    {
        Mul(out, ReduceRows<Reduction::Sum>(Get<0>(spare), x, Skip<1>(spare)), 1 / static_cast<float>(x.cols));
        Sub(out, x, out);
    }
};

TYPED_TEST(ElementwiseTest, ATileReducesAndBroadcasts)
{
    constexpr int64_t kRows = 50, kCols = 20, kPitch = 21; // the gap keeps the rows from being joined
    const Array<TypeParam, float> x(kRows * kPitch, 1);
    const Result<TypeParam, float> y(kRows * kCols);
    EXPECT_TRUE(y.Matches(Elementwise<TypeParam>{}(Output(y.Data(), {kRows, kCols}),
                                                   Apply(Centre{}, Input(x.Data(), {kRows, kCols}, {kPitch, 1}))),
                          [&](int64_t i) {
                              double mean = 0;
                              for (int64_t col = 0; col < kCols; ++col) mean += x[i / kCols * kPitch + col] / kCols;
                              return Expected{x[i / kCols * kPitch + i % kCols] - mean, 0x1p-22};
                          }));
}

template <class ArchTag>
struct KernelAxpy : VectorLoop<KernelAxpy<ArchTag>, ArchTag, half, half, float> {
    using Tile = VectorTile<ArchTag>;
    float factor = 3;

    KUKRI_DEVICE void Compute(const Tile& z, const Tile& x, const Tile& y) const
    {
        Mul(z, x, factor);
        Add(z, z, y);
    }
};

__global__ __vector__ void OwnKernel(GM_ADDR z, GM_ADDR x, GM_ADDR y, int64_t length)
{
    const AscendC::TPipe pipe;
    KernelAxpy<Arch::Npu> op;
    op.Init(length, z, x, y);
    op.Process();
}

TYPED_TEST(ElementwiseTest, InitAndProcess)
{
    constexpr int64_t kSize = 50001;
    const Array<TypeParam, half> x(kSize, 1);
    const Array<TypeParam, float> y(kSize, 2);
    const auto expected = [&](int64_t i) { return Expected{3 * x[i] + y[i], 0x1p-22}; };
    const Result<TypeParam, half> z(kSize), own(kSize);
    KernelAxpy<TypeParam> op;
    op.Init(kSize, z.Data(), x.Data(), y.Data());
    EXPECT_TRUE(z.Matches(op.Launch(), expected));
    if constexpr (std::is_same_v<TypeParam, Arch::Npu>) {
        sim::Launch({sim::kVectorKernel, 3}, OwnKernel, (GM_ADDR)own.Data(), (GM_ADDR)x.Data(), (GM_ADDR)y.Data(),
                    kSize);
        EXPECT_TRUE(own.Matches({}, expected));
    }
}

TYPED_TEST(ElementwiseTest, WorksInPlace)
{
    constexpr int64_t kSize = 30000;
    const Result<TypeParam, float> x(kSize);
    const auto in = Input(x.Data(), {kSize});
    EXPECT_TRUE(x.Matches(Elementwise<TypeParam>{nullptr, 1}(Output(x.Data(), {kSize}), in * 2 + in), [&](int64_t) {
        return Expected{3 * x.Untouched().value, 0};
    }));
}

TYPED_TEST(ElementwiseTest, BadArgumentsAreNamed)
{
    const Result<TypeParam, float> a(100), b(100);
    const auto run = [](const OutputArray<float>& y, const InputArray<float>& x) {
        return Elementwise<TypeParam>{}(y, x + 1);
    };
    const auto y = Output(a.Data(), {4, 5});
    float* const x = b.Data();
    EXPECT_THAT(run(y, Input(x, {3, 5})), FailsWith("input 1 has shape (3, 5), which does not broadcast to (4, 5)"));
    EXPECT_THAT(run(y, Input(x, {2, 4, 5})), FailsWith("does not broadcast"));
    EXPECT_THAT(run(y, Input(x, {4, 5}, {1})), FailsWith("input 1 has 2 extents, but 1 strides"));
    EXPECT_THAT(run(y, Input(static_cast<float*>(nullptr), {5})), FailsWith("input 1 is null"));
    EXPECT_THAT(run(y, Input(a.Data() + 1, {4, 5})), FailsWith("output 1 overlaps input 1"));
    EXPECT_THAT(run(y, Input(a.Data(), {5})), FailsWith("output 1 overlaps input 1"));
    EXPECT_THAT(run(Output(a.Data(), {4, 5}, {1, 4}), Input(x, {5})), FailsWith("last stride is 4"));
    EXPECT_THAT(run(Output(a.Data(), {4, 5}, {3, 1}), Input(x, {5})), FailsWith("overlaps itself"));
    EXPECT_THAT(run(Output(a.Data(), {-4, 5}), Input(x, {5})), FailsWith("no extent may be negative"));
    EXPECT_THAT(run(Output(a.Data(), {INT64_MAX, 5}), Input(x, {5})), FailsWith("more than 2^56"));
    EXPECT_TRUE(run(Output(a.Data(), {4, 5}, {10, 1}), Input(a.Data() + 5, {4, 5}, {10, 1})).Ok());
    EXPECT_TRUE(Runtime<TypeParam>::Synchronize().Ok());
}

} // namespace
} // namespace kukri::test
