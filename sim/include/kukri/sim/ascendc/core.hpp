// Which core this is, and its control state.
#pragma once

#include "kukri/sim/ascendc/language.hpp"

namespace kukri::sim {
KUKRI_SIM_ENTRY bool OnCubeCore();
}

namespace AscendC {

KUKRI_SIM_ENTRY int64_t GetBlockIdx();
KUKRI_SIM_ENTRY int64_t GetBlockNum();
KUKRI_SIM_ENTRY int64_t GetSubBlockIdx();
KUKRI_SIM_ENTRY int64_t GetSubBlockNum();
KUKRI_SIM_ENTRY void InitSocState();

} // namespace AscendC

// Written after `if`, with no parentheses.
#define ASCEND_IS_AIC (::kukri::sim::OnCubeCore())
#define ASCEND_IS_AIV (!::kukri::sim::OnCubeCore())
