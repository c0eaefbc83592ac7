// Queues, and the flags that their calls imply.
#include "execute/flags.hpp"
#include "execute/tpipe.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim::tpipe {
namespace {

using AscendC::HardEvent;
using AscendC::TBuffAddr;
using AscendC::TBufHandle;
using AscendC::TPosition;
using Queue = PipeState::Queue;
using Slot = PipeState::Slot;

int8_t Raise(Core& core, HardEvent event)
{
    const int8_t id = FreeId(core, event, true);
    SetFlag(core, event, id);
    return id;
}

void Await(Core& core, HardEvent event, int8_t id, bool releaseId)
{
    if (id < 0) return;
    WaitFlag(core, event, id);
    if (releaseId) core.state.pipe.claimedIds[static_cast<int>(event)][id] = false;
}

/// The forward event and the release event.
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
    if (from == Memory::L0C && core.id.coupled) return {E::M_V, E::V_M};
    if (from == Memory::L0C) return {E::M_FIX, E::FIX_M};
    core.Fail(Problem::Parameter, "no queue leads from ", from, " to ", to);
}

HardEvent ForwardOf(Core& core, const Queue& queue, Direction direction)
{
    return direction.from == TPosition::MAX
               ? queue.forward
               : EventsOf(core, core.MemoryOf(direction.from), core.MemoryOf(direction.to)).first;
}

Queue& Find(Core& core, QueueId id)
{
    if (core.recorder != nullptr) core.recorder->Spend(core.recorder->timing.scalar.queueCall);
    const auto found = core.state.pipe.queues.find(id);
    if (found != core.state.pipe.queues.end()) return found->second;
    core.Fail(Problem::Parameter, "the queue has had no InitBuffer", id > 0 ? " since its TPipe was reset" : "");
}

Slot& Find(Core& core, Queue& queue, TBufHandle handle)
{
    for (Slot& slot : queue.slots) {
        if (slot.address.bufferHandle == handle) return slot;
    }
    core.Fail(Problem::Parameter, "the tensor belongs to another queue, or to none");
}

} // namespace

void Drain(Core& core, Queue& queue)
{
    for (Slot& slot : queue.slots) {
        if (!slot.allocated) Await(core, queue.release, std::exchange(slot.releaseId, -1), true);
    }
}

QueueId InitQueue(Pool* pool, const QueueType& type, uint8_t blocks, uint32_t bytes, const Placement* placements)
{
    Core& core = Enter("InitBuffer");
    core.CheckRange("the queue's depth", type.depth, 0, 255);
    core.CheckRange("the number of blocks", blocks, 1, 255);
    if (type.configuredBlocks != 0)
        core.CheckRange("the number of blocks", blocks, type.configuredBlocks, type.configuredBlocks);
    if (type.configuredBytes != 0) core.CheckRange("the length", bytes, type.configuredBytes, type.configuredBytes);
    const auto [forward, release] = EventsOf(core, core.MemoryOf(type.from), core.MemoryOf(type.to));
    const TPosition home = core.MemoryOf(type.to) == Memory::GM ? type.from : type.to;
    PipeState& pipe = core.state.pipe;
    Queue& queue = pipe.queues[++pipe.queuesMade] = {forward, release, type.depth, pool};
    queue.slots.resize(blocks);
    for (int i = 0; i < blocks; ++i) {
        Slot& slot = queue.slots[i];
        slot.address = Claim(core, pool, home, placements == nullptr ? bytes : 0);
        if (placements != nullptr) {
            const auto [address, length] = placements[i];
            CheckStaticTensor(core.MemoryOf(home), address, length);
            slot.address = {length, address, nullptr, slot.address.logicPos, address + length};
        }
        slot.address.bufferHandle = reinterpret_cast<TBufHandle>(&slot);
        if (type.depth > 0) continue;
        slot.forwardId = FreeId(core, forward, true);
        slot.releaseId = Raise(core, release);
    }
    return pipe.queuesMade;
}

