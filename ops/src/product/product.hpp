// What the catalogue's GEMMs share.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/ops/product.hpp"

namespace kukri::ops {

inline int64_t OffsetIn(const MatrixView& view, int64_t row, int64_t col)
{
    return view.columnMajor ? col * view.pitch + row : row * view.pitch + col;
}

/// For the second input, which is (N, K), in the calls that `suits` takes, or in all.
Packing PackingOfWeights(const std::function<bool(const Problem& problem)>& suits = {});

} // namespace kukri::ops
