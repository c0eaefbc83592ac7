#include "isa/avx512.hpp"

namespace kukri::simd {
namespace {

struct Isa : Avx512Vectors<Isa> {
    static KUKRI_INLINE Shorts ToBFloat16(Floats v) { return (Shorts)_mm512_cvtneps_pbh(v); }
};

struct PairArithmetic : FloatArithmetic<Isa> {
    static KUKRI_INLINE Sum Step(Sum sum, Isa::Words x, Isa::Words y)
    {
        asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(x), "v"(y));
        return sum;
    }
};

} // namespace

constexpr KernelSet kAvx512Bf16 = MakeKernelSet<Groups<PairArithmetic, 2>>();

} // namespace kukri::simd
