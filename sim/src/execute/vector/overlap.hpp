// The rules on a vector instruction whose destination overlaps a source.
#pragma once

#include "execute/vector/lanes.hpp"

namespace kukri::sim::vec {

/// Whether the two may share a byte other than lane for lane.
bool Entangled(const Lanes& lanes, const Stream& dst, const Stream& src);

/// Within a repeat the two coincide or are disjoint, and no repeat reads what an earlier one wrote. An instruction
/// that `chains` may do the latter.
void CheckOverlap(Core& core, const Lanes& lanes, const Stream& dst, const Stream& src, bool chains);

/// Issues the current instruction, which may write no byte that it reads.
bool IssueDisjoint(Core& core);

} // namespace kukri::sim::vec
