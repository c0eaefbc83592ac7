// What host code prepares for the high-level calls.
#pragma once

#include "kukri/sim/host/matmul_tiling.hpp"
#include "kukri/sim/host/vector_tiling.hpp"
