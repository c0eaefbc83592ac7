// What AVX2 and AVX-512 have in common.
#pragma once

// g++ 12 mistakes the intrinsics' deliberately undefined operands for uninitialised variables.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include "kernels/make_kernels.hpp"

namespace kukri::simd {

// The multiply-adds are assembly because g++ copies the accumulator around their intrinsics, and then spills.

template <class Isa, int kLanes>
struct X86Vectors : Vectors<Isa, kLanes> {
    template <class Floats>
    static KUKRI_INLINE Floats MulAdd(Floats sum, Floats a, Floats b)
    {
        asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
        return sum;
    }

    template <class Floats>
    static KUKRI_INLINE Floats Sqrt(Floats x)
    {
        if constexpr (kLanes == 16) return _mm512_sqrt_ps(x);
        if constexpr (kLanes == 8) return _mm256_sqrt_ps(x);
    }

    // The instructions return their second operand if either is NaN.
    template <class Floats>
    static KUKRI_INLINE Floats AtLeast(Floats x, Floats bound)
    {
        if constexpr (kLanes == 16) return _mm512_max_ps(bound, x);
        if constexpr (kLanes == 8) return _mm256_max_ps(bound, x);
    }
    template <class Floats>
    static KUKRI_INLINE Floats AtMost(Floats x, Floats bound)
    {
        if constexpr (kLanes == 16) return _mm512_min_ps(bound, x);
        if constexpr (kLanes == 8) return _mm256_min_ps(bound, x);
    }

    template <class V>
    static KUKRI_INLINE void Stream(char* dst, V value)
    {
        if constexpr (sizeof(V) == 64) _mm512_stream_si512(reinterpret_cast<__m512i*>(dst), (__m512i)value);
        if constexpr (sizeof(V) == 32) _mm256_stream_si256(reinterpret_cast<__m256i*>(dst), (__m256i)value);
        if constexpr (sizeof(V) == 16) _mm_stream_si128(reinterpret_cast<__m128i*>(dst), (__m128i)value);
        if constexpr (sizeof(V) == 8) std::memcpy(dst, &value, sizeof value);
    }

    /// Keeps the optimiser from knowing a register's value.
    template <class V>
    static KUKRI_INLINE void Hide(V& value)
    {
        asm volatile("" : "+v"(value));
    }
};

template <class Isa>
struct Int16PairArithmetic : IntegerArithmetic<Isa> {
    using Words = typename Isa::Words;

    static KUKRI_INLINE Words Step(Words sum, Words x, Words y)
    {
        Words products;
        asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum), "=&v"(products) : "v"(x), "v"(y));
        return sum;
    }
};

template <class Isa>
struct VnniArithmetic : IntegerArithmetic<Isa> {
    using Words = typename Isa::Words;
    static constexpr uint32_t kFlipX = 0x80808080U, kFlipStaged = kFlipX;

    static KUKRI_INLINE Words Step(Words sum, Words x, Words y)
    {
        if constexpr (Isa::kLanes == 16) {
            asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
        } else {
            asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(x), "x"(y));
        }
        return sum;
    }
};

} // namespace kukri::simd
