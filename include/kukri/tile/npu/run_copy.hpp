// `FetchRuns` and `StoreRuns`, for the chip that this source file is built for.
#pragma once

#if KUKRI_ARCH == 1001
#include "kukri/tile/ascend_910/run_copy.hpp"
#else
#include "kukri/tile/atlas_a2/run_copy.hpp"
#endif
