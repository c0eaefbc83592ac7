#include "isa/avx2.hpp"

namespace kukri::simd {
namespace {
struct Isa : Avx2Vectors<Isa> {};
} // namespace

constexpr IsaKernels kAvx2 = MakeIsaKernels<Isa, WidenedPairs<Int16PairArithmetic<Isa>>>();

} // namespace kukri::simd
