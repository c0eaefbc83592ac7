// What the emulator knows of a tensor when it is handed to an instruction.
#pragma once

#include <cstdint>

#include "kukri/sim/ascendc/traits.hpp"

namespace kukri::sim {

enum class Memory : uint8_t { GM, UB, L1, L0A, L0B, L0C, BT, FB, None };

enum class Type : uint8_t {
    Int4,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Half,
    BFloat16,
    Float,
    Fp8E4M3,
    Fp8E5M2,
    Fp8E8M0,
    Fp4E2M1,
    Fp4E1M2,
    Other
};

template <class T>
inline constexpr Type kTypeOf = Type::Other;
template <class T>
inline constexpr Type kTypeOf<const T> = kTypeOf<T>;
template <class T>
inline constexpr Type kTypeOf<AscendC::TensorTrait<T>> = kTypeOf<T>;
// clang-format off
template <> inline constexpr Type kTypeOf<bool> = Type::UInt8;
template <> inline constexpr Type kTypeOf<int4b_t> = Type::Int4;
template <> inline constexpr Type kTypeOf<int8_t> = Type::Int8;
template <> inline constexpr Type kTypeOf<uint8_t> = Type::UInt8;
template <> inline constexpr Type kTypeOf<int16_t> = Type::Int16;
template <> inline constexpr Type kTypeOf<uint16_t> = Type::UInt16;
template <> inline constexpr Type kTypeOf<int32_t> = Type::Int32;
template <> inline constexpr Type kTypeOf<uint32_t> = Type::UInt32;
template <> inline constexpr Type kTypeOf<int64_t> = Type::Int64;
template <> inline constexpr Type kTypeOf<uint64_t> = Type::UInt64;
template <> inline constexpr Type kTypeOf<half> = Type::Half;
template <> inline constexpr Type kTypeOf<bfloat16_t> = Type::BFloat16;
template <> inline constexpr Type kTypeOf<float> = Type::Float;
template <> inline constexpr Type kTypeOf<simd::Float8E4M3> = Type::Fp8E4M3;
template <> inline constexpr Type kTypeOf<simd::Float8E5M2> = Type::Fp8E5M2;
template <> inline constexpr Type kTypeOf<simd::Float8E8M0> = Type::Fp8E8M0;
template <> inline constexpr Type kTypeOf<simd::Float4x2E2M1> = Type::Fp4E2M1;
template <> inline constexpr Type kTypeOf<simd::Float4x2E1M2> = Type::Fp4E1M2;
// clang-format on

KUKRI_SIM_CALL constexpr bool HasFourBits(Type type)
{
    return type == Type::Int4 || type == Type::Fp4E2M1 || type == Type::Fp4E1M2;
}

/// How many bytes `count` elements take; those of four bits lie two to a byte.
template <class T>
KUKRI_SIM_CALL constexpr uint64_t BytesOf(uint64_t count)
{
    return HasFourBits(kTypeOf<T>) ? count / 2 : count * sizeof(AscendC::PrimT<T>);
}

struct Operand {
    Memory memory = Memory::None;
    Type type = Type::Other;
    uint16_t elementBytes = 1;
    uint64_t address = 0; ///< on chip, an offset into the buffer
    /// On chip, the address at which the tensor ends. In GM, the pointer that it was bound to.
    uint64_t anchor = 0;
    /// The compiler's automatic synchronisation does not see this use.
    bool raw = false;
    static constexpr uint8_t kReadsBypassL2 = 1, kWritesBypassL2 = 2;
    uint8_t bypass = 0;
    /// Which core of the block has the memory: 0 for the issuing one, else 1 + its place in the block.
    uint8_t holder = 0;
};

/// An operand known only by its address, whose low half is the offset in UB.
template <class T>
KUKRI_SIM_CALL Operand InUb(uint64_t address, bool raw)
{
    return {Memory::UB, kTypeOf<T>, sizeof(T), static_cast<uint32_t>(address), UINT32_MAX, raw};
}

/// A scalar argument's bit pattern, in the low bytes.
template <class T>
KUKRI_SIM_CALL uint64_t BitsOf(const T& value)
{
    static_assert(sizeof(T) <= sizeof(uint64_t));
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return bits;
}

} // namespace kukri::sim
