#include "kukri/simd/elementwise.hpp"

#include "kernel_set.hpp"

namespace kukri::simd {

void Apply(BinaryOp op, float* dst, const float* a, const float* b, int64_t count)
{
    ActiveElementwise().binary(op, dst, a, b, count);
}

void Apply(BinaryOp op, float* dst, const float* a, float b, int64_t count)
{
    ActiveElementwise().withScalar(op, dst, a, b, count);
}

void Apply(UnaryOp op, float* dst, const float* src, int64_t count) { ActiveElementwise().unary(op, dst, src, count); }

} // namespace kukri::simd
