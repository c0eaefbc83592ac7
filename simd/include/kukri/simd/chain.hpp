// A run of operations on one value, applied while it stays in registers, so that the arithmetic hides behind memory.
#pragma once

#include "kukri/simd/elementwise.hpp"

namespace kukri::simd {

/// Column strides are 1 or, for what is read, 0.
struct Chain {
    static constexpr int kMaxSteps = 12;

    /// value = unary(value), or else binary(value, operand). With no data, the operand is `number`. The binary
    /// operations are those up to LeakyRelu.
    struct Step {
        bool isUnary;
        UnaryOp unary;
        BinaryOp binary;
        float number;
        Elements operand;
    };

    Elements source;
    int count = 0;
    Step steps[kMaxSteps];
};

/// `dst` may be exactly one of the sources. `streaming` is as for `Store`.
void Apply(const Chain& chain, const Elements& dst, int64_t rows, int64_t cols, bool streaming);

} // namespace kukri::simd