TBuffAddr Alloc(QueueId id)
{
    Core& core = Enter("AllocTensor");
    Queue& queue = Find(core, id);
    for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
        Slot& slot = queue.slots[queue.next++ % queue.slots.size()];
        if (slot.allocated) continue;
        slot.allocated = true;
        slot.dequeued = false;
        slot.site = core.Site();
        Await(core, queue.release, queue.depth > 0 ? std::exchange(slot.releaseId, -1) : slot.releaseId,
              queue.depth > 0);
        return slot.address;
    }
    core.Fail(Problem::Deadlock, "all ", queue.slots.size(), " blocks of the queue are taken; a FreeTensor is missing");
}

void EnQue(QueueId id, TBufHandle block, Direction direction)
{
    Core& core = Enter("EnQue");
    Queue& queue = Find(core, id);
    Slot& slot = Find(core, queue, block);
    if (!slot.allocated) core.Warn("the tensor was already freed");
    if (queue.depth == 0) return SetFlag(core, queue.forward, slot.forwardId);
    if (static_cast<int32_t>(queue.queued.size()) >= queue.depth)
        core.Flag(Problem::Parameter, "the queue is full; its depth is ", queue.depth);
    const HardEvent event = ForwardOf(core, queue, direction);
    queue.queued.push_back({&slot, event, Raise(core, event)});
}

TBuffAddr DeQue(QueueId id, TBufHandle block, Direction direction)
{
    Core& core = Enter("DeQue");
    Queue& queue = Find(core, id);
    if (queue.depth > 0 && queue.queued.empty()) core.Fail(Problem::Deadlock, "the queue is empty");
    Slot& slot = queue.depth > 0 ? *queue.queued.front().slot : Find(core, queue, block);
    slot.dequeued = true;
    if (queue.depth == 0) {
        WaitFlag(core, queue.forward, slot.forwardId);
        return slot.address;
    }
    const PipeState::Handover oldest = queue.queued.front();
    queue.queued.erase(queue.queued.begin());
    if (const HardEvent event = ForwardOf(core, queue, direction); event != oldest.event) {
        core.Fail(Problem::Deadlock, "waits for ", NameOf(event), ", but the EnQue set ", NameOf(oldest.event));
    }
    Await(core, oldest.event, oldest.id, true);
    return slot.address;
}

void Free(QueueId id, TBufHandle block)
{
    Core& core = Enter("FreeTensor");
    Queue& queue = Find(core, id);
    Slot& slot = Find(core, queue, block);
    if (!std::exchange(slot.allocated, false)) return core.Flag(Problem::Parameter, "the tensor was already freed");
    queue.depth == 0 ? SetFlag(core, queue.release, slot.releaseId) : void(slot.releaseId = Raise(core, queue.release));
}

void AwaitReleases(QueueId id)
{
    Core& core = Enter("FreeAllEvent");
    Drain(core, Find(core, id));
}

QueueCounts Count(QueueId id)
{
    const Queue& queue = Find(Enter("TQue"), id);
    const auto free =
        std::count_if(queue.slots.begin(), queue.slots.end(), [](const Slot& slot) { return !slot.allocated; });
    return {static_cast<int32_t>(queue.queued.size()), static_cast<int32_t>(free)};
}

AscendC::TBufState StateOf(QueueId id, TBufHandle block)
{
    using State = AscendC::TBufState;
    Core& core = Enter("GetState");
    Queue& queue = Find(core, id);
    const Slot& slot = Find(core, queue, block);
    if (!slot.allocated) return State::FREE;
    if (std::any_of(queue.queued.begin(), queue.queued.end(), [&](const auto& entry) { return entry.slot == &slot; }))
        return State::ENQUE;
    return slot.dequeued ? State::DEQUE : State::OCCUPIED;
}

} // namespace kukri::sim::tpipe

int32_t* kukri::sim::UserTagOf(const uint8_t* block)
{
    PipeState& pipe = Enter("GetUserTag").state.pipe;
    for (auto& [id, queue] : pipe.queues) {
        for (PipeState::Slot& slot : queue.slots) {
            if (slot.address.bufferHandle == block) return &slot.tag;
        }
    }
    return &pipe.untrackedTag;
}
