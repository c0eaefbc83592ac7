// The 16-bit types against their definition: scalar, and vectorised on every instruction set.
#include "kukri/simd/numeric.hpp"

#include <cmath>
#include <vector>

#include <gtest/gtest.h>

#include "kukri/simd/isa.hpp"

namespace kukri::simd {
namespace {

TEST(Half, EveryValueDecodes)
{
    for (uint16_t bits = 0; bits < 0x7C00; ++bits) {
        const int exponent = bits >> 10;
        const double value = std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
        ASSERT_EQ(static_cast<float>(BitCast<Half>(bits)), value);
        ASSERT_EQ(static_cast<float>(BitCast<Half>(static_cast<uint16_t>(bits | 0x8000))), -value);
    }
    EXPECT_EQ(static_cast<float>(BitCast<Half>(uint16_t{0x7C00})), INFINITY);
    EXPECT_TRUE(std::isnan(static_cast<float>(BitCast<Half>(uint16_t{0x7C01}))));
}

/// Around the midpoint of each pair of neighbours, and of the largest value and infinity.
template <class T>
void ExpectNearestEven(DType type, uint16_t infinity)
{
    std::vector<float> inputs{INFINITY, -INFINITY};
    std::vector<uint16_t> expected{infinity, static_cast<uint16_t>(infinity | 0x8000)};
    const auto value = [](int bits) -> double { return BitCast<T>(static_cast<uint16_t>(bits)); };
    for (uint16_t low = 0; low < infinity; ++low) {
        const double step = low + 1 < infinity ? value(low + 1) - value(low) : value(low) - value(low - 1);
        const auto middle = static_cast<float>(value(low) + step / 2);
        inputs.insert(inputs.end(), {std::nextafter(middle, 0.0F), middle, std::nextafter(middle, INFINITY)});
        expected.insert(expected.end(), {low, static_cast<uint16_t>(low + low % 2), static_cast<uint16_t>(low + 1)});
    }
    const auto count = static_cast<int64_t>(inputs.size());
    for (int64_t i = 0; i < count; ++i) ASSERT_EQ(T(inputs[i]).bits, expected[i]) << inputs[i];

    const float nan = BitCast<float>(0x7F800001U); // rounding its payload away would make it infinite
    EXPECT_TRUE(std::isnan(static_cast<float>(T(nan))));
    const std::string initial = ActiveIsa();
    for (const std::string& isa : AvailableIsas()) {
        SetIsa(isa);
        std::vector<uint16_t> narrowed(count);
        Narrow(narrowed.data(), count, type, inputs.data(), count, 1, count);
        EXPECT_TRUE(narrowed == expected) << isa;
        T one{};
        Narrow(&one, 1, type, &nan, 1, 1, 1);
        EXPECT_TRUE(std::isnan(static_cast<float>(one))) << isa;
    }
    SetIsa(initial);
}

TEST(Half, RoundsToNearestEven) { ExpectNearestEven<Half>(DType::Float16, 0x7C00); }
TEST(BFloat16, RoundsToNearestEven) { ExpectNearestEven<BFloat16>(DType::BFloat16, 0x7F80); }

} // namespace
} // namespace kukri::simd
