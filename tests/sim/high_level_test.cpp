// The high-level vector calls against their formulas in double.
#include "sim/vector/shapes.hpp"
#include "tiling/tiling_api.h"

namespace kukri::test {
namespace {

using namespace AscendC;

template <class T>
class HighLevel : public testing::Test {
};
using FloatTypes = testing::Types<half, float>;
TYPED_TEST_SUITE(HighLevel, FloatTypes);

LocalTensor<uint8_t> Scratch() { return {TPosition::VECCALC, Model::kBytes, 1024}; }

template <class T>
void CheckFunction(double (*formula)(double x, double y),
                   void (*call)(LocalTensor<T>, LocalTensor<T>, LocalTensor<T>, uint32_t))
{
    Model::CheckVector(2, [&](Model& model) {
        const auto dst = Region<T>(model, 0);
        const auto a = Region<T>(model, 1);
        const auto b = Region<T>(model, 2);
        const auto count = static_cast<uint32_t>(model.Pick(100, 300));
        model.Fill(a.second, count, -40, 40);
        model.Fill(b.second, count, 1, 20);
        call(dst.first, a.first, b.first, count);
        for (uint32_t i = 0; i < count; ++i)
            Model::Expect(dst.second, i, formula(a.second.before[i], b.second.before[i]), 8 * kEpsilon<T>, 1);
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHECK(formula, ...)                                                                                  \
    CheckFunction<T>([]([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return formula; }, \
                     [](auto dst, [[maybe_unused]] auto a, [[maybe_unused]] auto b, uint32_t n) { __VA_ARGS__; })
#define CHECK_STANDARD(Name, formula) CHECK(formula, Name(dst, a, Scratch(), n))
// NOLINTEND(bugprone-macro-parentheses)

double Logistic(double x) { return 1 / (1 + std::exp(-x)); }
double TanhGelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

TYPED_TEST(HighLevel, Maths)
{
    using T = TypeParam;
    CHECK_STANDARD(Sin, std::sin(x));
    CHECK_STANDARD(Cos, std::cos(x));
    CHECK_STANDARD(Tan, std::tan(x));
    CHECK_STANDARD(Asin, std::asin(x));
    CHECK_STANDARD(Acos, std::acos(x));
    CHECK_STANDARD(Atan, std::atan(x));
    CHECK_STANDARD(Sinh, std::sinh(x));
    CHECK_STANDARD(Cosh, std::cosh(x));
    CHECK_STANDARD(Tanh, std::tanh(x));
    CHECK_STANDARD(Asinh, std::asinh(x));
    CHECK_STANDARD(Acosh, std::acosh(x));
    CHECK_STANDARD(Atanh, std::atanh(x));
    CHECK_STANDARD(Erf, std::erf(x));
    CHECK_STANDARD(Erfc, std::erfc(x));
    CHECK_STANDARD(Lgamma, std::lgamma(x));
    CHECK_STANDARD(Log2, std::log2(x));
    CHECK_STANDARD(Trunc, std::trunc(x));
    CHECK_STANDARD(Frac, x - std::trunc(x));
    CHECK_STANDARD(Sign, (x > 0) - (x < 0));
    CHECK_STANDARD(Floor, std::floor(x));
    CHECK_STANDARD(Ceil, std::ceil(x));
    CHECK_STANDARD(Round, std::nearbyint(x));
    CHECK((std::lgamma(y + 1e-5) - std::lgamma(y - 1e-5)) / 2e-5, Digamma(dst, b, n));
    CHECK(std::log(x), Log(dst, a, n));
    CHECK(std::log10(x), Log10(dst, a, n));
    CHECK(std::exp(x), Exp<T, 12>(dst, a, n));
    CHECK(std::pow(y, x), Power(dst, b, a, n));
    CHECK(x * x, Power(dst, a, T(2.0F), Scratch(), n));
    CHECK(std::exp2(x), Power(dst, T(2.0F), a, n));
    CHECK(std::fmod(x, y), Fmod(dst, a, b, n));
    CHECK(std::min(x, 1.5), ClampMax(dst, a, 1.5F, n));
    CHECK(std::max(x, 1.5), ClampMin(dst, a, Scratch(), 1.5F, n));
}

TYPED_TEST(HighLevel, Activations)
{
    using T = TypeParam;
    CHECK_STANDARD(Sigmoid, Logistic(x));
    CHECK_STANDARD(Gelu, TanhGelu(x));
    CHECK_STANDARD(FasterGelu, Logistic(1.702 * x) * x);
    CHECK_STANDARD(
        FasterGeluV2,
        (0.5 + (x < 0 ? -1 : 1) * (0.5 - 0.1444 * std::pow(std::min(0.7071 * std::abs(x), 1.769) - 1.769, 2))) * x);
    CHECK(Logistic(x) * x, Silu(dst, a, n));
    CHECK(Logistic(1.5 * x) * x, Swish(dst, a, n, 1.5F));
    CHECK(Logistic(2 * y) * y * x, SwiGLU(dst, a, b, 2.0F, n));
    CHECK(TanhGelu(x) * y, GeGLU(dst, b, a, n));
    CHECK(std::max(x, 0.0) * y, ReGlu(dst, b, a, n));
}

TEST(HighLevel, OnIntegers)
{
    Model::CheckVector(3, [](Model& model) {
        const auto dst = Region<int32_t>(model, 0);
        const auto a = Region<int32_t>(model, 1);
        model.Fill(a.second, 100, -9, 9);
        Power(dst.first, a.first, 3, 100);
        Arange(dst.first[104], 5, -2, 50);
        Xor(dst.first[160].ReinterpretCast<uint16_t>(), a.first.ReinterpretCast<uint16_t>(),
            a.first[8].ReinterpretCast<uint16_t>(), 32);
        for (int i = 0; i < 100; ++i) Model::Expect(dst.second, i, std::pow(a.second.before[i], 3));
        for (int i = 0; i < 50; ++i) dst.second.expected[104 + i] = 5 - 2 * i;
        for (int i = 0; i < 16; ++i) dst.second.expected[160 + i] = a.second.before[i] ^ a.second.before[8 + i];
    });
}

/// A random matrix whose rows are padded to whole blocks, and tensors to go with it.
template <class T>
struct Rows {
    static constexpr uint32_t kBlock = 32 / sizeof(T);

    explicit Rows(Model& model) : m(model.Pick(1, 9)), k(model.Pick(1, 100)), pitch(Up(k, kBlock))
    {
        for (int i = 0; i < 10; ++i) {
            std::tie(tensors[i], views[i]) = model.Local<T>(TPosition::VECCALC, i * 4096);
            model.Fill(views[i], m * pitch + 160, i == 0 ? -40 : 1, 40);
        }
    }

    double At(int tensor, int64_t row, int64_t col) const { return views[tensor].before[row * pitch + col]; }
    double Sum(int64_t row, const std::function<double(double x, int64_t col)>& term) const
    {
        double sum = 0;
        for (int64_t col = 0; col < k; ++col) sum += term(At(0, row, col), col);
        return sum;
    }

    void Expect(int tensor, int64_t index, double value, double floor = 1) const
    {
        Model::Expect(views[tensor], index, value, 16 * kEpsilon<T>, floor);
    }
    /// Tensor 1 is the result, whose padding is unspecified.
    void ExpectRow(int64_t row, const std::function<double(double x, int64_t col)>& formula, double floor = 1) const
    {
        std::copy_n(views[1].real + row * pitch, pitch, views[1].expected + row * pitch);
        for (int64_t col = 0; col < k; ++col) Expect(1, row * pitch + col, formula(At(0, row, col), col), floor);
    }
    void ExpectBlock(int tensor, int64_t row, double value, double floor = 1) const
    {
        for (int64_t i = 0; i < kBlock; ++i) Expect(tensor, row * kBlock + i, value, floor);
    }

    uint32_t m, k, pitch;
    LocalTensor<T> tensors[10];
    Model::View<T> views[10];
};

TYPED_TEST(HighLevel, TheSoftMaxFamily)
{
    using T = TypeParam;
    Model::CheckVector(42, [](Model& model) {
        const Rows<T> p(model);
        const LocalTensor<T>* t = p.tensors;
        const SoftMaxShapeInfo shape{p.m, p.pitch, p.m, p.k};
        const SoftMaxTiling tiling;
        const int64_t kind = model.Pick(0, 6);
        if (kind == 0) SoftMax(t[1], t[2], t[3], t[0], Scratch(), tiling, shape);
        if (kind == 1) SoftmaxFlashV2<T, false>(t[1], t[2], t[3], t[0], t[4], t[5], t[6], tiling, shape);
        if (kind == 2) SoftmaxFlashV2<T, true>(t[1], t[2], t[3], t[0], t[4], t[5], t[6], tiling, shape);
        if (kind == 3) LogSoftMax(t[1], t[2], t[3], t[0], Scratch(), LogSoftMaxTiling{}, shape);
        if (kind == 4) SimpleSoftMax(t[1], t[5], t[6], t[0], tiling, shape);
        if (kind >= 5) SoftmaxGrad(t[1], t[0], t[7], tiling, kind == 6, shape);

        for (int64_t row = 0; row < p.m; ++row) {
            const double inSum = p.views[5].before[row * p.kBlock], inMax = p.views[6].before[row * p.kBlock];
            double max = kind == 2 || kind == 4 ? inMax : -INFINITY;
            for (int64_t col = 0; kind != 4 && col < p.k; ++col) max = std::max(max, p.At(0, row, col));
            const double sum = p.Sum(row, [&](double x, int64_t /*col*/) { return std::exp(x - max); }) +
                               (kind == 2 ? std::exp(inMax - max) * inSum : 0);
            const double dot = p.Sum(row, [&](double x, int64_t col) { return x * p.At(7, row, col); });
            if (kind < 4) p.ExpectBlock(2, row, sum);
            if (kind < 4) p.ExpectBlock(3, row, max);
            if (kind == 2) p.ExpectBlock(4, row, std::exp(inMax - max));
            if (kind == 6) p.ExpectBlock(1, row, dot);
            if (kind == 6) continue;
            p.ExpectRow(
                row,
                [&](double x, int64_t col) {
                    const double e = std::exp(x - max);
                    return std::array{
                        e / sum, e, e, std::log10(e / sum), e / inSum, (x - dot) * p.At(7, row, col)}[kind];
                },
                kind == 3 || kind == 5 ? 1 : 1e-4);
        }
    });
}

TYPED_TEST(HighLevel, Norms)
{
    using T = TypeParam;
    Model::CheckVector(20, [](Model& model) {
        const Rows<T> p(model);
        const LocalTensor<T>* t = p.tensors;
        const bool centres = model.Pick(0, 1) == 1;
        LayerNormTiling layer;
        RmsNormTiling rms;
        GetLayerNormNDTilingInfo(ge::Shape({1, p.m, p.pitch, p.k}), 1024, sizeof(T), false, layer);
        ASSERT_TRUE(GetRmsNormTilingInfo(ge::Shape({p.m, 1, p.pitch}), ge::Shape({p.m, 1, p.k}), 1024, sizeof(T), rms));
        centres ? LayerNorm(t[1], t[2], t[3], t[0], t[4], t[5], 0.125F, layer)
                : RmsNorm(t[1], t[0], t[4], Scratch(), 0.125F, rms);
        for (int64_t row = 0; row < p.m; ++row) {
            const double mean = centres ? p.Sum(row, [](double x, int64_t /*col*/) { return x; }) / p.k : 0;
            const double variance =
                p.Sum(row, [&](double x, int64_t /*col*/) { return (x - mean) * (x - mean); }) / p.k;
            p.ExpectRow(
                row,
                [&](double x, int64_t col) {
                    return (x - mean) / std::sqrt(variance + 0.125) * p.At(4, 0, col) + (centres ? p.At(5, 0, col) : 0);
                },
                4);
            if (centres) p.Expect(2, row, mean);
            if (centres) p.Expect(3, row, variance);
        }
    });
}

TYPED_TEST(HighLevel, RunningSums)
{
    using T = TypeParam;
    static constexpr CumSumConfig kDown{false, false, false};
    Model::CheckVector(5, [](Model& model) {
        const Rows<T> p(model);
        const LocalTensor<T>* t = p.tensors;
        model.Fill(p.views[0], p.m * p.pitch, -4, 4);
        CumSum(t[1], t[2], t[0], {p.m, p.pitch});
        CumSum<T, kDown>(t[3], t[4], t[0], Scratch(), {p.m, p.pitch});
        std::vector<double> down(p.pitch);
        for (int64_t row = 0; row < p.m; ++row) {
            double along = 0;
            for (int64_t col = 0; col < p.pitch; ++col) {
                p.Expect(1, row * p.pitch + col, along += p.At(0, row, col));
                p.Expect(3, row * p.pitch + col, down[col] += p.At(0, row, col));
                if (row + 1 == p.m) p.Expect(2, col, along);
            }
        }
    });
}

TYPED_TEST(HighLevel, BroadcastsAndReductions)
{
    using T = TypeParam;
    Model::CheckVector(15, [](Model& model) {
        const Rows<T> p(model);
        const LocalTensor<T>* t = p.tensors;
        const uint32_t matrix[] = {p.m, p.k}, padded[] = {p.m, p.pitch}, column[] = {p.m, 1}, line[] = {1, p.pitch};
        Broadcast<T, 2, 1>(t[1], t[0], matrix, column);
        BroadCast<T, 2, 0>(t[2], t[0], padded, line, Scratch());
        Sum(t[3], t[0], {p.m, p.pitch, p.k});
        Mean<T, float>(t[4], t[0], Scratch(), {p.m, p.pitch, p.k});
        ReduceMax<T, Pattern::Reduce::RA>(t[5], t[0], matrix, true);
        for (int64_t i = 0; i < p.m * p.k; ++i) p.views[1].expected[i] = p.views[0].before[i / p.k];
        for (int64_t i = 0; i < p.m * p.pitch; ++i) p.views[2].expected[i] = p.views[0].before[i % p.pitch];
        std::copy_n(p.views[0].before, p.k, p.views[5].expected);
        for (int64_t row = 0; row < p.m; ++row) {
            const double sum = p.Sum(row, [](double x, int64_t /*col*/) { return x; });
            p.Expect(3, row, sum);
            p.Expect(4, row, sum / p.k);
            for (int64_t col = 0; col < p.k; ++col)
                p.views[5].expected[col] = std::max<float>(p.views[5].expected[col], p.At(0, row, col));
        }
        if constexpr (std::is_same_v<T, float>) {
            ReduceSum<T, Pattern::Reduce::AR>(t[6], t[0], Scratch(), matrix, true);
            ReduceProd<T, Pattern::Reduce::RA>(t[7], t[0], matrix, true);
            std::copy_n(p.views[3].expected, p.m, p.views[6].expected);
            for (int64_t col = 0; col < p.k; ++col) {
                double product = 1;
                for (int64_t row = 0; row < p.m; ++row) product *= p.At(0, row, col);
                p.Expect(7, col, product);
            }
        }
    });
}

double InHalf(double value) { return Narrow<half>(value); }

TEST(HighLevel, Quantisation)
{
    Model::CheckVector(6, [](Model& model) {
        const auto values = Region<float>(model, 0);
        const auto scales = model.Local<half>(TPosition::VECCALC, kRegion + 4096);
        const auto sums = model.Local<int32_t>(TPosition::VECCALC, kRegion);
        const auto bytes = Region<int8_t>(model, 2);
        const auto restored = Region<half>(model, 3);
        const auto scaled = Region<float>(model, 4);
        model.Fill(values.second, 320, -900, 900);
        model.Fill(scales.second, 128, -9, 9);
        model.Fill(sums.second, 64, -99999, 99999);

        AscendQuant(bytes.first, values.first, 1.3F, 0.7F, 256);
        for (int i = 0; i < 256; ++i)
            Model::Expect(
                bytes.second, i,
                std::clamp(std::rint(InHalf(InHalf(InHalf(values.second.before[i]) * InHalf(1.3)) + InHalf(0.7))),
                           -128.0, 127.0));

        LocalTensor<int8_t> weights = bytes.first;
        weights.SetSize(256);
        const bool transposed = model.Pick(0, 1) == 1;
        transposed ? AscendAntiQuant<int8_t, half, true>(restored.first, weights, scales.first[64], scales.first, 64,
                                                         {4, 2, 4, 2})
                   : AscendAntiQuant<int8_t, half, false>(restored.first, weights, scales.first[64], scales.first,
                                                          Scratch(), 8, {2, 32, 2, 32});
        for (int i = 0; i < 256; ++i) {
            const int entry = transposed ? i / 32 : i / 128 * 32 + i % 32;
            Model::Expect(restored.second, i,
                          InHalf(static_cast<double>(bytes.second.expected[i]) + scales.second.before[64 + entry]) *
                              scales.second.before[entry]);
        }

        AscendDequant(scaled.first, sums.first, values.first, DequantParams{4, 16, 16});
        for (int i = 0; i < 64; ++i)
            Model::Expect(scaled.second, i, static_cast<double>(sums.second.before[i]) * values.second.before[i % 16]);
    });
}

} // namespace
} // namespace kukri::test
