// AVX-512 F, BW, DQ and VL: 32 registers of 16 lanes, and masks for the edges.
#pragma once

#include "isa/x86.hpp"

namespace kukri::simd {

template <class Isa>
struct Avx512Vectors : X86Vectors<Isa, 16> {
    using Words = VectorOf<uint32_t, 16>::Type;
    using Ints = VectorOf<int32_t, 16>::Type;
    using Floats = VectorOf<float, 16>::Type;
    using Shorts = VectorOf<uint16_t, 16>::Type;
    using Bytes = VectorOf<int8_t, 16>::Type;
    static constexpr int kRegisters = 32;
    static constexpr int kPanelVectors = 4;

    static KUKRI_INLINE uint64_t FirstBits(int64_t count) { return _bzhi_u64(~uint64_t{0}, count); }

    template <class V>
    static KUKRI_INLINE V LoadFirst(const char* src, int64_t bytes)
    {
        if constexpr (sizeof(V) == 64) {
            return (V)_mm512_maskz_loadu_epi8(FirstBits(bytes), src);
        } else if constexpr (sizeof(V) == 32) {
            return (V)_mm256_maskz_loadu_epi8(FirstBits(bytes), src);
        } else {
            return (V)_mm_maskz_loadu_epi8(FirstBits(bytes), src);
        }
    }

    static KUKRI_INLINE void StoreFirst(char* dst, Words value, int64_t bytes)
    {
        _mm512_mask_storeu_epi8(dst, FirstBits(bytes), (__m512i)value);
    }
    static KUKRI_INLINE void StoreFirst(char* dst, Shorts value, int64_t bytes)
    {
        _mm256_mask_storeu_epi8(dst, FirstBits(bytes), (__m256i)value);
    }
    static KUKRI_INLINE void StoreFirst(char* dst, Bytes value, int64_t bytes)
    {
        _mm_mask_storeu_epi8(dst, FirstBits(bytes), (__m128i)value);
    }

    static KUKRI_INLINE Floats TimesPowerOfTwo(Floats x, Floats n) { return _mm512_scalef_ps(x, n); }
    /// Only the low four bits of an index count.
    static KUKRI_INLINE Floats Lookup(Floats table, Words index)
    {
        return _mm512_permutexvar_ps((__m512i)index, table);
    }
    static KUKRI_INLINE bool Any(Ints condition) { return _mm512_movepi32_mask((__m512i)condition) != 0; }

    static KUKRI_INLINE Words ZeroExtend(Shorts v) { return (Words)_mm512_cvtepu16_epi32((__m256i)v); }
    static KUKRI_INLINE Words ZeroExtend(Bytes v) { return (Words)_mm512_cvtepu8_epi32((__m128i)v); }
    static KUKRI_INLINE Words SignExtend(Bytes v) { return (Words)_mm512_cvtepi8_epi32((__m128i)v); }
    static KUKRI_INLINE Words SignExtendPairs(Shorts v) { return (Words)_mm512_cvtepi8_epi16((__m256i)v); }
    static KUKRI_INLINE Shorts Truncate(Words v) { return (Shorts)_mm512_cvtepi32_epi16((__m512i)v); }
    static KUKRI_INLINE Floats FromHalf(Shorts v) { return _mm512_cvtph_ps((__m256i)v); }
    static KUKRI_INLINE Shorts ToHalf(Floats v) { return (Shorts)_mm512_maskz_cvtps_ph(0xFFFF, v, _MM_FROUND_NINT); }

    static KUKRI_INLINE void Transpose(Words (&rows)[16])
    {
        __m512i a[16];
        __m512i b[16];
        KUKRI_UNROLL
        for (int i = 0; i < 16; i += 2) {
            a[i] = _mm512_unpacklo_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
            a[i + 1] = _mm512_unpackhi_epi32((__m512i)rows[i], (__m512i)rows[i + 1]);
        }
        KUKRI_UNROLL
        for (int i = 0; i < 16; i += 4) {
            b[i] = _mm512_unpacklo_epi64(a[i], a[i + 2]);
            b[i + 1] = _mm512_unpackhi_epi64(a[i], a[i + 2]);
            b[i + 2] = _mm512_unpacklo_epi64(a[i + 1], a[i + 3]);
            b[i + 3] = _mm512_unpackhi_epi64(a[i + 1], a[i + 3]);
        }
        KUKRI_UNROLL
        for (int i = 0; i < 4; ++i) {
            const __m512i evenTop = _mm512_shuffle_i32x4(b[i], b[i + 4], 0x88);
            const __m512i oddTop = _mm512_shuffle_i32x4(b[i], b[i + 4], 0xDD);
            const __m512i evenBottom = _mm512_shuffle_i32x4(b[i + 8], b[i + 12], 0x88);
            const __m512i oddBottom = _mm512_shuffle_i32x4(b[i + 8], b[i + 12], 0xDD);
            rows[i] = (Words)_mm512_shuffle_i32x4(evenTop, evenBottom, 0x88);
            rows[i + 4] = (Words)_mm512_shuffle_i32x4(oddTop, oddBottom, 0x88);
            rows[i + 8] = (Words)_mm512_shuffle_i32x4(evenTop, evenBottom, 0xDD);
            rows[i + 12] = (Words)_mm512_shuffle_i32x4(oddTop, oddBottom, 0xDD);
        }
    }
};

} // namespace kukri::simd
