// What the fused products' host side and their kernels agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"

namespace kukri::ops {

/// One of a call's inputs as a matrix that broadcasts to the result.
struct Term {
    int input = -1; ///< its index, if it is present
    int64_t rowStride = 0, colStride = 0;
};

/// c = activation(alpha * a b * rowScale * columnScale + bias) + beta * residual
struct LinearTiling {
    DType input, output;
    GemmShape shape;
    int a, b; ///< their indices among the inputs
    int64_t lda, ldb;
    bool bColumnMajor;
    Term bias{}, rowScale{}, columnScale{}, residual{};
    float alpha = 1, beta = 1;
    Activation activation{};
    bool savesSums = false; ///< in a second output, before the activation
};

std::vector<Operator> DefineFusedProducts();
Status LaunchLinear(const KernelCall& call);
Status LaunchSwiGlu(const KernelCall& call);
Status LaunchMaskedMatmul(const KernelCall& call);

} // namespace kukri::ops
