// From the replay's cycles to a kernel's profile.
#pragma once

#include "kukri/sim/profile.hpp"
#include "timing/replay.hpp"

namespace kukri::sim {

/// Leaves the kernel's name and blocks to the caller.
KernelProfile Digest(const timing::Trace& trace, const timing::Replayed& replayed, const Chip& chip);

/// `totals` has the counts behind each of the kernel's lines.
std::vector<Advice> Advise(const KernelProfile& kernel, const std::vector<timing::Line>& totals, const Chip& chip);

} // namespace kukri::sim
