// What the fused products' host side and their kernels agree on.
#pragma once

#include "matmul/matmul.hpp"

namespace kukri::ops {

/// One of a call's inputs as a matrix that broadcasts to the result.
struct Term {
    int input = -1; ///< its index, if it is present
    int64_t rowStride = 0, colStride = 0;
};

/// c = activation(alpha * a b * rowScale * columnScale + bias) + beta * residual
struct LinearTiling : MatmulTiling {
    /// The multiply adds a bias for nothing, so only one that must follow a scale is a term.
    Term lateBias{}, rowScale{}, columnScale{}, residual{};
    float alpha = 1, beta = 1;
    Activation activation{};
    bool savesSums = false; ///< in a second output, before the activation

    bool Scales() const { return alpha != 1 || rowScale.input >= 0 || columnScale.input >= 0; }
    bool Adds() const { return residual.input >= 0 && beta != 0; }
    /// Whether that activation is all that follows the sums.
    bool Only(Activation::Function function) const
    {
        return !Scales() && !Adds() && !savesSums && activation.function == function;
    }
};

std::vector<Operator> DefineFusedProducts();

} // namespace kukri::ops
