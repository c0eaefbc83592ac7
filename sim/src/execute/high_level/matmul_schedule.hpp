// The instructions that the vendor's Matmul object would issue, for the timing model alone.
#pragma once

#include "execute/high_level/matmul_layout.hpp"
#include "kukri/sim/high_level/matmul.hpp"
#include "runtime/core.hpp"

namespace kukri::sim::matmul {

/// One request to the cube core of the caller's block, which may be the caller itself.
class Schedule {
public:
    struct Source {
        Layout layout;
        bool depthRunsAlongRows;
    };

    Schedule(Core& caller, const Object& object);

    void SetUp();
    void Multiply(const Source& a, const Source& b, Span rows, Span cols);
    void Store(const Layout& c, Span rows, Span cols, bool atomic);
    /// Returns the signal of the cube's answer, or null if the caller is the cube.
    timing::Signal* Answer();

    static void Await(Core& caller, timing::Signal* answer);

private:
    struct Feed;

    Instruction& Begin(pipe_t pipe, Instruction::Kind kind = Instruction::Kind::Work);
    void Flag(Instruction::Kind kind, pipe_t pipe, pipe_t other, int id);
    void Set(pipe_t from, pipe_t to, int id) { Flag(Instruction::Kind::SetFlag, from, to, id); }
    void Wait(pipe_t from, pipe_t to, int id) { Flag(Instruction::Kind::WaitFlag, to, from, id); }
    /// Waits until fewer than `slots` buffers of a ring are taken.
    void Acquire(int64_t& taken, int64_t slots, pipe_t consumer, pipe_t producer, int id);
    void Fetch(Feed& feed);
    void Step(std::array<Feed, 2>& feeds, int64_t step);
    Operand Sums() const;

    Core &caller_, &cube_;
    timing::Recorder& recorder_;
    MatmulServer& server_;
    const Object& object_;
    const TCubeTiling& tiling_;
    const int64_t steps_;
    Instruction instruction_;
    int64_t stagedBytes_ = 0; // that the caller must fetch into UB
};

} // namespace kukri::sim::matmul
