// What the quantised operators' host side and their kernels agree on.
#pragma once

#include "grouped/grouped.hpp"

namespace kukri::ops {

/// y = activation(x w * xScale * weightScale + bias). With floating-point `input`, the scales are the prologue's.
struct QuantizedTiling : ProductTiling {
    Groups groups{};
    int first = 2;       ///< the index of weight_scale, which x_scale, zero_point and bias follow
    DType activations{}; ///< x as it comes; where that is not `input`, its rows are quantised first
    bool int4Weights = false;
    int64_t groupSize = 0;
    bool scalePerChannel = false, scalePerToken = false;
    Activation activation{};

    /// Of the quantised rows in the workspace, after which their scales lie.
    int64_t QuantizedBytes() const { return RoundUp(shape.m * lda, 512); }
};

struct QuantizeRowsTiling {
    DType type;
    int64_t rows, cols;
};

/// A value of a dense int8 tensor, or of one that packs int4 into uint8.
int QuantizedAt(const TensorRef& tensor, int64_t row, int64_t col);

std::vector<Operator> DefineQuantizedProducts();
std::vector<Operator> DefineQuantizers();

} // namespace kukri::ops
