// AArch64 NEON: 32 registers of 4 lanes.
#pragma once

#include <arm_neon.h>

#include "kernels/make_kernels.hpp"

namespace kukri::simd {

template <class Isa>
struct NeonVectors : Vectors<Isa, 4> {
    using Words = VectorOf<uint32_t, 4>::Type;
    using Floats = VectorOf<float, 4>::Type;
    using Shorts = VectorOf<uint16_t, 4>::Type;
    using Bytes = VectorOf<int8_t, 4>::Type;
    static constexpr int kRegisters = 32;
    static constexpr int kPanelVectors = 4;

    template <class V>
    static KUKRI_INLINE void Hide(V& value)
    {
        asm volatile("" : "+w"(value));
    }

    static KUKRI_INLINE Floats MulAdd(Floats sum, Floats a, Floats b) { return vfmaq_f32(sum, a, b); }
    static KUKRI_INLINE Floats Sqrt(Floats x) { return vsqrtq_f32(x); }
    static KUKRI_INLINE Floats FromHalf(Shorts v) { return vcvt_f32_f16(vreinterpret_f16_u16(v)); }
    static KUKRI_INLINE Shorts ToHalf(Floats v) { return vreinterpret_u16_f16(vcvt_f16_f32(v)); }
    static KUKRI_INLINE Words ZeroExtend(Shorts v) { return vmovl_u16(v); }
    static KUKRI_INLINE Words ZeroExtend(Bytes v) { return SignExtend(v) & 0xFFU; }
    static KUKRI_INLINE Words SignExtend(Bytes v)
    {
        return (Words)vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u32(vdup_n_u32((uint32_t)v)))));
    }

    static KUKRI_INLINE void Transpose(Words (&rows)[4])
    {
        const uint32x4x2_t even = vzipq_u32(rows[0], rows[2]);
        const uint32x4x2_t odd = vzipq_u32(rows[1], rows[3]);
        rows[0] = vzip1q_u32(even.val[0], odd.val[0]);
        rows[1] = vzip2q_u32(even.val[0], odd.val[0]);
        rows[2] = vzip1q_u32(even.val[1], odd.val[1]);
        rows[3] = vzip2q_u32(even.val[1], odd.val[1]);
    }
};

} // namespace kukri::simd
