// What TPipe's allocator shares with its queues.
#pragma once

#include "kukri/sim/ascendc/pipe.hpp"
#include "runtime/core.hpp"

namespace kukri::sim::tpipe {

constexpr int kMaxBlocks = 64;

int8_t FreeId(Core& core, AscendC::HardEvent event, bool claim);
AscendC::TBuffAddr Claim(Core& core, Pool* pool, AscendC::TPosition position, uint32_t bytes);

/// Waits for the release events of the queue's free blocks.
void Drain(Core& core, PipeState::Queue& queue);

} // namespace kukri::sim::tpipe
