// What the host decides and the kernel reads.
#pragma once

#include <cstdint>

struct MyOperatorTiling {
    int64_t rows, cols;
    float epsilon;
};
