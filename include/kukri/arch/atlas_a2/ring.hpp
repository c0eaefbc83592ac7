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
    constexpr int kStep = static_cast<int>(kTo) - static_cast<int>(kFrom);
    static_assert(kStep == 1 || kStep == -1, "Kukri: a ring joins neighbours in the order MTE2, MTE1, M, FIX");
    switch (kFrom) {
        case Pipe::MTE2: return Event::MTE2_MTE1;
        case Pipe::MTE1: return kTo == Pipe::M ? Event::MTE1_M : Event::MTE1_MTE2;
        case Pipe::M: return kTo == Pipe::FIX ? Event::M_FIX : Event::M_MTE1;
        default: return Event::FIX_M;
    }
}

} // namespace detail

template <class Plan>
class Ring {
    static constexpr AscendC::HardEvent kFull = detail::EventBetween<Plan::kProducer, Plan::kConsumer>();
    static constexpr AscendC::HardEvent kFree = detail::EventBetween<Plan::kConsumer, Plan::kProducer>();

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

/// Waits for all pipes on entry and on exit, so that the code around a scope cannot race with the code inside it.
class Quiescent {
public:
    KUKRI_DEVICE Quiescent() { AscendC::PipeBarrier<PIPE_ALL>(); }
    KUKRI_DEVICE ~Quiescent() { AscendC::PipeBarrier<PIPE_ALL>(); }
    Quiescent(const Quiescent&) = delete;
    Quiescent& operator=(const Quiescent&) = delete;
};

} // namespace kukri
