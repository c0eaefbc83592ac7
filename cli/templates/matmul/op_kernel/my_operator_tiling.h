// What the host decides and the kernel reads.
#pragma once

#include "kukri/ops/product_tiling.hpp"

struct MyOperatorTiling : kukri::ops::ProductTiling {
    float beta;
};
