// The kernels of every family, which module.cpp finds by name.
#pragma once

#include "backend/backend.hpp"

namespace kukri::ops {

// Weak, since a module may be built from only some of the families.
using Launcher = Status(const KernelCall& call);
[[gnu::weak]] Launcher LaunchAttention, LaunchConvolution, LaunchMatmul, LaunchLinear, LaunchSwiGlu, LaunchMaskedMatmul,
    LaunchElementwise, LaunchRotary, LaunchRowwise, LaunchRelayout, LaunchGroupedMatmul, LaunchMatmulNz,
    LaunchLinearChain, LaunchQuantizedProduct, LaunchQuantizeRows, LaunchSmallFloatProduct;

} // namespace kukri::ops
