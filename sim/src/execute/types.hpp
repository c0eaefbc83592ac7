// Element types at run time.
#pragma once

#include <initializer_list>
#include <vector>

#include "kukri/sim/operand.hpp"

namespace kukri::sim {

class TypeSet {
public:
    constexpr TypeSet(std::initializer_list<Type> types)
    {
        for (const Type type : types) bits_ |= 1U << static_cast<int>(type);
    }

    constexpr bool Has(Type type) const { return (bits_ >> static_cast<int>(type) & 1U) != 0; }
    constexpr bool Empty() const { return bits_ == 0; }
    constexpr TypeSet operator|(TypeSet other) const
    {
        other.bits_ |= bits_;
        return other;
    }

    std::vector<Type> Members() const
    {
        std::vector<Type> members;
        for (int i = 0; i < static_cast<int>(Type::Other); ++i) {
            if (Has(static_cast<Type>(i))) members.push_back(static_cast<Type>(i));
        }
        return members;
    }

private:
    uint32_t bits_ = 0;
};

constexpr TypeSet kFloats{Type::Half, Type::Float};
constexpr TypeSet kNumbers = kFloats | TypeSet{Type::Int16, Type::Int32};
constexpr TypeSet kBytes{Type::Int8, Type::UInt8};
constexpr TypeSet kShorts{Type::Int16, Type::UInt16};
constexpr TypeSet kInts{Type::Int32, Type::UInt32};
constexpr TypeSet kFp8{Type::Fp8E4M3, Type::Fp8E5M2};
constexpr TypeSet kFp4{Type::Fp4E2M1, Type::Fp4E1M2};
constexpr TypeSet kTwoOrFourBytes = kFloats | kShorts | kInts | TypeSet{Type::BFloat16};

constexpr bool IsFloating(Type type) { return type == Type::Half || type == Type::BFloat16 || type == Type::Float; }

/// Calls `visit(T{})` with the C++ type that `type` names; int4 and unknown types count as bytes.
template <class Visitor>
decltype(auto) VisitType(Type type, const Visitor& visit)
{
    switch (type) {
        case Type::Int8: return visit(int8_t{});
        case Type::Int16: return visit(int16_t{});
        case Type::UInt16: return visit(uint16_t{});
        case Type::Int32: return visit(int32_t{});
        case Type::UInt32: return visit(uint32_t{});
        case Type::Int64: return visit(int64_t{});
        case Type::UInt64: return visit(uint64_t{});
        case Type::Half: return visit(half{});
        case Type::BFloat16: return visit(bfloat16_t{});
        case Type::Float: return visit(float{});
        default: return visit(uint8_t{});
    }
}

inline int64_t SizeOf(Type type)
{
    return VisitType(type, [](auto element) -> int64_t { return sizeof element; });
}

constexpr simd::DType DTypeOf(Type type)
{
    switch (type) {
        case Type::Half: return simd::DType::Float16;
        case Type::BFloat16: return simd::DType::BFloat16;
        case Type::Float: return simd::DType::Float32;
        case Type::Int32: return simd::DType::Int32;
        default: return simd::DType::Int8;
    }
}

/// At any alignment.
template <class T>
T Load(const void* from)
{
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void Store(void* to, T value)
{
    std::memcpy(to, &value, sizeof value);
}

/// Element `index` of an int4 array.
inline int8_t LoadNibble(const char* array, int64_t index) { return int4b_t(array[index / 2] >> (index % 2 * 4)); }

/// Decodes the `count` values from `first` on, of a type in kFp8 or kFp4.
inline void LoadSmallFloats(float* dst, const char* src, Type type, int64_t first, int64_t count, float scale = 1)
{
    const auto as = [&](auto element) {
        simd::DecodeSmallFloats(dst, reinterpret_cast<const decltype(element)*>(src), first, count, scale);
    };
    if (type == Type::Fp8E4M3) return as(simd::Float8E4M3{});
    if (type == Type::Fp8E5M2) return as(simd::Float8E5M2{});
    type == Type::Fp4E2M1 ? as(simd::Float4x2E2M1{}) : as(simd::Float4x2E1M2{});
}

inline float LoadAsFloat(const void* from, Type type)
{
    return VisitType(type, [&](auto element) { return static_cast<float>(Load<decltype(element)>(from)); });
}

/// Writes the low `size` bytes of `bits` again and again.
inline void FillWith(char* dst, int64_t bytes, uint64_t bits, int64_t size)
{
    if (size < 8) bits &= (uint64_t{1} << 8 * size) - 1;
    for (int64_t filled = size; filled < 8; filled *= 2) bits |= bits << 8 * filled;
    for (int64_t i = 0; i + 8 <= bytes; i += 8) Store(dst + i, bits);
    std::memcpy(dst + bytes / 8 * 8, &bits, bytes % 8);
}

} // namespace kukri::sim
