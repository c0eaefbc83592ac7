// The 910's copies between L0C and UB, which its vector unit makes.
#pragma once

#include "runtime/core.hpp"

namespace kukri::sim {

void MoveSums(Core& core, const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
              const AscendC::DataCopyEnhancedParams& enhanced);

} // namespace kukri::sim
