#include "isa/neon.hpp"

namespace kukri::simd {
namespace {
struct Isa : NeonVectors<Isa> {};
} // namespace

constexpr IsaKernels kNeon = MakeIsaKernels<Isa, Singles<IntegerArithmetic<Isa>, Int8Source<Isa>>>();

} // namespace kukri::simd
