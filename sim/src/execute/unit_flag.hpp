// Unit flags: the hand-over of L0C, fractal by fractal, between Mmad and Fixpipe.
#pragma once

#include "execute/units.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {

inline void CheckUnitFlag(Core& core, uint8_t mode)
{
    if (mode != 0 && mode != 2 && mode != 3)
        core.Fail(Problem::Parameter, "unitFlag is ", mode, "; it must be 0, 2 or 3");
}

/// Mmad needs the flags of its fractals clear, Fixpipe needs them set, and mode 3 flips them.
inline void PassUnitFlags(Core& core, uint8_t mode, bool needSet, const Operand& tile, const Footprint& footprint)
{
    if (mode == 0) return;
    decltype(core.state.unitFlags) touched;
    footprint.ForEachRun([&](int64_t offset, int64_t bytes) {
        const auto begin = static_cast<int64_t>(tile.address) + offset;
        for (int64_t i = begin / kSumFractal; i < CeilDiv(begin + bytes, kSumFractal); ++i) touched.set(i);
    });
    if ((touched & (needSet ? ~core.state.unitFlags : core.state.unitFlags)).any()) {
        core.Fail(Problem::Deadlock,
                  needSet ? "waits for the unit flag of an L0C fractal that no Mmad with unitFlag 3 has set"
                          : "waits for the unit flag of an L0C fractal that no Fixpipe with unitFlag 3 has cleared");
    }
    if (mode == 3) core.state.unitFlags ^= touched;
}

} // namespace kukri::sim
