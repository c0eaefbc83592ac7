// The Ascend C device API, as the virtual NPU provides it.
//
// Each call is a thin front: it turns its tensors into operands and hands them to the emulator.
#pragma once

#include "kukri/sim/ascendc/core.hpp"
#include "kukri/sim/ascendc/data_copy.hpp"
#include "kukri/sim/ascendc/fixpipe.hpp"
#include "kukri/sim/ascendc/load_data.hpp"
#include "kukri/sim/ascendc/mmad.hpp"
#include "kukri/sim/ascendc/pipe.hpp"
#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/tensor.hpp"
