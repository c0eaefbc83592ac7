// How each input type becomes words (a format), and how words are multiplied (an arithmetic).
//
// A format has two loads. `Along` reads consecutive K values of one line, `Across` one word from each of
// consecutive lines. With kWhole they read a full vector; otherwise only the given counts, and pad with zeros.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class IsaType>
struct FloatArithmetic {
    using Isa = IsaType;
    using Sum = typename Isa::Floats;
    using Scalar = float;
    static constexpr bool kFloat = true;
    static constexpr uint32_t kFlipX = 0, kFlipStaged = 0;

    static KUKRI_INLINE Sum Step(Sum sum, typename Isa::Words x, typename Isa::Words y)
    {
        return Isa::MulAdd(sum, (Sum)x, (Sum)y);
    }
};

/// Sums are unsigned so that they may wrap, as the correction for `kFlipX` needs.
template <class IsaType>
struct IntegerArithmetic {
    using Isa = IsaType;
    using Sum = typename Isa::Words;
    using Scalar = uint32_t;
    static constexpr bool kFloat = false;
    /// Bits to flip in each word of x: x86's byte dot product wants one operand unsigned.
    static constexpr uint32_t kFlipX = 0;
    /// Those of them that are flipped in a copy of x. The register tile flips the others as it loads them.
    static constexpr uint32_t kFlipStaged = 0;

    static KUKRI_INLINE Sum Step(Sum sum, Sum x, Sum y) { return sum + x * y; }
};

template <class ArithmeticType, int kBytes, int kValues>
struct FormatBase {
    using Arithmetic = ArithmeticType;
    using Isa = typename Arithmetic::Isa;
    static constexpr int64_t kValueBytes = kBytes;
    static constexpr int64_t kValuesPerWord = kValues;
    static constexpr bool kWidens = kValueBytes * kValuesPerWord < kWordBytes;

    template <class V, bool kWhole>
    static KUKRI_INLINE V Read(const char* src, int64_t values)
    {
        if constexpr (kWhole) {
            return Isa::template Load<V>(src);
        } else {
            return Isa::template LoadFirst<V>(src, values * kValueBytes);
        }
    }
};

/// One value a word. `Source` says which vector is read and how it widens.
template <class Arithmetic, class Source>
struct Singles : FormatBase<Arithmetic, Source::kBytes, 1> {
    template <bool kWhole>
    static KUKRI_INLINE auto Along(const char* src, int64_t values)
    {
        return Source::Widen(Singles::template Read<typename Source::Vector, kWhole>(src, values));
    }

    template <bool kWhole>
    static KUKRI_INLINE auto Across(const char* src, int64_t /*pitch*/, int64_t lines, int64_t /*values*/)
    {
        return Along<kWhole>(src, lines);
    }
};

template <class Isa>
struct Float32Source {
    using Vector = typename Isa::Words;
    static constexpr int kBytes = 4;
    static KUKRI_INLINE Vector Widen(Vector v) { return v; }
};

template <class Isa>
struct Float16Source {
    using Vector = typename Isa::Shorts;
    static constexpr int kBytes = 2;
    static KUKRI_INLINE auto Widen(Vector v) { return (typename Isa::Words)Isa::FromHalf(v); }
};

template <class Isa>
struct BFloat16Source {
    using Vector = typename Isa::Shorts;
    static constexpr int kBytes = 2;
    static KUKRI_INLINE auto Widen(Vector v) { return Isa::ZeroExtend(v) << 16; }
};

template <class Isa>
struct Int8Source {
    using Vector = typename Isa::Bytes;
    static constexpr int kBytes = 1;
    static KUKRI_INLINE auto Widen(Vector v) { return Isa::SignExtend(v); }
};

/// Two bfloat16 or four int8 a word, as they lie in memory.
template <class Arithmetic, int kBytes>
struct Groups : FormatBase<Arithmetic, kBytes, 4 / kBytes> {
    using Isa = typename Arithmetic::Isa;
    using Words = typename Isa::Words;

    template <bool kWhole>
    static KUKRI_INLINE Words Along(const char* src, int64_t values)
    {
        return Groups::template Read<Words, kWhole>(src, values);
    }

    template <bool kWhole>
    static KUKRI_INLINE Words Across(const char* src, int64_t pitch, int64_t lines, int64_t values)
    {
        Words words{};
        KUKRI_UNROLL
        for (int i = 0; i < 4 / kBytes; ++i) {
            if (!kWhole && i == values) break;
            if constexpr (kBytes == 2) {
                words |= Isa::ZeroExtend(Groups::template Read<typename Isa::Shorts, kWhole>(src, lines)) << 16 * i;
            } else {
                words |= Isa::ZeroExtend(Groups::template Read<typename Isa::Bytes, kWhole>(src, lines)) << 8 * i;
            }
            src += pitch;
        }
        return words;
    }
};

/// Two int8 a word, widened to int16: the byte multiply of x86 before VNNI saturates, and results must be exact.
template <class Arithmetic>
struct WidenedPairs : FormatBase<Arithmetic, 1, 2> {
    using Isa = typename Arithmetic::Isa;
    using Words = typename Isa::Words;

    template <bool kWhole>
    static KUKRI_INLINE Words Along(const char* src, int64_t values)
    {
        return Isa::SignExtendPairs(WidenedPairs::template Read<typename Isa::Shorts, kWhole>(src, values));
    }

    template <bool kWhole>
    static KUKRI_INLINE Words Across(const char* src, int64_t pitch, int64_t lines, int64_t values)
    {
        using Bytes = typename Isa::Bytes;
        const Words low = Isa::SignExtend(WidenedPairs::template Read<Bytes, kWhole>(src, lines)) & 0xFFFFU;
        if (!kWhole && values == 1) return low;
        return low | Isa::SignExtend(WidenedPairs::template Read<Bytes, kWhole>(src + pitch, lines)) << 16;
    }
};

} // namespace kukri::simd
