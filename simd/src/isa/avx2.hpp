// AVX2 with FMA and F16C: 16 registers of 8 lanes.
#pragma once

#include "isa/x86.hpp"

namespace kukri::simd {

template <class Isa>
struct Avx2Vectors : X86Vectors<Isa, 8> {
    using Words = VectorOf<uint32_t, 8>::Type;
    using Ints = VectorOf<int32_t, 8>::Type;
    using Floats = VectorOf<float, 8>::Type;
    using Shorts = VectorOf<uint16_t, 8>::Type;
    using Bytes = VectorOf<int8_t, 8>::Type;
    static constexpr int kRegisters = 16;
    static constexpr int kPanelVectors = 2;

    static KUKRI_INLINE __m128i LowHalf(Bytes v) { return _mm_cvtsi64_si128((int64_t)v); }
    static KUKRI_INLINE bool Any(Ints condition) { return _mm256_movemask_ps((__m256)condition) != 0; }

    static KUKRI_INLINE Words ZeroExtend(Shorts v) { return (Words)_mm256_cvtepu16_epi32((__m128i)v); }
    static KUKRI_INLINE Words ZeroExtend(Bytes v) { return (Words)_mm256_cvtepu8_epi32(LowHalf(v)); }
    static KUKRI_INLINE Words SignExtend(Bytes v) { return (Words)_mm256_cvtepi8_epi32(LowHalf(v)); }
    static KUKRI_INLINE Words SignExtendPairs(Shorts v) { return (Words)_mm256_cvtepi8_epi16((__m128i)v); }
    static KUKRI_INLINE Floats FromHalf(Shorts v) { return _mm256_cvtph_ps((__m128i)v); }
    static KUKRI_INLINE Shorts ToHalf(Floats v) { return (Shorts)_mm256_cvtps_ph(v, _MM_FROUND_NINT); }

    /// The words must already fit 16 bits.
    static KUKRI_INLINE Shorts Truncate(Words v)
    {
        return (Shorts)_mm_packus_epi32(_mm256_castsi256_si128((__m256i)v), _mm256_extracti128_si256((__m256i)v, 1));
    }

    static KUKRI_INLINE void Transpose(Words (&rows)[8])
    {
        __m256i a[8];
        KUKRI_UNROLL
        for (int i = 0; i < 8; i += 4) {
            const __m256i low01 = _mm256_unpacklo_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
            const __m256i high01 = _mm256_unpackhi_epi32((__m256i)rows[i], (__m256i)rows[i + 1]);
            const __m256i low23 = _mm256_unpacklo_epi32((__m256i)rows[i + 2], (__m256i)rows[i + 3]);
            const __m256i high23 = _mm256_unpackhi_epi32((__m256i)rows[i + 2], (__m256i)rows[i + 3]);
            a[i] = _mm256_unpacklo_epi64(low01, low23);
            a[i + 1] = _mm256_unpackhi_epi64(low01, low23);
            a[i + 2] = _mm256_unpacklo_epi64(high01, high23);
            a[i + 3] = _mm256_unpackhi_epi64(high01, high23);
        }
        KUKRI_UNROLL
        for (int i = 0; i < 4; ++i) {
            rows[i] = (Words)_mm256_permute2x128_si256(a[i], a[i + 4], 0x20);
            rows[i + 4] = (Words)_mm256_permute2x128_si256(a[i], a[i + 4], 0x31);
        }
    }
};

} // namespace kukri::simd
