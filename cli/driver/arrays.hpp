// Arrays that a kernel declares on the chip.
#pragma once

#include "driver/tokens.hpp"
#include "kukri/sim/operand.hpp"

namespace kukri::driver {

/// `__ubuf__ T a[N], b[M];` becomes references into the buffer. Any other use of the qualifier is left alone.
void PlaceOnChipArrays(Tokens& tokens, size_t qualifier, sim::Memory memory);

} // namespace kukri::driver
