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

/// AMD's cores flip x on pipes that the dot products leave idle, so it needs no copy.
struct InPlaceVnni : VnniArithmetic<Isa> {
    static constexpr uint32_t kFlipStaged = 0;
};

/// Against a single vector, there would be a flip for each product.
void MultiplyBytes(const Band& band)
{
    band.cols > Isa::kLanes ? MultiplyBand<Groups<InPlaceVnni, 1>>(band) : kAvx512VnniInt8.multiply(band);
}

constexpr KernelSet MakeInPlaceInt8()
{
    KernelSet kernels = MakeKernelSet<Groups<InPlaceVnni, 1>>();
    kernels.copiesXUpTo = Isa::kLanes;
    kernels.multiply = &MultiplyBytes;
    return kernels;
}

} // namespace

constexpr KernelSet kAvx512Bf16 = MakeKernelSet<Groups<PairArithmetic, 2>>();
constexpr KernelSet kAvx512InPlaceInt8 = MakeInPlaceInt8();

} // namespace kukri::simd
