// The barriers and batons that go through GM. A card polls for them; here a core sleeps, so a hang is seen at once.
#include "check/core_checker.hpp"
#include "execute/flags.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

/// Checks the bytes that a call needs, and waits for this core's pipes.
void Open(Core& core, const Operand& gm, const Footprint& slots, const Operand& ub, int64_t scratch)
{
    core.Begin(PIPE_MTE3)
        .Writes("the GM workspace", gm, slots, 4)
        .Writes("the UB workspace", ub, Bytes(scratch), kBlock);
    core.Validate();
    if (core.checker != nullptr) core.checker->Exempt(gm, slots.End());
    Barrier(core, PIPE_ALL);
}

/// On a card, a core that finds anything else there waits for ever, or not at all.
void RequireZero(Core& core, const Operand& gm, int64_t offset)
{
    const auto value = Load<int32_t>(core.Data(gm) + offset);
    if (value == 0) return;
    const bool poisoned = core.Data(gm)[offset] == PoisonAt(0) && core.Data(gm)[offset + 1] == PoisonAt(1);
    if (poisoned) core.Flag(Problem::Uninitialized, "the GM workspace must start as zeros, and nothing has written it");
}

Token Send(Core& core) { return IssueSet(core, PIPE_MTE3, Instruction::kThroughMemory); }
void Receive(Core& core, const Token& token) { IssueWait(core, Instruction::kThroughMemory, token); }

int64_t VectorCores(const Core& core) { return core.grid.config.blocks * core.grid.config.type.vectorCores; }
int64_t VectorIndex(const Core& core) { return core.id.block * core.grid.config.type.vectorCores + core.id.subBlock; }

} // namespace

void SyncThroughMemory(const Operand& gm, const Operand& ub, int32_t cores, bool vectorsOnly)
{
    Core& core = Enter("SyncAll");
    if (!core.OnVector()) return;
    core.CheckRange("usedCores", cores, 0, VectorCores(core));
    const int64_t participants = cores > 0 ? cores : VectorCores(core);
    const int64_t slots = cores > 0 || !vectorsOnly ? participants : core.grid.config.blocks;
    Open(core, gm, Bytes(slots * kBlock), ub, slots * kBlock);
    const int64_t round = core.state.signals.barriersPassed[gm.address]++;
    const int64_t own = vectorsOnly ? core.id.block : VectorIndex(core);
    if (round == 0 && own < slots) RequireZero(core, gm, own * kBlock);

    const Token token = Send(core);
    GridSignals::Barrier* barrier = nullptr;
    core.grid.Signal([&] {
        barrier = &core.grid.signals.barriers[gm.address];
        if (const std::optional<Token> joint = barrier->rendezvous.Arrive(round, participants, token))
            barrier->tokens[barrier->completed++ % 2] = *joint;
    });
    core.WaitUntil([=] { return barrier->completed > round; },
                   Concat("waits for ", participants, " cores, not all of which will arrive"));
    Receive(core, barrier->tokens[round % 2]);
}

void PassBaton(const Operand& gm, const Operand& ub, int32_t block, int32_t event, bool vectorsOnly, bool set)
{
    Core& core = Enter(set ? "IBSet" : "IBWait");
    if (!core.OnVector()) return;
    const int64_t cores = core.grid.config.blocks * (vectorsOnly ? 1 : 2);
    core.CheckRange("blockIdx", block, 0, std::max(cores, VectorCores(core)) - 1);
    core.CheckRange("eventID", event, 0, INT32_MAX);
    const int64_t offset = (cores * event + block) * kBlock;
    Open(core, gm, Bytes(kBlock).At(offset), ub, kBlock);
    if (set) RequireZero(core, gm, offset);

    std::map<uint64_t, Token>& batons = core.grid.signals.batons;
    const uint64_t slot = gm.address + offset;
    const Token token = set ? Send(core) : Token{};
    std::optional<Token> taken;
    // Several cores may be after one slot.
    while (!taken) {
        core.WaitUntil([&batons, slot, set] { return (batons.count(slot) == 0) == set; },
                       Concat("waits for an ", set ? "IBWait" : "IBSet", " of block ", block, " and event ", event,
                              " that will not come"));
        core.grid.Signal([&] {
            if (set && batons.emplace(slot, token).second) taken = token;
            if (!set && batons.count(slot) != 0) taken = batons.extract(slot).mapped();
        });
    }
    if (!set) Receive(core, *taken);
}

void InitTurns(const Operand& gm, const Operand& ub)
{
    Core& core = Enter("InitDetermineComputeWorkspace");
    if (core.OnVector())
        Open(core, gm, Bytes(core.grid.config.blocks * kBlock), ub, (core.grid.config.blocks + 1) * kBlock);
}

void TakeTurn(const Operand& gm, const Operand& ub, bool begin)
{
    Core& core = Enter(begin ? "WaitPreBlock" : "NotifyNextBlock");
    if (!core.OnVector()) return;
    Open(core, gm, Bytes(core.grid.config.blocks * kBlock), ub, kBlock);
    GridSignals::Turns* turns = nullptr;
    core.grid.Signal([&] { turns = &core.grid.signals.turns[gm.address]; });
    int64_t& taken = core.state.signals.turnsTaken[gm.address];
    const int64_t own = taken * VectorCores(core) + VectorIndex(core);
    core.WaitUntil([=] { return turns->finished >= own; },
                   "waits for the block before it, whose NotifyNextBlock will not come");
    if (begin) return Receive(core, turns->token);
    const Token token = Send(core);
    core.grid.Signal([&] { *turns = {own + 1, token}; });
    ++taken;
}

} // namespace kukri::sim
