// The Ascend C device API, as the virtual NPU provides it.
//
// Each call is a thin front: it turns its tensors into operands and hands them to the emulator.
#pragma once

// Kernels use these without including them.
#include <cfloat>
#include <climits>
#include <cstring>
#include <limits>

#include "kukri/sim/ascendc/cache.hpp"
#include "kukri/sim/ascendc/core.hpp"
#include "kukri/sim/ascendc/data_copy.hpp"
#include "kukri/sim/ascendc/data_copy_pad.hpp"
#include "kukri/sim/ascendc/debug.hpp"
#include "kukri/sim/ascendc/fixpipe.hpp"
#include "kukri/sim/ascendc/intrinsics.hpp"
#include "kukri/sim/ascendc/list_tensor.hpp"
#include "kukri/sim/ascendc/load_data.hpp"
#include "kukri/sim/ascendc/load_image.hpp"
#include "kukri/sim/ascendc/mmad.hpp"
#include "kukri/sim/ascendc/pipe.hpp"
#include "kukri/sim/ascendc/queue.hpp"
#include "kukri/sim/ascendc/scalar.hpp"
#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/tensor.hpp"
#include "kukri/sim/ascendc/tiling_macros.hpp"
#include "kukri/sim/ascendc/vector/arithmetic.hpp"
#include "kukri/sim/ascendc/vector/cast.hpp"
#include "kukri/sim/ascendc/vector/move.hpp"
#include "kukri/sim/ascendc/vector/reduce.hpp"
#include "kukri/sim/ascendc/vector/select.hpp"
#include "kukri/sim/ascendc/vector/sort.hpp"
#include "kukri/sim/ascendc/vector/transpose.hpp"
#include "kukri/sim/high_level/axes.hpp"
#include "kukri/sim/high_level/maths.hpp"
#include "kukri/sim/high_level/matmul.hpp"
#include "kukri/sim/high_level/norm.hpp"
#include "kukri/sim/high_level/quantize.hpp"
#include "kukri/sim/high_level/softmax.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif
