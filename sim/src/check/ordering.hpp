// The happens-before relation within one core.
//
// Each pipe has a clock of what is complete whenever it starts something new. Accesses are stamped with their pipe's
// epoch, which ends when a flag or barrier captures it. News of other cores arrives only through the scalar unit, and
// so reaches every later instruction: all pipes share it.
#pragma once

#include "check/clock.hpp"

namespace kukri::sim {

class Ordering {
public:
    Ordering() { epochs_.fill(1); }

    uint32_t Epoch(pipe_t pipe) const { return epochs_[pipe]; }
    const Clock& Known(pipe_t pipe) const { return known_[pipe]; }
    const SharedKnowledge& Remote() const { return remote_; }

    /// The clock of an instruction issued to `pipe` now. It inherits what the scalar unit has waited for.
    const Clock& Start(pipe_t pipe)
    {
        known_[pipe].Join(known_[PIPE_S]);
        return known_[pipe];
    }

    /// What a flag set on `pipe` now stands for.
    Clock Done(pipe_t pipe)
    {
        Clock done = Start(pipe);
        done.at[pipe] = epochs_[pipe]++;
        if (pipe == PIPE_FIX) done.at[kFixRead] = done.at[pipe];
        return done;
    }

    /// The same, but of FIX's reads alone.
    Clock DoneReading()
    {
        Clock done = Start(PIPE_FIX);
        done.at[kFixRead] = epochs_[PIPE_FIX]++;
        return done;
    }

    void Await(pipe_t pipe, const Clock& clock) { known_[pipe].Join(clock); }

    void Barrier(pipe_t pipe)
    {
        if (pipe != PIPE_ALL) return Await(pipe, Done(pipe));
        for (const pipe_t each : {PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX})
            Await(PIPE_S, Done(each));
    }

    /// For another core: `clock`, and everything that the scalar unit has done so far.
    Moment Publish(Clock clock)
    {
        clock.at[kProgram] = epochs_[PIPE_S]++;
        return {clock, remote_};
    }

    void Learn(const SharedKnowledge& news, uint32_t self)
    {
        remote_ = Join(remote_, news);
        if (const Clock* own = Find(news, self)) Await(PIPE_S, *own);
    }

private:
    std::array<uint32_t, PIPE_FIX + 1> epochs_;
    std::array<Clock, PIPE_FIX + 1> known_;
    SharedKnowledge remote_;
};

} // namespace kukri::sim
