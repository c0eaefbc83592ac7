// The error bounds that docs/expressions.md states, on each architecture and each instruction set.
#include <cfloat>

#include "support/sampling.hpp"
#include "vector/support.hpp"

namespace kukri::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
const std::vector<float> kSpecial{0,         -0.0F,   1,        -1,        2,          -2,    3,      -3,
                                  0.5F,      -0.5F,   2.5F,     100,       -100,       1e10F, -1e10F, FLT_MIN,
                                  0x1p-149F, FLT_MAX, -FLT_MAX, kInfinity, -kInfinity, NAN};

/// The special values, floats of every size, and a fine sweep of those near the origin.
std::vector<float> Samples()
{
    std::vector<float> x = kSpecial;
    std::mt19937 random(1);
    for (int i = 0; i < 20000; ++i) {
        x.push_back(simd::BitCast<float>(static_cast<uint32_t>(random())));
        x.push_back(std::uniform_real_distribution<float>(-2, 2)(random));
        x.push_back(std::uniform_real_distribution<float>(-20, 20)(random));
        if (i % 8 == 0) x.push_back(std::uniform_real_distribution<float>(-110, 110)(random)); // where exp ends
    }
    return x;
}

template <class ArchTag>
struct Maths : testing::Test {
    template <class Body>
    static void OnEachIsa(const Body& body)
    {
        std::is_same_v<ArchTag, Arch::Cpu> ? ForEachIsa(body) : body();
    }

    /// The error may be `relative` units of 2^-23 of the result, and `absolute` such units.
    template <class Function>
    static void Check(const char* name, const Function& function, double (*exact)(double), double relative,
                      double absolute = 0)
    {
        const Array<ArchTag, float> x(Samples());
        const auto size = static_cast<int64_t>(x.host.size());
        OnEachIsa([&] {
            const Result<ArchTag, float> y(size);
            EXPECT_TRUE(
                y.Matches(Elementwise<ArchTag>{}(Output(y.Data(), {size}), function(Input(x.Data(), {size}))),
                          [&](int64_t i) {
                              const double value = exact(x[i]);
                              return Expected{value, 0x1p-23 * (relative * std::abs(value) + absolute) + 0x1p-149};
                          }))
                << name;
        });
    }
};
TYPED_TEST_SUITE(Maths, Archs, );

#define CHECK(Name, ...) \
    TestFixture::Check(  \
        #Name, [](const auto& x) { return Name(x); }, __VA_ARGS__)

TYPED_TEST(Maths, Functions)
{
    CHECK(Exp, std::exp, 1.5);
    CHECK(Log, std::log, 1.5);
    CHECK(Sqrt, std::sqrt, 0);
    CHECK(Round, std::nearbyint, 0);
    CHECK(
        Rsqrt, [](double x) { return 1 / std::sqrt(x); }, 0.5);
    CHECK(Tanh, std::tanh, 2.5);
    CHECK(Erf, std::erf, 1.5);
    CHECK(Sin, std::sin, 0, 1);
    CHECK(Cos, std::cos, 0, 1);
}

TYPED_TEST(Maths, Activations)
{
    CHECK(
        Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, 2.5, 0x1p-103);
    CHECK(Silu, ExactSilu, 2.5, 0x1p-96);
    CHECK(Gelu, ExactGelu, 1.5, 0.5);
    CHECK(
        GeluTanh,
        [](double x) {
            return std::isinf(x) ? std::max(x, 0.0)
                                 : x / (1 + std::exp(-std::sqrt(8 / M_PI) * (x + 0.044715 * x * x * x)));
        },
        1.5, 0.5);
    CHECK(
        Relu, [](double x) { return x < 0 ? 0 : x; }, 0);
}

TYPED_TEST(Maths, PowerWithEverySpecialPair)
{
    std::vector<float> bases, exponents;
    for (const float base : kSpecial) {
        bases.insert(bases.end(), kSpecial.size(), base);
        exponents.insert(exponents.end(), kSpecial.begin(), kSpecial.end());
    }
    std::mt19937 random(2);
    for (int i = 0; i < 20000; ++i) {
        const float exponent = std::uniform_real_distribution<float>(-12, 12)(random);
        bases.push_back(std::uniform_real_distribution<float>(-30, 30)(random));
        exponents.push_back(i % 2 == 0 ? exponent : std::round(exponent));
    }
    const Array<TypeParam, float> x(bases), y(exponents);
    const auto size = static_cast<int64_t>(bases.size());
    TestFixture::OnEachIsa([&] {
        const Result<TypeParam, float> z(size);
        EXPECT_TRUE(z.Matches(
            Elementwise<TypeParam>{}(Output(z.Data(), {size}), Pow(Input(x.Data(), {size}), Input(y.Data(), {size}))),
            [&](int64_t i) {
                const double value = std::pow(x[i], y[i]);
                if (std::abs(value) == FLT_MAX) return Expected{value, HUGE_VAL}; // within the bound, it may overflow
                return Expected{
                    value,
                    value == 0 ? 0 : 0x1p-23 * (1.5 + 2 * std::abs(std::log(std::abs(value)))) * std::abs(value)};
            }));
    });
}

} // namespace
} // namespace kukri::test
