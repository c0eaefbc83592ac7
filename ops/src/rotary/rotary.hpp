// What rotary's host side and its kernel agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"

namespace kukri::ops {

/// Of the first half of each row. The arrays are x, cos, sin and the result.
struct RotaryTiling {
    DType type;
    Extents shape, strides[4];
    int64_t toSecondHalf[4];
};

Operator DefineRotary();

} // namespace kukri::ops
