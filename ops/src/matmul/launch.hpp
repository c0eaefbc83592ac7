// The pairs of input and output type that the plain and the grouped products are built for.
#pragma once

#include "product/launch.hpp"

namespace kukri::ops {

/// Calls `launch(Input{}, Output{})`.
template <class Launch>
Status WithMatmulTypes(const ProductTiling& tiling, const Launch& launch)
{
    if (tiling.input == DType::Int8) return launch(int8_t{}, int32_t{});
    return WithMultipliedType(tiling.input, [&](auto type) {
        return tiling.output == tiling.input ? launch(type, type) : launch(type, float{});
    });
}

} // namespace kukri::ops
