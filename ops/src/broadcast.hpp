// Inputs that broadcast to one result, as in NumPy.
#pragma once

#include "common.hpp"

namespace kukri::ops {

/// Of all the inputs, which are present. Throws ValueError.
Dims BroadcastShape(std::string_view op, const std::vector<InputSpec>& inputs, const Problem& problem);

/// Joins the dimensions of `shape` that every input steps through evenly, since a kernel takes only so many. It fills
/// in `strides`, which start empty, for each input. Throws ValueError.
Extents Collapse(std::string_view op, const Dims& shape, const Problem& problem, Extents* strides);

} // namespace kukri::ops
