// Every conversion in every rounding mode, against a search for the neighbouring values.
#include "sim/vector/shapes.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;
using Modes = std::vector<RoundMode>;

const Modes kNone{RoundMode::CAST_NONE};
const Modes kFive{RoundMode::CAST_RINT, RoundMode::CAST_FLOOR, RoundMode::CAST_CEIL, RoundMode::CAST_ROUND,
                  RoundMode::CAST_TRUNC};

/// Chooses between the values on either side of `x`, which is positive unless `negative`.
bool RoundsAway(long double x, long double nearer, long double farther, bool nearerIsOdd, bool negative, RoundMode mode)
{
    if (x == nearer) return false;
    const long double middle = (nearer + farther) / 2;
    switch (mode) {
        case RoundMode::CAST_FLOOR: return negative;
        case RoundMode::CAST_CEIL: return !negative;
        case RoundMode::CAST_ROUND: return x >= middle;
        case RoundMode::CAST_TRUNC: return false;
        case RoundMode::CAST_ODD: return !nearerIsOdd;
        default: return x > middle || (x == middle && nearerIsOdd);
    }
}

long double ToInteger(long double x, RoundMode mode)
{
    const long double nearer = std::floor(std::abs(x));
    return std::copysign(
        nearer + (RoundsAway(std::abs(x), nearer, nearer + 1, std::fmod(nearer, 2) == 1, x < 0, mode) ? 1 : 0), x);
}

/// Positive floats are ordered as their bits are.
template <class T>
T ToFloating(long double x, RoundMode mode)
{
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    const auto value = [](Bits bits) -> long double { return static_cast<float>(simd::BitCast<T>(bits)); };
    const auto infinity = simd::BitCast<Bits>(static_cast<T>(INFINITY));
    Bits nearer = 0;
    for (Bits step = Bits{1} << (8 * sizeof(T) - 2); step > 0; step /= 2) {
        if (nearer + step <= infinity && value(nearer + step) <= std::abs(x)) nearer += step;
    }
    const long double farther = nearer + 1 == infinity ? 2 * value(nearer) - value(nearer - 1) : value(nearer + 1);
    if (RoundsAway(std::abs(x), value(nearer), farther, nearer % 2 == 1, x < 0, mode)) ++nearer;
    return simd::BitCast<T>(static_cast<Bits>(nearer | (std::signbit(x) ? Bits{1} << (8 * sizeof(T) - 1) : 0)));
}

template <class To>
To Convert(long double x, RoundMode mode, bool sameType)
{
    if constexpr (std::is_integral_v<To>) {
        using Limits = std::numeric_limits<To>;
        return std::isnan(x)
                   ? 0
                   : static_cast<To>(std::clamp<long double>(ToInteger(x, mode), Limits::min(), Limits::max()));
    } else {
        return ToFloating<To>(!sameType ? x : (x == 0 ? 0 : ToInteger(x, mode)), mode);
    }
}

template <class From, class To>
void Check(const Modes& modes)
{
    for (const RoundMode mode : modes) {
        Model::CheckVector(5, [&](Model& model) {
            const Shape shape(model, {sizeof(To), sizeof(From), 1});
            const auto dst = Region<To>(model, 0);
            const auto src = Region<From>(model, 1);
            // Random bits are mostly huge or tiny, so half the trials take ties and small values.
            if (model.Pick(0, 1) == 1) model.Fill(src.second, 5000 / sizeof(From), -2100, 2100);
            shape.Issue([&](auto... rest) { Cast(dst.first, src.first, mode, rest...); }, shape.Unary());
            shape.ForEach([&](int64_t r, int64_t lane) {
                const auto x = static_cast<long double>(+src.second.before[shape.At(1, r, lane)]);
                const int64_t at = shape.At(0, r, lane);
                dst.second.expected[at] = Convert<To>(x, mode, std::is_same_v<From, To>);
                if (std::isnan(x) && !std::is_integral_v<To>) Model::Expect(dst.second, at, NAN);
            });
        });
    }
}

TEST(Cast, FromFloat)
{
    Check<float, half>(kFive);
    Check<float, half>({RoundMode::CAST_NONE, RoundMode::CAST_ODD});
    ForTypes<bfloat16_t, float, int16_t, int32_t, int64_t>([](auto to) { Check<float, decltype(to)>(kFive); });
}

TEST(Cast, FromSixteenBitFloats)
{
    ForTypes<half, bfloat16_t>([](auto from) {
        Check<decltype(from), float>(kNone);
        Check<decltype(from), int32_t>(kFive);
    });
    ForTypes<int16_t, int8_t, uint8_t>([](auto to) { Check<half, decltype(to)>(kFive); });
    Check<half, int8_t>(kNone);
}

