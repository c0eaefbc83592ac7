// What conv1d and conv2d share.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/ops/convolution.hpp"

namespace kukri::ops {

/// For 1 or 2 axes.
Workload ConvWorkload(size_t axes, const DescribeConv& describe);

std::vector<Operator> DefineConvolutions();

} // namespace kukri::ops
