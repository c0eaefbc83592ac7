// The happens-before relation within one core.
//
// Each pipe has a clock of what is complete whenever it starts something new. Accesses are stamped with their pipe's
// epoch, which ends when a flag or barrier captures it. News of other cores that arrives through the scalar unit
// reaches every later instruction, so all pipes share it. What a single pipe has waited for travels on with its flags.
#pragma once

#include <utility>

#include "check/clock.hpp"

namespace kukri::sim {

class Ordering {
public:
    Ordering() { epochs_.fill(1); }

    uint32_t Epoch(pipe_t pipe) const { return epochs_[pipe]; }
    const Clock& Known(pipe_t pipe) const { return known_[pipe]; }
    const SharedKnowledge& Remote() const { return remote_; }
    const SharedKnowledge& HeardAlone(pipe_t pipe) const { return heardAlone_[pipe]; }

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
        for (const pipe_t each : {PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX}) {
            Await(PIPE_S, Done(each));
            Hear(PIPE_S, std::exchange(heardAlone_[each], nullptr));
        }
    }

    /// For another core: `clock`, and everything that the scalar unit has done so far.
    Moment Publish(Clock clock)
    {
        clock.at[kProgram] = epochs_[PIPE_S]++;
        return {clock, remote_};
    }

    void Hear(pipe_t pipe, const SharedKnowledge& news)
    {
        SharedKnowledge& heard = pipe == PIPE_S ? remote_ : heardAlone_[pipe];
        heard = Join(heard, news);
    }

    void Learn(const SharedKnowledge& news, uint32_t self, pipe_t pipe)
    {
        Hear(pipe, news);
        if (const Clock* own = Find(news, self)) Await(pipe, *own);
    }

private:
    std::array<uint32_t, PIPE_FIX + 1> epochs_;
    std::array<Clock, PIPE_FIX + 1> known_;
    SharedKnowledge remote_;
    std::array<SharedKnowledge, PIPE_FIX + 1> heardAlone_;
};

} // namespace kukri::sim
