// Arithmetic over arrays of floats. The destination may be one of the sources.
#pragma once

#include <cstdint>

namespace kukri::simd {

/// Max and Min return NaN if either input is NaN, and count -0 as less than +0.
enum class BinaryOp : uint8_t { Add, Sub, Mul, Div, Max, Min };

/// Exp and Log are within 2 ulp, and keep subnormals.
enum class UnaryOp : uint8_t { Abs, Sqrt, Exp, Log };

void Apply(BinaryOp op, float* dst, const float* a, const float* b, int64_t count);
void Apply(BinaryOp op, float* dst, const float* a, float b, int64_t count);
void Apply(UnaryOp op, float* dst, const float* src, int64_t count);

} // namespace kukri::simd
