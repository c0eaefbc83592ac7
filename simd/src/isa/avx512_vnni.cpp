#include "isa/avx512.hpp"

namespace kukri::simd {
namespace {
struct Isa : Avx512Vectors<Isa> {};
} // namespace

constexpr KernelSet kAvx512VnniInt8 = MakeKernelSet<Groups<VnniArithmetic<Isa>, 1>>();

} // namespace kukri::simd
