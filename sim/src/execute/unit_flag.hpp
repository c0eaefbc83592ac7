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

using UnitFlags = decltype(CubeRegisters::unitFlags);

inline UnitFlags FractalsOf(const Instruction& instruction)
{
    UnitFlags touched;
    for (const Access& access : instruction.accesses) {
        if (access.operand.memory != Memory::L0C) continue;
        access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) {
            const auto begin = static_cast<int64_t>(access.operand.address) + offset;
            for (int64_t i = begin / kSumFractal; i < CeilDiv(begin + bytes, kSumFractal); ++i) touched.set(i);
        });
    }
    return touched;
}

/// Mmad needs the flags of its fractals clear, Fixpipe needs them set, and mode 3 flips them.
inline bool IssueWithUnitFlag(Core& core, Instruction& instruction, uint8_t mode)
{
    instruction.unitFlag = mode;
    core.Validate();
    if (mode != 0) {
        UnitFlags& flags = core.state.cube.unitFlags;
        const UnitFlags touched = FractalsOf(instruction);
        const bool needSet = instruction.pipe == PIPE_FIX;
        if ((touched & (needSet ? ~flags : flags)).any()) {
            core.Fail(Problem::Deadlock,
                      needSet
                          ? "waits for the unit flag of an L0C fractal that no Mmad with unitFlag 3 has set"
                          : "waits for the unit flag of an L0C fractal that no Fixpipe with unitFlag 3 has cleared");
        }
        if (mode == 3) flags ^= touched;
    }
    return core.Issue();
}

} // namespace kukri::sim
