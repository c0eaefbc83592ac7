// What the host tells the kernel of an operator that is one expression.
#pragma once

#include "kukri/epilogue/arrays.hpp"
#include "kukri/ops/product_tiling.hpp"

namespace kukri::ops {

/// The expression's arrays, which follow the operands of any product among the inputs, and its attributes.
struct FusedTerms {
    static constexpr size_t kMost = 8;

    Extents shape{}, strides[kMost]{};
    float numbers[kMost]{};

    template <class T>
    KUKRI_DEVICE auto Array(__gm__ uint8_t* data, int index) const
    {
        return Input((__gm__ T*)data, shape, strides[index]);
    }
};

struct FusedProductTiling : ProductTiling {
    FusedTerms terms;
};

} // namespace kukri::ops
