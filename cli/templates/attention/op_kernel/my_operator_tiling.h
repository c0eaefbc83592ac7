// What the host decides and the kernel reads.
#pragma once

#include "kukri/ops/attention_tiling.hpp"

struct MyOperatorTiling : kukri::ops::AttentionCall {
    float cap;
};
