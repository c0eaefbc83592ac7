// Flags between cores. Waiting for one is where a core gives up its thread.
#include "check/core_checker.hpp"
#include "execute/flags.hpp"
#include "runtime/grid.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {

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

void IssueWait(Core& core, int id, const Token& token)
{
    if (core.recorder != nullptr) core.recorder->Expect(token.signal);
    core.Begin(PIPE_S, Instruction::Kind::CrossCoreWait).flagId = id;
    core.Issue();
    if (core.checker != nullptr) core.checker->Receive(token);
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

void CrossCoreWait(Core& core, int id)
{
    Inbox& inbox = core.state.signals.inboxes[id];
    core.WaitUntil([&inbox] { return inbox.Size() > 0; },
                   Concat("waits for cross-core flag ", id, ", which no core will complete"));
    Token token;
    core.grid.Signal([&] { token = inbox.Pop(); });
    IssueWait(core, id, token);
    if (core.checker != nullptr) core.checker->CountCrossCoreWait(id, token);
}

void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id)
{
    Core& core = Enter("CrossCoreSetFlag");
    core.CheckRange("the mode", mode, 0, 2);
    if (pipe == PIPE_S || pipe == PIPE_ALL) core.Fail(Problem::Parameter, "it cannot follow PIPE_", NameOf(pipe));
    if (mode == 1 && core.id.cube) core.Fail(Problem::Parameter, "mode 1 is for vector cores");
    CrossCoreSet(core, mode, pipe, id % kCrossCoreIds);
}

void CrossCoreWaitFlag(uint16_t id) { CrossCoreWait(Enter("CrossCoreWaitFlag"), id % kCrossCoreIds); }

void SyncAll(bool vectorsOnly)
{
    constexpr int kAmongCubes = 11, kToCube = 12, kToVectors = 13, kAmongPeers = 14;
    Core& core = Enter("SyncAll");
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
