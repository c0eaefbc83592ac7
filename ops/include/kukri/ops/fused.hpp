// The host side of an operator that is one expression, as Python's `kukri.fuse` writes it.
#pragma once

#include "kukri/ops/define.hpp"
#include "kukri/ops/fused_tiling.hpp"

namespace kukri::ops {

// These complete an operator that has its name, its inputs, and attributes that are numbers: at most FusedTerms::kMost
// arrays, and as many numbers.

/// The inputs broadcast. The tiling data is FusedTerms, and the key the FloatIndex.
void DefineFusedElementwise(Operator& op);

/// The first two inputs make x @ w, or with `isWeight` x @ w.T, and the rest broadcast to that. The tiling data is
/// FusedProductTiling, and the key twice the FloatIndex, plus 1 if B is column-major.
void DefineFusedProduct(Operator& op, bool isWeight);

} // namespace kukri::ops
