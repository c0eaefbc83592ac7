// The common row-wise operations, each as one loop that fetches the next row while it computes this one.
#pragma once

#include "kukri/simd/elementwise.hpp"

namespace kukri::simd {

enum class RowOp : uint8_t { Softmax, LogSoftmax, LayerNorm, RmsNorm, Sum, Max };

/// All column strides are 1. `x`, `y`, `residual` and `sum` have one floating-point type, except that the one column
/// of a Sum or Max may have any. Null data leaves a part out.
struct RowJob {
    /// Each thread holds two rows, a weight and a bias as floats.
    static constexpr int64_t kMaxCols = 1 << 20;

    RowOp op;
    int64_t rows, cols;
    Elements y, x;
    Elements residual{}, sum{}; ///< a norm's rows are x + residual, which is also stored in `sum`
    Elements weight{}, bias{};  ///< one row each, for the norms
    float constant = 0;         ///< the epsilon of a norm, or the factor of a Sum
    bool streaming = false;     ///< as for `Store`
};

void Apply(const RowJob& job);

/// y = x * cos + concat(-second, first) * sin, where first and second are the halves of a row of x. All four have one
/// floating-point type, and column strides of 1.
struct RotaryJob {
    int64_t rows, halfCols;
    Elements y, x, cos, sin;
};

void Apply(const RotaryJob& job);

} // namespace kukri::simd
