// Flags between cores. Waiting for one is where a core gives up its thread.
#include "check/core_checker.hpp"
#include "execute/flags.hpp"
#include "kukri/sim/ascendc/intrinsics.hpp"
#include "runtime/grid.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {

namespace {

constexpr int kOneToOne = 4; // the mode between a cube core and one of its vector cores

void CheckOneToOne(Core& core, int id)
{
    if (core.grid.config.type.cubeCores != 1 || core.grid.config.type.vectorCores != 2)
        core.Fail(Problem::Parameter, "mode 4 needs a __mix__(1, 2) kernel");
    core.CheckRange("the flag", id, 0, (core.id.cube ? 2 : 1) * kCrossCoreIds - 1);
}

void SetOneToOne(Core& core, pipe_t pipe, int id)
{
    CheckOneToOne(core, id);
    const Token token = IssueSet(core, pipe, id, kOneToOne);
    Core& other = *std::next(core.block.cores.begin(), core.id.cube ? 1 + id / kCrossCoreIds : 0);
    core.grid.Signal(
        [&] { other.state.signals.inboxes[(1 + core.id.subBlock) * kCrossCoreIds + id % kCrossCoreIds].Push(token); });
}

} // namespace

Token IssueSet(Core& core, pipe_t pipe, int id, int mode)
{
    Instruction& instruction = core.Begin(pipe, Instruction::Kind::CrossCoreSet);
    instruction.flagId = id;
    instruction.crossCoreMode = mode;
    core.Issue();
    Token token = core.checker != nullptr ? core.checker->Send(pipe) : Token{};
    if (core.recorder != nullptr) token.signal = core.recorder->Sent();
    return token;
}

void IssueWait(Core& core, int id, const Token& token, pipe_t pipe)
{
    if (core.recorder != nullptr) core.recorder->Expect(token.signal);
    core.Begin(pipe, Instruction::Kind::CrossCoreWait).flagId = id;
    core.Issue();
    if (core.checker != nullptr) core.checker->Receive(token, pipe);
}

void CrossCoreSet(Core& core, int mode, pipe_t pipe, int id)
{
    const Token token = IssueSet(core, pipe, id, mode);
    Grid& grid = core.grid;
    BlockSignals& own = core.block.signals;
    CrossCoreFlags* const byMode[] = {core.id.cube ? &grid.signals.amongCubes : &grid.signals.amongVectors,
                                      &own.amongVectors, core.id.cube ? &own.toVectors : &own.toCube};
    const int64_t perBlock = core.id.cube ? 1 : grid.config.type.vectorCores;
    const int64_t participants = mode == 0 ? perBlock * grid.config.blocks : perBlock;
    const bool toCubes = core.id.cube != (mode == 2);
    grid.Signal([&] {
        const std::optional<Token> joint =
            (*byMode[mode])[id].Arrive(core.state.signals.sets[mode][id]++, participants, token);
        for (Block* block : grid.Resident()) {
            if (!joint || (mode != 0 && block != &core.block)) continue;
            for (Core& other : block->cores) {
                if (other.id.cube == toCubes) other.state.signals.inboxes[id].Push(*joint);
            }
        }
    });
}

void CrossCoreWait(Core& core, int id, pipe_t pipe)
{
    Inbox& inbox = core.state.signals.inboxes[id];
    core.WaitUntil([&inbox] { return inbox.Size() > 0; },
                   Concat("waits for cross-core flag ", id < kCrossCoreIds ? id : id - kCrossCoreIds,
                          ", which no core will complete"));
    Token token;
    core.grid.Signal([&] { token = inbox.Pop(); });
    IssueWait(core, id, token, pipe);
    if (core.checker != nullptr) core.checker->CountCrossCoreWait(id, token);
}

void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id)
{
    Core& core = Enter("CrossCoreSetFlag");
    if (mode == kOneToOne && core.Has(Feature::PipesWaitAlone) && pipe != PIPE_ALL) return SetOneToOne(core, pipe, id);
    core.CheckRange("the mode", mode, 0, 2);
    if (pipe == PIPE_S || pipe == PIPE_ALL) core.Fail(Problem::Parameter, "it cannot follow PIPE_", NameOf(pipe));
    if (mode == 1 && core.id.cube) core.Fail(Problem::Parameter, "mode 1 is for vector cores");
    CrossCoreSet(core, mode, pipe, id % kCrossCoreIds);
}

void CrossCoreWaitFlag(uint16_t id, int mode, pipe_t pipe)
{
    if (pipe != PIPE_S && Enter("CrossCoreWaitFlag").Has(Feature::PipesWaitAlone))
        RequirePipes("CrossCoreWaitFlag", pipe, pipe);
    Core& core = Enter("CrossCoreWaitFlag");
    if (!core.Has(Feature::PipesWaitAlone)) return CrossCoreWait(core, id % kCrossCoreIds);
    if (pipe == PIPE_ALL) core.Fail(Problem::Parameter, "it cannot block PIPE_ALL; PIPE_S holds back every pipe");
    if (mode == kOneToOne) CheckOneToOne(core, id);
    CrossCoreWait(core, mode == kOneToOne ? kCrossCoreIds + id : id % kCrossCoreIds, pipe);
}

void SyncAll(bool vectorsOnly)
{
    constexpr int kAmongCubes = 11, kToCube = 12, kToVectors = 13, kAmongPeers = 14;
    Core& core = Enter("SyncAll");
    if (core.id.coupled) core.Lack("flags between cores; use the form that takes a workspace");
    const auto exchange = [&](int mode, int sent, int awaited) {
        CrossCoreSet(core, mode, core.id.cube ? PIPE_FIX : PIPE_MTE3, sent);
        CrossCoreWait(core, awaited);
    };
    Barrier(core, PIPE_ALL);
    if (vectorsOnly) return exchange(0, kAmongPeers, kAmongPeers);
    if (!core.id.cube) return exchange(2, kToCube, kToVectors);
    CrossCoreWait(core, kToCube);
    exchange(0, kAmongCubes, kAmongCubes);
    CrossCoreSet(core, 2, PIPE_FIX, kToVectors);
}

} // namespace kukri::sim
