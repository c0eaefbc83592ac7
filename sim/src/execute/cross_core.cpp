// Flags between cores. Waiting for one is where a core gives up its thread.
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

/// How often the flag has been delivered to `core`, in any mode.
int64_t Deliveries(const Core& core, int id)
{
    const GridSignals& all = core.grid.signals;
    const BlockSignals& own = core.block.signals;
    if (core.id.cube) return all.amongCubes[id].Completed() + own.toCube[id].Completed();
    return all.amongVectors[id].Completed() + own.amongVectors[id].Completed() + own.toVectors[id].Completed();
}

} // namespace

void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id)
{
    Core& core = Enter("CrossCoreSetFlag");
    core.CheckRange("the mode", mode, 0, 2);
    if (pipe == PIPE_S || pipe == PIPE_ALL) core.Fail(Problem::Parameter, "it cannot follow PIPE_", NameOf(pipe));
    if (mode == 1 && core.id.cube) core.Fail(Problem::Parameter, "mode 1 is for vector cores");
    id %= kCrossCoreIds;
    Instruction& instruction = core.Begin(pipe, Instruction::Kind::CrossCoreSet);
    instruction.flagId = id;
    instruction.crossCoreMode = mode;
    core.Issue();

    GridSignals& all = core.grid.signals;
    BlockSignals& own = core.block.signals;
    CrossCoreFlags* const byMode[] = {core.id.cube ? &all.amongCubes : &all.amongVectors, &own.amongVectors,
                                      core.id.cube ? &own.toVectors : &own.toCube};
    const int64_t perBlock = core.id.cube ? 1 : core.grid.config.type.vectorCores;
    const int64_t participants = mode == 0 ? perBlock * core.grid.config.blocks : perBlock;
    core.grid.Signal([&] { (*byMode[mode])[id].Arrive(core.state.crossCoreSets[mode][id]++, participants); });
}

void CrossCoreWaitFlag(uint16_t id)
{
    Core& core = Enter("CrossCoreWaitFlag");
    id %= kCrossCoreIds;
    core.WaitUntil([&core, id] { return Deliveries(core, id) > core.state.crossCoreWaits[id]; },
                   Concat("waits for cross-core flag ", id, ", which no core will complete"));
    ++core.state.crossCoreWaits[id];
    core.Begin(PIPE_S, Instruction::Kind::CrossCoreWait).flagId = id;
    core.Issue();
}

} // namespace kukri::sim
