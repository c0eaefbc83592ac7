// The whole template library.
#pragma once

#include "kukri/arch/device_array.hpp"
#include "kukri/gemm/gemm.hpp"
