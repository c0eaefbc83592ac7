// Flags and barriers, for the calls that imply them.
#pragma once

#include "runtime/core.hpp"

namespace kukri::sim {

void SetFlag(Core& core, AscendC::HardEvent event, int32_t id);
void WaitFlag(Core& core, AscendC::HardEvent event, int32_t id);
void Barrier(Core& core, pipe_t pipe);

std::string NameOf(AscendC::HardEvent event);

} // namespace kukri::sim
