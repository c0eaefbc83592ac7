// Array arithmetic on every instruction set, against the C library in double.
#include "kukri/simd/elementwise.hpp"

#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kukri/simd/isa.hpp"
#include "kukri/simd/numeric.hpp"

namespace kukri::simd {
namespace {

class Elementwise : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override { SetIsa(GetParam()); }
    void TearDown() override { SetIsa(initial_); }

    /// Special values, then random bit patterns and ordinary values in turn. The length leaves a tail.
    static std::vector<float> Inputs(unsigned seed)
    {
        std::vector<float> values{0.0F, -0.0F, 1, -1, INFINITY, -INFINITY, NAN, FLT_MAX, FLT_TRUE_MIN, 88.7F, -103};
        std::mt19937 random(seed);
        std::shuffle(values.begin(), values.end(), random);
        while (values.size() < 20011) {
            values.push_back(BitCast<float>(static_cast<uint32_t>(random())));
            values.push_back(std::uniform_real_distribution<float>(-110, 110)(random));
        }
        return values;
    }

    static bool Within(double ulps, float value, double exact)
    {
        const auto rounded = static_cast<float>(exact);
        if (std::isnan(exact) || value == rounded) return std::isnan(value) == std::isnan(exact);
        return std::abs(value - exact) <= ulps * (std::nextafter(std::abs(rounded), INFINITY) - std::abs(rounded));
    }

private:
    std::string initial_ = ActiveIsa();
};

TEST_P(Elementwise, Unary)
{
    const auto check = [](UnaryOp op, double ulps, double (*formula)(double)) {
        const std::vector<float> x = Inputs(1);
        std::vector<float> y = x;
        Apply(op, y.data(), y.data(), y.size() - 1);
        EXPECT_EQ(y.back(), x.back());
        for (size_t i = 0; i + 1 < x.size(); ++i)
            ASSERT_TRUE(Within(ulps, y[i], formula(x[i]))) << x[i] << " gives " << y[i];
    };
    check(UnaryOp::Abs, 0, std::fabs);
    check(UnaryOp::Sqrt, 0, std::sqrt);
    check(UnaryOp::Exp, 2, std::exp);
    check(UnaryOp::Log, 2, std::log);
}

TEST_P(Elementwise, Binary)
{
    const auto check = [](BinaryOp op, double (*formula)(double, double)) {
        const std::vector<float> a = Inputs(2);
        const std::vector<float> b = Inputs(3);
        std::vector<float> pairs(a.size());
        std::vector<float> withScalar(a.size());
        Apply(op, pairs.data(), a.data(), b.data(), a.size());
        Apply(op, withScalar.data(), a.data(), 0.75F, a.size());
        for (size_t i = 0; i < a.size(); ++i) {
            ASSERT_TRUE(Within(0, pairs[i], formula(a[i], b[i]))) << a[i] << ", " << b[i];
            ASSERT_TRUE(Within(0, withScalar[i], formula(a[i], 0.75))) << a[i];
        }
    };
    check(BinaryOp::Add, [](double a, double b) { return a + b; });
    check(BinaryOp::Sub, [](double a, double b) { return a - b; });
    check(BinaryOp::Mul, [](double a, double b) { return a * b; });
    check(BinaryOp::Div, [](double a, double b) { return a / b; });
    check(BinaryOp::Max, [](double a, double b) { return a > b || std::isnan(a) ? a : b; });
    check(BinaryOp::Min, [](double a, double b) { return a < b || std::isnan(a) ? a : b; });
}

INSTANTIATE_TEST_SUITE_P(EachIsa, Elementwise, testing::ValuesIn(AvailableIsas()));

} // namespace
} // namespace kukri::simd
