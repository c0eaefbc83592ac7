// Elementwise arithmetic against its formulas, over random masks, repeats and strides.
#include "sim/vector/shapes.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

using Formula = double (*)(double a, double b, double old);

struct Trial {
    Formula formula;
    double ulps = 0;
    int64_t low = -300, high = 300;
};

/// `issue(dst, a, b, scalar, shape)` makes the call. With a scalar, that is the formula's b.
template <class T, class U>
void Check(const Trial& trial, bool withScalar,
           const std::function<void(LocalTensor<T>, LocalTensor<U>, LocalTensor<U>, U, const Shape&)>& issue)
{
    Model::CheckVector(12, [&](Model& model) {
        const Shape shape(model, {sizeof(T), sizeof(U), sizeof(U)});
        const auto dst = Region<T>(model, 0);
        const auto a = Region<U>(model, 1);
        const auto b = Region<U>(model, 2);
        model.Fill(dst.second, 5000 / sizeof(T), -9, 9);
        model.Fill(a.second, 5000 / sizeof(U), trial.low, trial.high);
        model.Fill(b.second, 5000 / sizeof(U), trial.low, trial.high);
        const U scalar = Narrow<U>(static_cast<double>(model.Pick(0, 8 * sizeof(U))));
        issue(dst.first, a.first, b.first, scalar, shape);
        shape.ForEach([&](int64_t r, int64_t lane) {
            const int64_t at = shape.At(0, r, lane);
            const double value =
                trial.formula(a.second.before[shape.At(1, r, lane)],
                              withScalar ? scalar : b.second.before[shape.At(2, r, lane)], dst.second.expected[at]);
            Model::Expect(dst.second, at, value, trial.ulps * kEpsilon<T>);
        });
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORMULA(...)                                                                                  \
    []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double old) -> double { \
        return __VA_ARGS__;                                                                           \
    }
#define CHECK_CALL(T, U, withScalar, Strides, trial, ...)                                                      \
    Check<T, U>(trial, withScalar,                                                                             \
                [](auto dst, auto a, [[maybe_unused]] auto b, [[maybe_unused]] U scalar, const Shape& shape) { \
                    shape.Issue([&](auto... rest) { __VA_ARGS__; }, shape.Strides());                          \
                })
#define UNARY(Name, T, ...) CHECK_CALL(T, T, false, Unary, (Trial{__VA_ARGS__}), Name(dst, a, rest...))
#define SCALAR(Name, T, U, ...) CHECK_CALL(T, U, true, Unary, (Trial{__VA_ARGS__}), Name(dst, a, scalar, rest...))
#define BINARY(Name, T, U, ...) CHECK_CALL(T, U, false, Binary, (Trial{__VA_ARGS__}), Name(dst, a, b, rest...))
// NOLINTEND(bugprone-macro-parentheses)

double Rectified(double value) { return value > 0 ? value : 0; }
int64_t Whole(double value) { return static_cast<int64_t>(value); }

template <class T>
double Rounded(double value)
{
    return Narrow<T>(value);
}

template <class T>
class Numbers : public testing::Test {
};
using NumberTypes = testing::Types<half, float, int16_t, int32_t>;
TYPED_TEST_SUITE(Numbers, NumberTypes);

TYPED_TEST(Numbers, Arithmetic)
{
    using T = TypeParam;
    BINARY(Add, T, T, FORMULA(a + b));
    BINARY(Sub, T, T, FORMULA(a - b));
    BINARY(Mul, T, T, FORMULA(a * b));
    BINARY(Max, T, T, FORMULA(std::max(a, b)));
    BINARY(Min, T, T, FORMULA(std::min(a, b)));
    SCALAR(Adds, T, T, FORMULA(a + b));
    SCALAR(Muls, T, T, FORMULA(a * b));
    SCALAR(Maxs, T, T, FORMULA(std::max(a, b)));
    SCALAR(Mins, T, T, FORMULA(std::min(a, b)));
    if constexpr (!std::is_same_v<T, int16_t>) UNARY(Relu, T, FORMULA(Rectified(a)));
    if constexpr (!std::is_same_v<T, int32_t>) {
        BINARY(AddRelu, T, T, FORMULA(Rectified(a + b)));
        BINARY(SubRelu, T, T, FORMULA(Rectified(a - b)));
    }
}

template <class T>
class Floats : public testing::Test {
};
using FloatTypes = testing::Types<half, float>;
TYPED_TEST_SUITE(Floats, FloatTypes);

TYPED_TEST(Floats, Functions)
{
    using T = TypeParam;
    UNARY(Exp, T, FORMULA(std::exp(a)), 2, -60, 80);
    UNARY(Ln, T, FORMULA(std::log(a)), 2);
    UNARY(Abs, T, FORMULA(std::abs(a)));
    UNARY(Sqrt, T, FORMULA(std::sqrt(a)), 0.5);
    UNARY(Reciprocal, T, FORMULA(1 / a), 4e-3 / kEpsilon<T>);
    UNARY(Rsqrt, T, FORMULA(1 / std::sqrt(a)), 4e-3 / kEpsilon<T>);
    BINARY(Div, T, T, FORMULA(a / b), 0.5);
    SCALAR(LeakyRelu, T, T, FORMULA(a < 0 ? a * b : a));
}

TYPED_TEST(Floats, FusedCallsRoundTheirProduct)
{
    using T = TypeParam;
    SCALAR(Axpy, T, T, FORMULA(Rounded<T>(a * b) + old));
    SCALAR(Axpy, float, T, FORMULA(Rounded<float>(a * b) + old));
    BINARY(MulAddDst, T, T, FORMULA(Rounded<T>(a * b) + old));
    BINARY(MulAddDst, float, T, FORMULA(Rounded<float>(a * b) + old));
    BINARY(FusedMulAdd, T, T, FORMULA(Rounded<T>(a * old) + b));
    BINARY(FusedMulAddRelu, T, T, FORMULA(Rectified(Rounded<T>(a * old) + b)));
}

TEST(Arithmetic, WithAConversion)
{
    BINARY(MulCast, int8_t, half, FORMULA(std::clamp(std::rint(a * b), -128.0, 127.0)));
    BINARY(MulCast, uint8_t, half, FORMULA(std::clamp(std::rint(a * b), 0.0, 255.0)));
    BINARY(AddReluCast, half, float, FORMULA(Rectified(a + b)));
    BINARY(AddReluCast, int8_t, half, FORMULA(std::clamp(std::rint(a + b), 0.0, 127.0)));
    BINARY(SubReluCast, int8_t, int16_t, FORMULA(std::clamp(a - b, 0.0, 127.0)));
    CHECK_CALL(half, int32_t, false, Binary, Trial{FORMULA(Rectified((a + b) * 0.375))}, SetDeqScale(half(0.375F)),
               AddDeqRelu(dst, a, b, rest...));
}

TEST(Arithmetic, BitsAndShifts)
{
    UNARY(Not, uint16_t, FORMULA(~Whole(a)));
    BINARY(And, int16_t, int16_t, FORMULA(Whole(a) & Whole(b)));
    BINARY(Or, uint16_t, uint16_t, FORMULA(Whole(a) | Whole(b)));
    SCALAR(ShiftLeft, uint16_t, uint16_t, FORMULA(Whole(a) << Whole(b)));
    SCALAR(ShiftLeft, int16_t, int16_t, FORMULA((Whole(a) & 0x8000) | (Whole(a * std::exp2(b)) & 0x7FFF)));
    SCALAR(ShiftRight, uint32_t, uint32_t, FORMULA(std::floor(a / std::exp2(b))));
    SCALAR(ShiftRight, int32_t, int32_t, FORMULA(std::floor(a / std::exp2(b))));
    Check<int16_t, int16_t>({FORMULA(std::floor(a / std::exp2(b) + 0.5))}, true,
                            [](auto dst, auto a, auto /*b*/, int16_t distance, const Shape& shape) {
                                const uint64_t count[] = {static_cast<uint64_t>(shape.count), 0};
                                if (shape.form != Shape::kCount)
                                    return shape.WithMask([&](auto mask) {
                                        ShiftRight(dst, a, distance, mask, shape.repeats, shape.Unary(), true);
                                    });
                                SetMaskCount();
                                ShiftRight(dst, a, distance, count, 1, shape.Unary(), true);
                            });
}

TEST(Arithmetic, SpecialValuesAndSaturation)
{
    const auto kernel = [] {
        const LocalTensor<half> x(TPosition::VECCALC, 0, 16);
        const LocalTensor<half> y(TPosition::VECCALC, 32, 16);
        const auto run = [&](auto call, float a, float b) {
            *Peek(x) = a;
            *Peek(y) = b;
            call();
            return static_cast<float>(*Peek(x));
        };
        const auto max = [&] { Max(x, x, y, 1); };
        const auto multiply = [&] { Mul(x, x, y, 1); };
        EXPECT_TRUE(std::isnan(run(max, 1, NAN)));
        EXPECT_TRUE(std::isnan(run([&] { Min(x, x, y, 1); }, NAN, 1)));
        EXPECT_FALSE(std::signbit(run(max, -0.0F, 0.0F)));
        EXPECT_EQ(run([&] { Reciprocal(x, x, 1); }, 1, 0), 0.998046875F);
        EXPECT_EQ(run([&] { Rsqrt(x, x, 1); }, 1, 0), 0.998046875F);
        EXPECT_EQ(run(multiply, 300, -300), -INFINITY);
        SetSaturationFlag<SaturationMode::FLOAT>(true);
        EXPECT_EQ(run(multiply, 300, -300), -65504);
        EXPECT_EQ(run(multiply, NAN, 1), 0);
    };
    EXPECT_EQ(OnVector(kernel), "");
}

TEST(Arithmetic, AccumulatesThroughSrc1AndKeepsTheMask)
{
    const auto kernel = [] {
        const LocalTensor<float> rows(TPosition::VECCALC, 0, 640);
        const LocalTensor<float> sums(TPosition::VECCALC, 4096, 64);
        CreateVecIndex(rows, 0.0F, 640);
        Duplicate(sums, 0.0F, 64);
        Add(sums, rows, sums, 3, 10, {1, 1, 1, 0, 8, 0});
        Adds<float, false>(sums, sums, 0.5F, MASK_PLACEHOLDER, 1, {});
        EXPECT_THAT(std::vector<float>(Peek(sums), Peek(sums) + 4), testing::ElementsAre(2880.5, 2890.5, 2900.5, 0));
        sums = sums * rows;
        EXPECT_EQ(Peek(sums)[2], 5801);
    };
    EXPECT_EQ(OnVector(kernel), "");
}

TEST(Arithmetic, BuiltInsUseTheMaskAsItStands)
{
    const auto kernel = [] {
        float* const x = Peek(LocalTensor<float>(TPosition::VECCALC, 0, 256));
        set_mask_count();
        set_vector_mask(0, 100);
        vector_dup(x, 3.0F, 1, 1, 1, 8, 0);
        vmuls(x + 128, x, 2.0F, 1, 1, 1, 8, 8);
        vadd(x, x, x + 128, 1, 1, 1, 1, 8, 8, 8);
        vcadd(x + 128, x, 1, 1, 1, 8, true);
        EXPECT_EQ(simd::BitCast<float>(static_cast<uint32_t>(get_acc_val())), 900);
        EXPECT_TRUE(std::isnan(x[100]));
    };
    EXPECT_EQ(OnVector(kernel), "");
}

} // namespace
} // namespace kukri::test
