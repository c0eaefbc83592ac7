// What an instruction costs on its own core. The replay adds what depends on other instructions and other cores.
#pragma once

#include "kukri/sim/chip.hpp"
#include "timing/trace.hpp"

namespace kukri::sim::timing {

/// Fills in all but the line.
Shape ShapeOf(const Instruction& instruction, bool cube, const Chip& chip);

} // namespace kukri::sim::timing
