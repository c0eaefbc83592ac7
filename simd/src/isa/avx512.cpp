#include "isa/avx512.hpp"

namespace kukri::simd {
namespace {
struct Isa : Avx512Vectors<Isa> {};
} // namespace

constexpr IsaKernels kAvx512 = MakeIsaKernels<Isa, WidenedPairs<Int16PairArithmetic<Isa>>>();

} // namespace kukri::simd
