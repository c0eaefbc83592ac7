#include "execute/convert.hpp"

#include <cmath>

#include "check/core_checker.hpp"

namespace kukri::sim {
namespace {

using AscendC::RoundMode;

template <class Real>
Real Round(Real value, RoundMode mode)
{
    switch (mode) {
        case RoundMode::CAST_FLOOR: return std::floor(value);
        case RoundMode::CAST_CEIL: return std::ceil(value);
        case RoundMode::CAST_ROUND: return std::round(value);
        case RoundMode::CAST_TRUNC: return std::trunc(value);
        case RoundMode::CAST_ODD: return value == std::trunc(value) ? value : 2 * std::floor(value / 2) + 1;
        default: return std::rint(value);
    }
}

float LargestFinite(Type type)
{
    return type == Type::Half ? 65504.0F : (type == Type::BFloat16 ? 0x1.FEp127F : 0x1.FFFFFEp127F);
}

} // namespace

const float* WidenFloats(float* scratch, const char* src, Type type, int64_t count)
{
    if (type == Type::Float) return reinterpret_cast<const float*>(src);
    IsFloating(type) ? simd::Widen(scratch, src, DTypeOf(type), count) : LoadSmallFloats(scratch, src, type, 0, count);
    return scratch;
}

void WatchOverflow(Core& core, const float* values, int64_t count)
{
    if (core.checker == nullptr || !core.checker->WatchesOverflow()) return;
    const auto overflows = [](float value) {
        return (simd::BitCast<uint32_t>(value) & 0x7FFFFFFFU) - 0x477FF000U < 0x7F800000U - 0x477FF000U;
    };
    int found = 0; // counted rather than searched, so that the loop is vectorised
    for (int64_t i = 0; i < count; ++i) found += overflows(values[i]) ? 1 : 0;
    if (found > 0) core.checker->OnOverflow(*std::find_if(values, values + count, overflows));
}

void NarrowFloats(Core& core, char* dst, Type type, const float* values, int64_t count)
{
    if (type == Type::Float) {
        if (dst != reinterpret_cast<const char*>(values)) std::memmove(dst, values, count * sizeof(float));
        return;
    }
    for (int64_t i = 0; kFp8.Has(type) && i < count; ++i)
        dst[i] = type == Type::Fp8E4M3 ? simd::Float8E4M3(values[i]).bits : simd::Float8E5M2(values[i]).bits;
    if (kFp8.Has(type)) return;
    if (type == Type::Half) WatchOverflow(core, values, count);
    simd::Narrow(dst, count, DTypeOf(type), values, count, 1, count);
    const uint16_t infinity = type == Type::Half ? 0x7C00 : 0x7F80;
    for (int64_t i = 0; core.state.vector.saturateFloats && i < count; ++i) {
        const auto bits = Load<uint16_t>(dst + 2 * i);
        if ((bits & 0x7FFF) >= infinity) Store<uint16_t>(dst + 2 * i, (bits & 0x7FFF) == infinity ? bits - 1 : 0);
    }
}

float RoundToInteger(float value, RoundMode mode) { return Round(value, mode); }

float RoundToType(long double value, Type type, RoundMode mode)
{
    if (value == 0 || !std::isfinite(value)) return static_cast<float>(value);
    const int fractionBits = type == Type::Half ? 10 : (type == Type::BFloat16 ? 7 : 23);
    const int step = std::max(std::ilogb(value), type == Type::Half ? -14 : -126) - fractionBits;
    const long double rounded = std::ldexp(Round(std::ldexp(value, -step), mode), step);
    const bool inward = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                        mode == (value > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
    // One that is still too large overflows when it is narrowed.
    return static_cast<float>(
        inward && std::fabs(rounded) > LargestFinite(type) ? std::copysign(LargestFinite(type), value) : rounded);
}

int32_t ScaleWord::Shift(int32_t value) const
{
    return (bits >> 36 & 1U) == 0 ? value : std::clamp(value >> ((bits >> 32 & 0xFU) + 1), -32768, 32767);
}

char ScaleWord::ToByte(float scaled) const
{
    const int offset = static_cast<int>((bits >> 37 & 0x1FFU) ^ 0x100U) - 0x100;
    const int value = std::clamp<int>(Saturate<int16_t>(std::rint(scaled)), -256, 255) + offset;
    return static_cast<char>(Signed() ? std::clamp(value, -128, 127) : std::clamp(value, 0, 255));
}

void SumConversion::operator()(Core& core, char* dst, const char* sums, int64_t count, int64_t firstColumn) const
{
    constexpr int64_t kChunk = 256;
    for (int64_t start = 0; start < count; start += kChunk) {
        const int64_t length = std::min(kChunk, count - start);
        float values[kChunk];
        for (int64_t i = 0; i < length; ++i) {
            auto bits = Load<int32_t>(sums + (start + i) * 4);
            if (relu && (from == Type::Int32 ? bits < 0 : simd::BitCast<float>(bits) <= 0)) bits = 0;
            Store(&values[i], bits);
            if (scales == nullptr) continue;
            const ScaleWord word{Load<uint64_t>(scales + (perColumn ? (firstColumn + start + i) * 8 : 0))};
            values[i] = (from == Type::Int32 ? static_cast<float>(core.Has(Feature::SumsToUb) ? bits : word.Shift(bits))
                                             : values[i]) *
                        word.Scale();
            if (kBytes.Has(to)) dst[start + i] = word.ToByte(values[i]);
        }
        if (!kBytes.Has(to))
            NarrowFloats(core, dst + start * SizeOf(to), to == Type::Int32 ? Type::Float : to, values, length);
    }
}

void CastScalar(void* dst, Type to, float value, RoundMode mode)
{
    Core& core = Enter("ScalarCast");
    if (to == Type::Half && mode == RoundMode::CAST_ODD) return Store(dst, half(RoundToType(value, to, mode)));
    if (to != Type::Int32 || mode == RoundMode::CAST_NONE || mode > RoundMode::CAST_ROUND) {
        core.Fail(Problem::Parameter,
                  "the scalar unit converts float to int32_t with RINT, FLOOR, CEIL or ROUND, and to half with ODD");
    }
    Store(dst, Saturate<int32_t>(RoundToInteger(value, mode)));
}

} // namespace kukri::sim

float AscendC::ToFloat(const bfloat16_t& value) { return value; }
bfloat16_t AscendC::ToBfloat16(const float& value)
{
    return std::isnan(value) ? kukri::simd::BitCast<bfloat16_t>(uint16_t{0x7FFF}) : bfloat16_t(value);
}
