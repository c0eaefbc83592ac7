// Rounding between element types, for the vector unit and for the stores out of L0C.
#pragma once

#include "kukri/sim/ascendc/scalar.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {

/// The values of `src`, which holds a floating type. Floats stay where they are; the others go to `scratch`.
const float* WidenFloats(float* scratch, const char* src, Type type, int64_t count);

/// Warns of the first finite value that is too large for half.
void WatchOverflow(Core& core, const float* values, int64_t count);

/// Rounds to nearest even, and saturates if the core is set to.
void NarrowFloats(Core& core, char* dst, Type type, const float* values, int64_t count);

/// To an integer, which stays a float.
float RoundToInteger(float value, AscendC::RoundMode mode);

/// To the nearest value in that direction that a floating `type` holds.
float RoundToType(long double value, Type type, AscendC::RoundMode mode);

/// NaN gives 0.
template <class T>
T Saturate(float integer)
{
    using Limits = std::numeric_limits<T>;
    if (integer >= static_cast<float>(Limits::max())) return Limits::max();
    return integer > static_cast<float>(Limits::min()) ? static_cast<T>(integer) : (integer < 0 ? Limits::min() : 0);
}

/// What `SetDeqScale(half)` has set.
inline float HalfScale(Core& core)
{
    if (!core.state.vector.deqScale)
        core.Fail(Problem::Parameter,
                  "int32_t to half is scaled, and needs an earlier SetDeqScale; pass half(1) for no scaling");
    return Load<half>(&*core.state.vector.deqScale);
}

/// The 64 bits with which Fixpipe and CastDeq scale a value.
struct ScaleWord {
    static ScaleWord Of(float scale, int16_t offset, bool isSigned)
    {
        return {simd::BitCast<uint32_t>(scale) | (static_cast<uint64_t>(offset) & 0x1FFU) << 37 |
                uint64_t{isSigned} << 46};
    }

    float Scale() const { return simd::BitCast<float>(static_cast<uint32_t>(bits) & 0xFFFFE000U); }
    bool Signed() const { return (bits >> 46 & 1U) != 0; }
    int32_t Shift(int32_t value) const;
    /// From a value that is already scaled, to int8 or uint8.
    char ToByte(float scaled) const;

    uint64_t bits;
};

/// Converts a row of L0C's sums. `scales` holds one word, or one for each column, or is null.
struct SumConversion {
    void operator()(Core& core, char* dst, const char* sums, int64_t count, int64_t firstColumn) const;

    Type from, to;
    bool relu;
    const char* scales;
    bool perColumn;
};

} // namespace kukri::sim
