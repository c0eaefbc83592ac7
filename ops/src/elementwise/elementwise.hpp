// What the elementwise operators' host side and their kernels agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"

namespace kukri::ops {

/// The tiling key.
enum class Formula : uint8_t { Add, Mul, Pow, Scale, Cast, Activate, Exp, Log, Sqrt, Rsqrt, Erf, Sin, Cos };

struct ElementwiseTiling {
    DType input, output;
    Extents shape, strides[2];
    float factor;
    Activation activation;
};

std::vector<Operator> DefineElementwise();

} // namespace kukri::ops
