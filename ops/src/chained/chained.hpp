// What the host side and the kernels of matmul_nz and linear_chain agree on.
#pragma once

#include "product/product.hpp"

namespace kukri::ops {

struct NzTiling : ProductTiling {
    bool aIsNz, cIsNz;
};

/// The product is the second.
struct ChainTiling : ProductTiling {
    int64_t depth, ldw; ///< of the first
    bool relu;
};

std::vector<Operator> DefineChainedProducts();

} // namespace kukri::ops
