#include "isa/avx2.hpp"

namespace kukri::simd {
namespace {
struct Isa : Avx2Vectors<Isa> {};
} // namespace

constexpr KernelSet kAvx2VnniInt8 = MakeKernelSet<Groups<VnniArithmetic<Isa>, 1>>();

} // namespace kukri::simd
