// TPipe's allocator and event ids, and the flags that a queue implies.
#include "kukri/sim/ascendc/pipe.hpp"

#include "execute/flags.hpp"
#include "execute/units.hpp"
#include "kukri/sim/ascendc/core.hpp"

namespace kukri::sim::tpipe {
namespace {

using AscendC::HardEvent;
using AscendC::TBuffAddr;
using AscendC::TPosition;
using Queue = PipeState::Queue;
using Slot = PipeState::Slot;

constexpr int kMaxBlocks = 64;
// On a cube core a TPipe holds these M_MTE1 ids, set, for as long as it lives.
constexpr int kHeldIds = 3;

int8_t FreeId(Core& core, HardEvent event, bool claim)
{
    auto& claimed = core.state.pipe.claimedIds[static_cast<int>(event)];
    for (int8_t id = 0; id < kEventIds; ++id) {
        if (claimed[id]) continue;
        claimed[id] = claim;
        return id;
    }
    core.Fail(Problem::Capacity, "all ", kEventIds, " ids of ", NameOf(event), " are in use");
}

int8_t Raise(Core& core, HardEvent event)
{
    const int8_t id = FreeId(core, event, true);
    SetFlag(core, event, id);
    return id;
}

void Await(Core& core, HardEvent event, int8_t& id)
{
    if (id < 0) return;
    WaitFlag(core, event, id);
    core.state.pipe.claimedIds[static_cast<int>(event)][id] = false;
    id = -1;
}

TBuffAddr Claim(Core& core, TPosition position, uint32_t bytes)
{
    PipeState& pipe = core.state.pipe;
    const Memory memory = MemoryOf(position);
    if (CapacityOf(memory) == 0) core.Fail(Problem::Parameter, "the position is not on the chip");
    if (++pipe.blocks > kMaxBlocks) core.Fail(Problem::Capacity, "a TPipe manages at most ", kMaxBlocks, " blocks");
    int64_t& cursor = pipe.cursors[static_cast<int>(memory)];
    const int64_t rounded = RoundUp(bytes, kBlock);
    cursor += rounded;
    // More of the fixpipe buffer may be claimed than can be accessed.
    const int64_t capacity = memory == Memory::FB ? 7 * int64_t{1024} : CapacityOf(memory);
    if (cursor > capacity)
        core.Fail(Problem::Capacity, "needs ", cursor, " bytes of ", memory, ", which has ", capacity);
    return {static_cast<uint32_t>(rounded), static_cast<uint32_t>(cursor - rounded), nullptr,
            static_cast<uint8_t>(position)};
}

std::pair<HardEvent, HardEvent> EventsOf(Core& core, Memory from, Memory to)
{
    using E = HardEvent;
    const bool operand = to == Memory::L0A || to == Memory::L0B || to == Memory::BT;
    if (from == Memory::GM && to == Memory::UB) return {E::MTE2_V, E::V_MTE2};
    if (from == Memory::UB && to == Memory::GM) return {E::V_MTE3, E::MTE3_V};
    if (from == Memory::UB && to == Memory::UB) return {E::MTE2_MTE3, E::MTE3_MTE2};
    if (from == Memory::UB && to == Memory::L1) return {E::MTE3_MTE1, E::MTE1_MTE3};
    if (from == Memory::GM && to == Memory::L1) return {E::MTE2_MTE1, E::MTE1_MTE2};
    if (from == Memory::L1 && to == Memory::FB) return {E::MTE1_FIX, E::FIX_MTE1};
    if (from == Memory::L1 && operand) return {E::MTE1_M, E::M_MTE1};
    if (from == Memory::GM && operand) return {E::MTE2_M, E::M_MTE2};
    if (from == Memory::L0C) return {E::M_FIX, E::FIX_M};
    core.Fail(Problem::Parameter, "no queue leads from ", from, " to ", to);
}

Queue& Find(Core& core, QueueId id)
{
    std::vector<Queue>& queues = core.state.pipe.queues;
    if (id < 1 || id > static_cast<QueueId>(queues.size()))
        core.Fail(Problem::Parameter, "the queue has had no InitBuffer");
    return queues[id - 1];
}

Slot& Find(Core& core, Queue& queue, AscendC::TBufHandle handle)
{
    for (Slot& slot : queue.slots) {
        if (slot.address.bufferHandle != handle) continue;
        if (!slot.allocated) core.Fail(Problem::Parameter, "the tensor was already freed");
        return slot;
    }
    core.Fail(Problem::Parameter, "the tensor belongs to another queue, or to none");
}

} // namespace

void Open()
{
    AscendC::InitSocState();
    Core& core = Enter("TPipe");
    if (core.state.pipe.open) core.Fail(Problem::Parameter, "a core can have only one live TPipe");
    core.state.pipe = {};
    core.state.pipe.open = true;
    for (int i = 0; core.id.cube && i < kHeldIds; ++i) Raise(core, HardEvent::M_MTE1);
}

void Close(bool barrier)
{
    Core& core = Enter("TPipe::Destroy");
    core.state.pipe.open = false;
    for (Queue& queue : core.state.pipe.queues) {
        for (Slot& slot : queue.slots) Await(core, queue.release, slot.releaseId);
    }
    for (int8_t i = 0; core.id.cube && i < kHeldIds; ++i) {
        int8_t id = i;
        Await(core, HardEvent::M_MTE1, id);
    }
    if (barrier) Barrier(core, PIPE_ALL);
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

TBuffAddr InitBuffer(TPosition position, uint32_t bytes) { return Claim(Enter("InitBuffer"), position, bytes); }

TBuffAddr Part(const TBuffAddr& whole, uint64_t offset, uint64_t bytes)
{
    Core& core = Enter("TBuf::Get");
    if (whole.logicPos == static_cast<uint8_t>(TPosition::MAX))
        core.Fail(Problem::Parameter, "the TBuf has had no InitBuffer");
    core.CheckMultiple("the offset", static_cast<int64_t>(offset), kBlock);
    if (offset + bytes > whole.dataLen)
        core.Fail(Problem::Capacity, "needs ", offset + bytes, " bytes of a TBuf that has ", whole.dataLen);
    return {static_cast<uint32_t>(bytes), static_cast<uint32_t>(whole.bufferAddr + offset), nullptr, whole.logicPos};
}

QueueId InitQueue(TPosition from, TPosition to, int32_t depth, uint8_t blocks, uint32_t bytes)
{
    Core& core = Enter("InitBuffer");
    core.CheckRange("the queue's depth", depth, 1, kMaxBlocks);
    core.CheckRange("the number of blocks", blocks, 1, kMaxBlocks);
    const auto [forward, release] = EventsOf(core, MemoryOf(from), MemoryOf(to));
    Queue& queue =
        core.state.pipe.queues.emplace_back(Queue{forward, release, depth, std::vector<Slot>(blocks), 0, {}});
    for (Slot& slot : queue.slots) {
        slot.address = Claim(core, MemoryOf(to) == Memory::GM ? from : to, bytes);
        slot.address.bufferHandle = reinterpret_cast<AscendC::TBufHandle>(&slot);
    }
    return static_cast<QueueId>(core.state.pipe.queues.size());
}

TBuffAddr Alloc(QueueId id)
{
    Core& core = Enter("AllocTensor");
    Queue& queue = Find(core, id);
    for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
        Slot& slot = queue.slots[queue.next++ % queue.slots.size()];
        if (slot.allocated) continue;
        slot.allocated = true;
        Await(core, queue.release, slot.releaseId);
        return slot.address;
    }
    core.Fail(Problem::Deadlock, "all ", queue.slots.size(), " blocks of the queue are taken; a FreeTensor is missing");
}

void EnQue(QueueId id, AscendC::TBufHandle block)
{
    Core& core = Enter("EnQue");
    Queue& queue = Find(core, id);
    Slot& slot = Find(core, queue, block);
    if (static_cast<int32_t>(queue.queued.size()) == queue.depth)
        core.Fail(Problem::Parameter, "the queue is full; its depth is ", queue.depth);
    slot.forwardId = Raise(core, queue.forward);
    queue.queued.push_back(&slot);
}

TBuffAddr DeQue(QueueId id)
{
    Core& core = Enter("DeQue");
    Queue& queue = Find(core, id);
    if (queue.queued.empty()) core.Fail(Problem::Deadlock, "the queue is empty");
    Slot& slot = *queue.queued.front();
    queue.queued.erase(queue.queued.begin());
    Await(core, queue.forward, slot.forwardId);
    return slot.address;
}

void Free(QueueId id, AscendC::TBufHandle block)
{
    Core& core = Enter("FreeTensor");
    Queue& queue = Find(core, id);
    Slot& slot = Find(core, queue, block);
    slot.allocated = false;
    slot.releaseId = Raise(core, queue.release);
}

} // namespace kukri::sim::tpipe
