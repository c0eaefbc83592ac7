// Flags and barriers within a core. Effects apply in program order, so the k-th wait takes the k-th set.
#include "execute/flags.hpp"

#include "check/core_checker.hpp"
#include "kukri/sim/ascendc/intrinsics.hpp"

namespace kukri::sim {
namespace {

using AscendC::HardEvent;

struct Route {
    pipe_t from, to;
};

// In the order of HardEvent.
constexpr Route kRoutes[kEventCount] = {
    {PIPE_MTE2, PIPE_MTE1}, {PIPE_MTE1, PIPE_MTE2}, {PIPE_MTE1, PIPE_M},  {PIPE_M, PIPE_MTE1},
    {PIPE_MTE2, PIPE_V},    {PIPE_V, PIPE_MTE2},    {PIPE_MTE3, PIPE_V},  {PIPE_V, PIPE_MTE3},
    {PIPE_M, PIPE_V},       {PIPE_V, PIPE_M},       {PIPE_V, PIPE_V},     {PIPE_MTE3, PIPE_MTE1},
    {PIPE_MTE1, PIPE_MTE3}, {PIPE_MTE1, PIPE_V},    {PIPE_MTE2, PIPE_M},  {PIPE_M, PIPE_MTE2},
    {PIPE_V, PIPE_MTE1},    {PIPE_M, PIPE_FIX},     {PIPE_FIX, PIPE_M},   {PIPE_MTE3, PIPE_MTE2},
    {PIPE_MTE2, PIPE_MTE3}, {PIPE_S, PIPE_V},       {PIPE_V, PIPE_S},     {PIPE_S, PIPE_MTE2},
    {PIPE_MTE2, PIPE_S},    {PIPE_S, PIPE_MTE3},    {PIPE_MTE3, PIPE_S},  {PIPE_MTE2, PIPE_FIX},
    {PIPE_FIX, PIPE_MTE2},  {PIPE_FIX, PIPE_S},     {PIPE_M, PIPE_S},     {PIPE_FIX, PIPE_MTE3},
    {PIPE_MTE1, PIPE_FIX},  {PIPE_FIX, PIPE_MTE1},  {PIPE_FIX, PIPE_FIX},
};

bool HasPipe(const Core& core, bool cube, pipe_t pipe)
{
    if (core.id.coupled) return pipe != PIPE_FIX;
    return cube ? pipe != PIPE_V : pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX;
}

/// Checks a flag's arguments. An event of the other kind of core does nothing, and has no route here.
std::optional<Route> RouteOf(Core& core, HardEvent event, int32_t id)
{
    core.CheckRange("the event", static_cast<int>(event), 0, kEventCount - 1);
    const Route route = kRoutes[static_cast<int>(event)];
    const auto exists = [&](bool cube) { return HasPipe(core, cube, route.from) && HasPipe(core, cube, route.to); };
    if (!exists(true) && !exists(false)) core.Fail(Problem::Parameter, "this chip has no event ", NameOf(event));
    if (!exists(core.id.cube)) return std::nullopt;
    core.CheckRange("the event id", id, 0, core.generation.eventIds - 1);
    return route;
}

void IssueFlag(Core& core, Instruction::Kind kind, pipe_t pipe, pipe_t other, int32_t id)
{
    Instruction& instruction = core.Begin(pipe, kind);
    instruction.otherPipe = other;
    instruction.flagId = id;
    core.Issue();
}

} // namespace

std::string NameOf(HardEvent event)
{
    const Route route = kRoutes[static_cast<int>(event)];
    return Concat(NameOf(route.from), '_', NameOf(route.to));
}

std::optional<HardEvent> FindEvent(pipe_t from, pipe_t to)
{
    for (int event = 0; event < kEventCount; ++event) {
        if (kRoutes[event].from == from && kRoutes[event].to == to) return static_cast<HardEvent>(event);
    }
    return std::nullopt;
}

HardEvent EventBetween(pipe_t from, pipe_t to)
{
    if (const std::optional<HardEvent> event = FindEvent(from, to)) return *event;
    Enter("set_flag")
        .Fail(Problem::Parameter, "this chip has no event from PIPE_", NameOf(from), " to PIPE_", NameOf(to));
}

void RequirePipes(const char* call, pipe_t first, pipe_t second)
{
    Core& core = Enter(call);
    for (const pipe_t pipe : {first, second}) {
        core.CheckRange("the pipe", pipe, PIPE_S, PIPE_FIX);
        if (!HasPipe(core, core.id.cube, pipe))
            core.Fail(Problem::Parameter, "this core has no PIPE_", NameOf(pipe), ", and a built-in does not check");
    }
}

void Barrier(Core& core, pipe_t pipe)
{
    if (pipe == PIPE_S) core.Fail(Problem::Parameter, "the scalar pipe has no barrier; the hardware orders it");
    if (!HasPipe(core, core.id.cube, pipe)) return;
    core.Begin(pipe, Instruction::Kind::Barrier);
    core.Issue();
}

void HandOver(Core& core, pipe_t from, pipe_t to)
{
    IssueFlag(core, Instruction::Kind::SetFlag, from, to, kEventIds);
    IssueFlag(core, Instruction::Kind::WaitFlag, to, from, kEventIds);
}

void SetFlag(Core& core, HardEvent event, int32_t id)
{
    const std::optional<Route> route = RouteOf(core, event, id);
    if (!route) return;
    if (route->from == route->to) return Barrier(core, route->from);
    if (core.state.flags[static_cast<int>(event)][id]++ > 0) {
        if (core.checker != nullptr)
            core.Note(core.checker->Describe(core.checker->SiteOfFlag(route->from, route->to, id), "the first set"));
        core.Flag(Problem::Race, NameOf(event), " id ", id,
                  " is set a second time with no wait between, which can hang a card");
    }
    IssueFlag(core, Instruction::Kind::SetFlag, route->from, route->to, id);
}

void WaitFlag(Core& core, HardEvent event, int32_t id)
{
    const std::optional<Route> route = RouteOf(core, event, id);
    if (!route || event == HardEvent::V_V) return;
    if (route->from == route->to) return Barrier(core, route->from);
    uint32_t& sets = core.state.flags[static_cast<int>(event)][id];
    if (sets == 0) core.Fail(Problem::Deadlock, "waits for ", NameOf(event), " id ", id, ", which has not been set");
    --sets;
    IssueFlag(core, Instruction::Kind::WaitFlag, route->to, route->from, id);
}

void SetFlag(HardEvent event, int32_t id) { SetFlag(Enter("SetFlag"), event, id); }
void WaitFlag(HardEvent event, int32_t id) { WaitFlag(Enter("WaitFlag"), event, id); }
void PipeBarrier(pipe_t pipe) { Barrier(Enter("PipeBarrier"), pipe); }

} // namespace kukri::sim
