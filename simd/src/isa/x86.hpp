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
    static constexpr uint32_t kFlipX = 0x80808080U;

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
