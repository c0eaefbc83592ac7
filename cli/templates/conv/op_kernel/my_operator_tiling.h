// What the host decides and the kernel reads.
#pragma once

#include "kukri/ops/convolution_tiling.hpp"

struct MyOperatorTiling : kukri::ops::ConvCall {
    float beta;
};
