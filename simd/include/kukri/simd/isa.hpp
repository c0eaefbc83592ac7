// Which instruction set the CPU kernels use. The best one is picked at run time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kukri/simd/numeric.hpp"

namespace kukri::simd {

/// The names of the instruction sets that this machine can run, slowest first.
std::vector<std::string> AvailableIsas();

/// The instruction set in use: the last given to `SetIsa`, else $KUKRI_ISA, else the fastest.
/// Throws std::invalid_argument if $KUKRI_ISA names one that is not available.
std::string ActiveIsa();

/// Overrides the choice for the whole process. Throws std::invalid_argument if `name` is not available.
void SetIsa(std::string_view name);

/// Times the multiply-add instruction that GEMM uses for `type`, on registers alone. Returns operations per second.
double MeasurePeak(DType type, int threads);

} // namespace kukri::simd
