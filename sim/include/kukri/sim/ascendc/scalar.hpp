// Functions of the scalar unit.
#pragma once

#include "kukri/sim/operand.hpp"

namespace AscendC {
enum class RoundMode : uint8_t { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
}

namespace kukri::sim {
KUKRI_SIM_CALL void CastScalar(void* dst, Type to, float value, AscendC::RoundMode mode);
}

namespace AscendC {

KUKRI_SIM_CALL float ToFloat(const bfloat16_t& value);
KUKRI_SIM_CALL bfloat16_t ToBfloat16(const float& value);
KUKRI_SIM_CALL inline float Cast(const bfloat16_t& value) { return ToFloat(value); }
KUKRI_SIM_CALL inline bfloat16_t Cast(const float& value) { return ToBfloat16(value); }

template <class From, class To, RoundMode mode>
KUKRI_SIM_CALL To ScalarCast(From value)
{
    static_assert(std::is_same_v<From, float>, "the scalar unit converts from float only");
    To result;
    kukri::sim::CastScalar(&result, kukri::sim::kTypeOf<To>, value, mode);
    return result;
}

template <class From, class To, RoundMode mode>
KUKRI_SIM_CALL To Cast(From value)
{
    return ScalarCast<From, To, mode>(value);
}

template <int bit>
KUKRI_SIM_CALL int64_t GetBitCount(uint64_t value)
{
    return __builtin_popcountll(bit != 0 ? value : ~value);
}

template <int bit>
KUKRI_SIM_CALL int64_t GetSFFValue(uint64_t value)
{
    const uint64_t wanted = bit != 0 ? value : ~value;
    return wanted == 0 ? -1 : __builtin_ctzll(wanted);
}

KUKRI_SIM_CALL inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

KUKRI_SIM_CALL inline int64_t CountBitsCntSameAsSignBit(int64_t value)
{
    return value == 0 || value == -1 ? -1 : CountLeadingZero(value < 0 ? ~value : value) - 1;
}

template <int bit>
KUKRI_SIM_CALL int64_t ScalarGetCountOfValue(uint64_t value)
{
    return GetBitCount<bit>(value);
}

template <int bit>
KUKRI_SIM_CALL int64_t ScalarGetSFFValue(uint64_t value)
{
    return GetSFFValue<bit>(value);
}

KUKRI_SIM_CALL inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

} // namespace AscendC
