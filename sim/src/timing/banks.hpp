// UB's banks. It has 16 groups of three, and a group serves one row a cycle. Two reads or two writes collide if they
// share a group; a read and a write collide if they share a bank.
#pragma once

#include "kukri/sim/instruction.hpp"

namespace kukri::sim::timing {

/// What a vector instruction takes beyond `cyclesPerRepeat` for each repeat.
double ConflictCycles(const Effort& effort, double cyclesPerRepeat, double writeConflict, int64_t blocksInBankRow);

} // namespace kukri::sim::timing
