// What the layout conversions' host side and their kernels agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"

namespace kukri::ops {

/// The tiling key.
enum class Move : uint8_t { Copy, Transpose, ToNz, FromNz, ToNc1hwc0, FromNc1hwc0 };

/// `count` plain matrices. For images, the rows are the channels and the columns the pixels.
struct RelayoutTiling {
    int64_t elementBytes, count, rows, cols;
};

std::vector<Operator> DefineRelayouts();

} // namespace kukri::ops