TEST(Cast, FromIntegers)
{
    ForTypes<int8_t, uint8_t, int16_t>([](auto from) { Check<decltype(from), half>(kNone); });
    Check<int16_t, half>(kFive);
    Check<int16_t, float>(kNone);
    ForTypes<int32_t, int64_t>([](auto from) { Check<decltype(from), float>(kFive); });
    ForTypes<float, int16_t, int64_t>([](auto to) { Check<int32_t, decltype(to)>(kNone); });
    Check<int64_t, int32_t>(kNone);
}

TEST(Cast, Int4IsPackedLowNibbleFirst)
{
    const auto kernel = [] {
        const LocalTensor<half> values(TPosition::VECCALC, 0, 16);
        const LocalTensor<uint8_t> bytes(TPosition::VECCALC, 32, 32);
        const float inputs[] = {1.5F, -2.5F, 7.6F, -9, 0.4F, -1};
        std::copy_n(inputs, 6, Peek(values));
        Cast(bytes.ReinterpretCast<int4b_t>(), values, RoundMode::CAST_CEIL, 6);
        EXPECT_THAT(std::vector<int>(Peek(bytes), Peek(bytes) + 3), testing::ElementsAre(0xE2, 0x87, 0xF1));
        Cast(values, bytes.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, 6);
        EXPECT_THAT(std::vector<float>(Peek(values), Peek(values) + 6), testing::ElementsAre(2, -2, 7, -8, 1, -1));
    };
    EXPECT_EQ(OnVector(kernel), "");
}

TEST(Cast, ScaledToHalf)
{
    Model::CheckVector(20, [](Model& model) {
        const Shape shape(model, {2, 4, 1});
        const auto dst = Region<half>(model, 0);
        const auto src = Region<int32_t>(model, 1);
        model.Fill(src.second, 1300, -99999, 99999);
        SetDeqScale(half(0.25F));
        shape.Issue([&](auto... rest) { Cast(dst.first, src.first, RoundMode::CAST_NONE, rest...); }, shape.Unary());
        shape.ForEach([&](int64_t r, int64_t lane) {
            Model::Expect(dst.second, shape.At(0, r, lane), src.second.before[shape.At(1, r, lane)] * 0.25);
        });
    });
}

TEST(CastDeq, FillsHalfOfEachBlock)
{
    Model::CheckVector(30, [](Model& model) {
        const Shape shape(model, {2, 2, 1});
        const auto dst = Region<int8_t>(model, 0);
        const auto src = Region<int16_t>(model, 1);
        model.Fill(src.second, 2600, -999, 999);
        VdeqInfo info;
        const bool perLane = model.Pick(0, 1) == 1;
        for (int i = 0; i < 16; ++i) {
            info.vdeqScale[i] = perLane ? static_cast<float>(i) / 16 : 0.125F;
            info.vdeqOffset[i] = static_cast<int16_t>(perLane ? i - 8 : -3);
            info.vdeqSignMode[i] = true;
        }
        perLane ? SetDeqScale(LocalTensor<uint64_t>(TPosition::VECCALC, Model::kBytes, 16), info)
                : SetDeqScale(0.125F, -3, true);
        const auto call = [&](auto... rest) {
            if constexpr (sizeof...(rest) == 1) {
                perLane ? CastDeq<int8_t, int16_t, true, true>(dst.first, src.first, rest...)
                        : CastDeq<int8_t, int16_t, false, false>(dst.first, src.first, rest...);
            } else {
                perLane ? CastDeq<int8_t, int16_t, true, true, true>(dst.first, src.first, rest...)
                        : CastDeq<int8_t, int16_t, true, false, false>(dst.first, src.first, rest...);
            }
        };
        shape.Issue(call, shape.Unary());
        shape.ForEach([&](int64_t r, int64_t lane) {
            const double scaled = std::clamp<double>(
                std::rint(src.second.before[shape.At(1, r, lane)] * info.vdeqScale[lane % 16]), -256, 255);
            Model::Expect(dst.second, shape.At(0, r, lane) / 16 * 32 + lane % 16 + (perLane ? 16 : 0),
                          std::clamp<double>(scaled + info.vdeqOffset[lane % 16], -128, 127));
        });
    });
}

TEST(Cast, OnTheScalarUnit)
{
    const auto kernel = [] {
        EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
        EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_RINT>(2.5F)), 2);
        EXPECT_EQ((ScalarCast<float, half, RoundMode::CAST_ODD>(2048.5F)), 2050);
        EXPECT_EQ(ToFloat(ToBfloat16(257.0F)), 256);
        EXPECT_EQ(CountBitsCntSameAsSignBit(1), 62);
        EXPECT_EQ(ScalarGetSFFValue<0>(7), 3);
        EXPECT_EQ(ScalarGetCountOfValue<0>(7), 61);
    };
    EXPECT_EQ(OnVector(kernel), "");
}

} // namespace
} // namespace kukri::test
