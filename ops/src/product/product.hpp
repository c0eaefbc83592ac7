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

} // namespace kukri::ops
