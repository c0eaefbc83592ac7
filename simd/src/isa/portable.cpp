// Compiler vectors of four lanes and no intrinsics: runs wherever the compiler does.
#include "kernels/make_kernels.hpp"

namespace kukri::simd {
namespace {

struct Isa : Vectors<Isa, 4> {
    static constexpr int kRegisters = 16;
    static constexpr int kPanelVectors = 2;

    template <class V>
    static KUKRI_INLINE void Hide(V& value)
    {
#if defined(__x86_64__)
        asm volatile("" : "+x"(value));
#elif defined(__aarch64__)
        asm volatile("" : "+w"(value));
#else
        asm volatile("" : "+m"(value));
#endif
    }

    // This file has no special flags, so it may use the scalar conversions.
    static Floats FromHalf(Shorts v)
    {
        return Floats{BitCast<Half>(v[0]), BitCast<Half>(v[1]), BitCast<Half>(v[2]), BitCast<Half>(v[3])};
    }
    static Shorts ToHalf(Floats v)
    {
        return Shorts{Half(v[0]).bits, Half(v[1]).bits, Half(v[2]).bits, Half(v[3]).bits};
    }

    static KUKRI_INLINE void Transpose(Words (&rows)[4])
    {
        const Words old[4] = {rows[0], rows[1], rows[2], rows[3]};
        KUKRI_UNROLL
        for (int i = 0; i < 4; ++i) rows[i] = Words{old[0][i], old[1][i], old[2][i], old[3][i]};
    }
};

} // namespace

constexpr IsaKernels kPortable = MakeIsaKernels<Isa, Singles<IntegerArithmetic<Isa>, Int8Source<Isa>>>();

} // namespace kukri::simd
