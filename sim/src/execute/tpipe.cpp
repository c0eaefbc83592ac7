// TPipe's life, its allocator and its event ids.
#include "execute/tpipe.hpp"

#include "execute/flags.hpp"
#include "kukri/sim/ascendc/core.hpp"

namespace kukri::sim::tpipe {
namespace {

using AscendC::HardEvent;
using AscendC::TBuffAddr;
using AscendC::TPosition;

// On a cube core a TPipe holds these M_MTE1 ids, set, for as long as it lives.
constexpr int kHeldIds = 3;

void Start(Core& core, AscendC::TPipe* owner)
{
    PipeState& pipe = core.state.pipe;
    PipeState fresh;
    fresh.owner = owner;
    fresh.open = true;
    fresh.queuesMade = pipe.queuesMade;
    const bool holding = std::exchange(pipe, std::move(fresh)).open;
    for (int i = 0; !core.HasVectorUnit() && i < kHeldIds; ++i) {
        const int8_t id = FreeId(core, HardEvent::M_MTE1, true);
        if (!holding) SetFlag(core, HardEvent::M_MTE1, id);
    }
}

TBuffAddr Block(TPosition position, int64_t address, int64_t bytes)
{
    return {static_cast<uint32_t>(bytes),   static_cast<uint32_t>(address),         nullptr,
            static_cast<uint8_t>(position), static_cast<uint32_t>(address + bytes), true};
}

TBuffAddr Reserve(Core& core, Pool* pool, TPosition position, uint32_t bytes)
{
    const Memory memory = core.MemoryOf(position);
    const int64_t rounded = RoundUp(bytes, kBlock);
    if (core.Capacity(memory) == 0) core.Fail(Problem::Parameter, "the position is not on the chip");
    if (pool != nullptr) {
        if (core.MemoryOf(static_cast<TPosition>(pool->range.logicPos)) != memory)
            core.Fail(Problem::Parameter, "the TBufPool has had no InitBufPool in ", memory);
        if (pool->used + rounded > pool->range.dataLen)
            core.Fail(Problem::Capacity, "needs ", pool->used + rounded, " bytes of a TBufPool that has ",
                      pool->range.dataLen);
        pool->used += rounded;
        return Block(position, pool->range.bufferAddr + pool->used - rounded, rounded);
    }

    PipeState& pipe = core.state.pipe;
    int64_t& cursor = pipe.cursors[static_cast<int>(memory)];
    (position == TPosition::TSCM ? pipe.fromTopOfL1 : cursor) += rounded;
    const int64_t needed = cursor + (memory == Memory::L1 ? pipe.fromTopOfL1 : 0);
    // More of the fixpipe buffer may be claimed than can be accessed.
    const int64_t capacity = memory == Memory::FB ? 7 * int64_t{1024} : core.Capacity(memory);
    if (needed > capacity)
        core.Fail(Problem::Capacity, "needs ", needed, " bytes of ", memory, ", which has ", capacity);
    return Block(position, position == TPosition::TSCM ? capacity - pipe.fromTopOfL1 : cursor - rounded, rounded);
}

} // namespace

int8_t FreeId(Core& core, HardEvent event, bool claim)
{
    core.CheckRange("the event", static_cast<int>(event), 0, kEventCount - 1);
    auto& claimed = core.state.pipe.claimedIds[static_cast<int>(event)];
    for (int8_t id = 0; id < core.generation.eventIds; ++id) {
        if (claimed[id]) continue;
        claimed[id] = claim;
        return id;
    }
    core.Fail(Problem::Capacity, "all ", core.generation.eventIds, " ids of ", NameOf(event), " are in use");
}

TBuffAddr Claim(Core& core, Pool* pool, TPosition position, uint32_t bytes)
{
    if (pool != nullptr && ++pool->blocks > pool->maxBlocks)
        core.Fail(Problem::Capacity, "this TBufPool manages at most ", pool->maxBlocks, " blocks");
    if (pool == nullptr && ++core.state.pipe.blocks > kMaxBlocks)
        core.Fail(Problem::Capacity, "a TPipe manages at most ", kMaxBlocks, " blocks");
    return Reserve(core, pool, position, bytes);
}

void Open(AscendC::TPipe* owner)
{
    Core& core = Enter("TPipe");
    core.state.ResetRegisters();
    if (core.state.pipe.open) core.Flag(Problem::Parameter, "a core can have only one live TPipe");
    Start(core, owner);
}

void Adopt(AscendC::TPipe* owner) { Start(Enter("TPipe::Init"), owner); }

void Close(bool barrier)
{
    Core& core = Enter("TPipe::Destroy");
    PipeState& pipe = core.state.pipe;
    if (!std::exchange(pipe.open, false)) return;
    for (auto& [id, queue] : pipe.queues) Drain(core, queue);
    for (int id = 0; !core.HasVectorUnit() && id < kHeldIds; ++id) {
        WaitFlag(core, HardEvent::M_MTE1, id);
        pipe.claimedIds[static_cast<int>(HardEvent::M_MTE1)][id] = false;
    }
    if (barrier) Barrier(core, PIPE_ALL);
}

void Reset(Pool* pool)
{
    if (pool == nullptr) AscendC::InitSocState();
    Core& core = Enter(pool == nullptr ? "TPipe::Reset" : "TBufPool::Reset");
    PipeState& pipe = core.state.pipe;
    for (auto& [id, queue] : pipe.queues) {
        if (pool == nullptr || queue.pool == pool) Drain(core, queue);
    }
    if (pool == nullptr) return Start(core, static_cast<AscendC::TPipe*>(pipe.owner));
    pool->used = pool->blocks = 0;
}

int8_t FindEventId(HardEvent event, bool claim)
{
    return FreeId(Enter(claim ? "AllocEventID" : "FetchEventID"), event, claim);
}

void ReleaseEventId(HardEvent event, int8_t id)
{
    Core& core = Enter("ReleaseEventID");
    core.CheckRange("the event id", id, 0, kEventIds - 1);
    core.state.pipe.claimedIds[static_cast<int>(event)][id] = false;
}

TBuffAddr InitBuffer(Pool* pool, TPosition position, uint32_t bytes)
{
    return Claim(Enter("InitBuffer"), pool, position, bytes);
}

void InitPool(Pool* parent, Pool& pool, TPosition position, uint32_t bytes, const Pool* overlaid)
{
    Core& core = Enter("InitBufPool");
    core.CheckMemory("a TBufPool", {core.MemoryOf(position)}, {Memory::UB, Memory::L1});
    if (overlaid != nullptr && bytes > overlaid->range.dataLen) {
        core.Fail(Problem::Capacity, "needs ", bytes, " bytes of a TBufPool that has ", overlaid->range.dataLen);
    }
    pool.range = overlaid == nullptr ? Reserve(core, parent, position, bytes)
                                     : Block(position, overlaid->range.bufferAddr, RoundUp(bytes, kBlock));
    pool.used = pool.blocks = 0;
}

TBuffAddr Part(const TBuffAddr& whole, uint64_t offset, uint64_t bytes)
{
    Core& core = Enter("TBuf::Get");
    if (whole.logicPos == static_cast<uint8_t>(TPosition::MAX))
        core.Fail(Problem::Parameter, "the TBuf has had no InitBuffer");
    if (offset + bytes > whole.dataLen)
        core.Flag(Problem::Capacity, "needs ", offset + bytes, " bytes of a TBuf that has ", whole.dataLen);
    if (offset % kBlock != 0)
        core.Flag(Problem::Parameter, "the offset is ", offset, "; it must be a multiple of ", kBlock);
    return {static_cast<uint32_t>(bytes),
            static_cast<uint32_t>(whole.bufferAddr + offset),
            nullptr,
            whole.logicPos,
            whole.blockEnd,
            true};
}

TBuffAddr Unclaimed(TPosition position)
{
    Core& core = Enter("PopStackBuffer");
    const Memory memory = core.MemoryOf(position);
    core.CheckMemory("the buffer", {memory}, {Memory::UB, Memory::L1});
    const int64_t cursor = core.state.pipe.cursors[static_cast<int>(memory)];
    const int64_t kept = memory == Memory::UB ? core.generation.keptOfUb : core.generation.keptOfL1;
    return Block(position, cursor, std::max<int64_t>(core.Capacity(memory) - kept - cursor, 0));
}

void InitSpill(const Operand& gm, int64_t /*bytes*/) { Enter("InitSpmBuffer").state.pipe.spill = gm; }

void Spill(const Operand& tensor, const AscendC::DataCopyParams& params, int64_t offset, bool out)
{
    Core& core = Enter(out ? "WriteSpmBuffer" : "ReadSpmBuffer");
    core.CheckMemory("the tensor", tensor, {Memory::UB});
    if (!core.state.pipe.spill) core.Fail(Problem::Parameter, "it needs an earlier InitSpmBuffer");
    Operand place = tensor;
    place.memory = Memory::GM;
    place.anchor = core.state.pipe.spill->anchor;
    place.address = core.state.pipe.spill->address + offset * tensor.elementBytes;
    Barrier(core, PIPE_ALL);
    out ? CopyBursts(place, tensor, params) : CopyBursts(tensor, place, params);
    Barrier(core, PIPE_ALL);
}

} // namespace kukri::sim::tpipe

AscendC::TPipe* GetTPipePtr()
{
    // Kernels with no TPipe fetch event ids through it too, and the books are the core's.
    alignas(AscendC::TPipe) static char none[sizeof(AscendC::TPipe)];
    void* owner = kukri::sim::Enter("GetTPipePtr").state.pipe.owner;
    return static_cast<AscendC::TPipe*>(owner != nullptr ? owner : none);
}
