#include "isa/neon.hpp"

namespace kukri::simd {
namespace {

struct Isa : NeonVectors<Isa> {};

struct DotArithmetic : IntegerArithmetic<Isa> {
    static KUKRI_INLINE Sum Step(Sum sum, Sum x, Sum y)
    {
        return (Sum)vdotq_s32((int32x4_t)sum, (int8x16_t)y, (int8x16_t)x);
    }
};

} // namespace

constexpr KernelSet kNeonDotInt8 = MakeKernelSet<Groups<DotArithmetic, 1>>();

} // namespace kukri::simd
