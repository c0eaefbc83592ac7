// Rewrites `kernel<<<config>>>(args)`.
#pragma once

#include "driver/tokens.hpp"

namespace kukri::driver {

void RewriteLaunches(Tokens& tokens);

} // namespace kukri::driver
