// What the kernels ask of an instruction set, with plain C++ answers that an instruction set overrides.
//
// The files of isa/ are compiled with flags that other machines lack. So everything in kernels/ is a template on
// an `Isa` from an unnamed namespace and calls no inline function from outside: the linker could otherwise hand
// an AVX-512 copy of that function to every caller.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernel_set.hpp"

#define KUKRI_INLINE __attribute__((always_inline)) inline
// One flat function, whose independent computations the compiler weaves together. g++ does so only if asked.
#ifdef __clang__
#define KUKRI_INTERLEAVED __attribute__((noinline, flatten))
#else
#define KUKRI_INTERLEAVED __attribute__((noinline, flatten, optimize("schedule-insns")))
#endif
#define KUKRI_UNROLL _Pragma("GCC unroll 16")

namespace kukri::simd {

template <class T, int kCount>
struct VectorOf {
    typedef T Type __attribute__((vector_size(sizeof(T) * kCount))); // NOLINT(modernize-use-using): g++ needs this
};

template <class Isa, int kLaneCount>
struct Vectors {
    static constexpr int kLanes = kLaneCount;
    using Words = typename VectorOf<uint32_t, kLanes>::Type;
    using Ints = typename VectorOf<int32_t, kLanes>::Type;
    using Floats = typename VectorOf<float, kLanes>::Type;
    using Shorts = typename VectorOf<uint16_t, kLanes>::Type;
    using Bytes = typename VectorOf<int8_t, kLanes>::Type;

    static KUKRI_INLINE int64_t Min(int64_t a, int64_t b) { return a < b ? a : b; }

    template <class V>
    static KUKRI_INLINE V Load(const char* src)
    {
        V value;
        std::memcpy(&value, src, sizeof value);
        return value;
    }

    template <class V>
    static KUKRI_INLINE void Store(char* dst, V value)
    {
        std::memcpy(dst, &value, sizeof value);
    }

    /// Touches only the first `bytes` bytes; the rest reads as zero.
    template <class V>
    static KUKRI_INLINE V LoadFirst(const char* src, int64_t bytes)
    {
        if (bytes == sizeof(V)) return Load<V>(src);
        V value{};
        std::memcpy(&value, src, bytes);
        return value;
    }

    template <class V>
    static KUKRI_INLINE void StoreFirst(char* dst, V value, int64_t bytes)
    {
        if (bytes == sizeof(V)) return Store(dst, value);
        const V copy = value; // keeps `value` itself in a register
        std::memcpy(dst, &copy, bytes);
    }

    /// A store to an aligned place that need not pass through the caches.
    template <class V>
    static KUKRI_INLINE void Stream(char* dst, V value)
    {
        Store(dst, value);
    }

    static KUKRI_INLINE Floats Sqrt(Floats x)
    {
        KUKRI_UNROLL
        for (int i = 0; i < kLanes; ++i) x[i] = __builtin_sqrtf(x[i]);
        return x;
    }

    // Both keep a NaN in x.
    static KUKRI_INLINE Floats AtLeast(Floats x, Floats bound) { return bound > x ? bound : x; }
    static KUKRI_INLINE Floats AtMost(Floats x, Floats bound) { return bound < x ? bound : x; }

    /// For a whole n from -252 to 254. In two factors, since 2^n alone may be out of range.
    static KUKRI_INLINE Floats TimesPowerOfTwo(Floats x, Floats n)
    {
        const auto power = (Ints)((Words)(n + 0x1.8p23F) - 0x4B400000U);
        const Ints half = power >> 1;
        return x * (Floats)((Words)(half + 127) << 23) * (Floats)((Words)(power - half + 127) << 23);
    }

    static KUKRI_INLINE bool Any(Ints condition)
    {
        int32_t any = 0;
        KUKRI_UNROLL
        for (int i = 0; i < kLanes; ++i) any |= condition[i];
        return any != 0;
    }

    template <class Scalar, class V>
    static KUKRI_INLINE Scalar AddLanes(V sum)
    {
        typename VectorOf<Scalar, 4>::Type quads[kLanes / 4];
        std::memcpy(quads, &sum, sizeof sum);
        KUKRI_UNROLL
        for (int i = 1; i < kLanes / 4; ++i) quads[0] += quads[i];
        return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
    }

    static KUKRI_INLINE Words Broadcast(const char* word) { return Words{} + Load<uint32_t>(word); }
    static KUKRI_INLINE Floats MulAdd(Floats sum, Floats a, Floats b) { return sum + a * b; }
    static KUKRI_INLINE Words ZeroExtend(Shorts v) { return __builtin_convertvector(v, Words); }
    static KUKRI_INLINE Words SignExtend(Bytes v) { return (Words) __builtin_convertvector(v, Ints); }
    static KUKRI_INLINE Words ZeroExtend(Bytes v) { return Isa::SignExtend(v) & 0xFFU; }
    static KUKRI_INLINE Shorts Truncate(Words v) { return __builtin_convertvector(v, Shorts); }

    static KUKRI_INLINE Shorts ToBFloat16(Floats v)
    {
        const auto bits = (Words)v;
        const auto nan = (Ints)(bits & 0x7FFFFFFFU) > 0x7F800000;
        return Isa::Truncate((nan ? bits | 0x00400000U : bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16);
    }
};

} // namespace kukri::simd
