// Shared by the kernel and its host.
#pragma once

#include <cstdint>

struct ScaleTiling {
    uint32_t count;
    int32_t shift;
};
