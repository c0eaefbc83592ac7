// Synchronisation as a type: a ring of buffers between a producer pipe and a consumer pipe.
//
//     { auto stage = ring.Produce(); Copy(stage->a.View(m, k), source); }
//     { auto stage = ring.Consume(); Use(stage->a.View(m, k)); }
//
// A stage is the only way to a ring's buffers. Taking one waits for its slot, and leaving its scope signals the
// other pipe, so no flag can be forgotten. The producer may run up to `kStages` slots ahead.
#pragma once

#include "kukri/arch/memory_plan.hpp"

namespace kukri {
namespace detail {

template <Pipe kFrom, Pipe kTo>
KUKRI_HOST_DEVICE constexpr AscendC::HardEvent EventBetween()
{
    using Event = AscendC::HardEvent;
    constexpr struct {
        Pipe from, to;
        Event forth, back;
    } kLinks[] = {{Pipe::MTE2, Pipe::MTE1, Event::MTE2_MTE1, Event::MTE1_MTE2},
                  {Pipe::MTE1, Pipe::M, Event::MTE1_M, Event::M_MTE1},
                  {Pipe::M, Pipe::FIX, Event::M_FIX, Event::FIX_M},
                  {Pipe::MTE2, Pipe::V, Event::MTE2_V, Event::V_MTE2},
                  {Pipe::V, Pipe::MTE3, Event::V_MTE3, Event::MTE3_V},
                  {Pipe::MTE2, Pipe::MTE3, Event::MTE2_MTE3, Event::MTE3_MTE2},
                  {Pipe::FIX, Pipe::MTE1, Event::FIX_MTE1, Event::MTE1_FIX},
                  {Pipe::M, Pipe::V, Event::M_V, Event::V_M},
                  {Pipe::MTE2, Pipe::S, Event::MTE2_S, Event::S_MTE2},
                  {Pipe::V, Pipe::S, Event::V_S, Event::S_V},
                  {Pipe::S, Pipe::MTE3, Event::S_MTE3, Event::MTE3_S}};
    for (const auto& link : kLinks) {
        if (link.from == kFrom && link.to == kTo) return link.forth;
        if (link.from == kTo && link.to == kFrom) return link.back;
    }
    return Event::MAX;
}

} // namespace detail

template <class Plan>
class Ring {
    static constexpr AscendC::HardEvent kFull = detail::EventBetween<Plan::kProducer, Plan::kConsumer>();
    static constexpr AscendC::HardEvent kFree = detail::EventBetween<Plan::kConsumer, Plan::kProducer>();
    static_assert(kFull != AscendC::HardEvent::MAX, "Kukri: no data flows between the two pipes of this ring");

public:
    template <AscendC::HardEvent kAwaited, AscendC::HardEvent kSignalled>
    class Stage {
    public:
        KUKRI_DEVICE Stage(const Plan& plan, int& cursor) : slot_(plan.slots[cursor]), id_(plan.firstEventId + cursor)
        {
            cursor = cursor + 1 == Plan::kStages ? 0 : cursor + 1;
            if constexpr (Plan::kEvents) AscendC::WaitFlag<kAwaited>(id_);
        }
        KUKRI_DEVICE ~Stage()
        {
            if constexpr (Plan::kEvents) AscendC::SetFlag<kSignalled>(id_);
        }
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;

        // A temporary stage would signal before its buffers are used.
        KUKRI_DEVICE const typename Plan::Slot* operator->() const& { return &slot_; }
        void operator->() const&& = delete;

    private:
        const typename Plan::Slot& slot_;
        int id_;
    };

    /// Every slot starts free.
    KUKRI_DEVICE explicit Ring(const Plan& plan) : plan_(plan)
    {
        for (int i = 0; Plan::kEvents && i < Plan::kStages; ++i) AscendC::SetFlag<kFree>(plan_.firstEventId + i);
    }

    /// Leaves no flag set for the next kernel to trip over.
    KUKRI_DEVICE ~Ring()
    {
        for (int i = 0; Plan::kEvents && i < Plan::kStages; ++i) AscendC::WaitFlag<kFree>(plan_.firstEventId + i);
    }

    Ring(const Ring&) = delete;
    Ring& operator=(const Ring&) = delete;

    [[nodiscard]] KUKRI_DEVICE Stage<kFree, kFull> Produce() { return {plan_, produced_}; }
    [[nodiscard]] KUKRI_DEVICE Stage<kFull, kFree> Consume() { return {plan_, consumed_}; }

private:
    Plan plan_;
    int produced_ = 0, consumed_ = 0;
};

/// What pipe kTo is given from now on waits for what kFrom has been given so far. For a chip that spares an event id.
template <Pipe kFrom, Pipe kTo>
KUKRI_DEVICE void Order()
{
    AscendC::SetFlag<detail::EventBetween<kFrom, kTo>()>(Arch::Npu::kEventIds);
    AscendC::WaitFlag<detail::EventBetween<kFrom, kTo>()>(Arch::Npu::kEventIds);
}

/// Waits for all pipes on entry and on exit, so that the code around a scope cannot race with the code inside it.
class Quiescent {
public:
    KUKRI_DEVICE Quiescent() { AscendC::PipeBarrier<PIPE_ALL>(); }
    KUKRI_DEVICE ~Quiescent() { AscendC::PipeBarrier<PIPE_ALL>(); }
    Quiescent(const Quiescent&) = delete;
    Quiescent& operator=(const Quiescent&) = delete;
};

} // namespace kukri
