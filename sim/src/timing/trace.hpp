// What a launch leaves for the replay: each core's steps in program order. Steps that cost the same share a shape, so
// one takes eight bytes.
#pragma once

#include <deque>
#include <vector>

#include "check/sites.hpp"
#include "runtime/buffers.hpp"
#include "timing/signal.hpp"

namespace kukri::sim::timing {

constexpr int kPipeCount = PIPE_FIX + 1;
/// After the hardware's eight ids come one for the flags that calls imply, the compiler's, and two for the Matmul
/// object.
constexpr int kCompilersFlag = 9, kFlagIds = 12;

/// The GM side of a copy.
struct Transfer {
    std::vector<Footprint> footprints;
    double rate = 0; ///< bytes a cycle
    bool write = false, bypass = false, atomic = false;
};

struct Shape {
    /// A Transfer's operand is its address. That of a Raise or an Await is its signal.
    enum class Kind : uint8_t { Work, Transfer, Set, Wait, Barrier, Raise, Await };

    bool HasOperand() const { return kind == Kind::Transfer || kind == Kind::Raise || kind == Kind::Await; }

    Kind kind = Kind::Work;
    pipe_t pipe = PIPE_S, otherPipe = PIPE_S;
    int flag = 0;
    bool implied = false; ///< the model adds it, and it is no instruction of its line
    uint32_t line = 0;
    /// Cycles for which it keeps the next instruction of its pipe back, and from then until it is complete. The latency
    /// of a Raise or an Await shifts its signal, and may be negative.
    double occupancy = 0, latency = 0;
    double conflicts = 0; ///< the part of the occupancy that is lost to UB's banks
    double flops = 0, cubeCycles = 0, vectorOperations = 0;
    Transfer transfer;
};

struct Step {
    uint32_t shape;
    float scalar; ///< cycles of the scalar unit that come before it
};

struct CoreTrace {
    std::vector<Step> steps;
    std::vector<uint64_t> operands;
};

/// One call site on one pipe, with its totals over all cores. Times are in cycles.
struct Line {
    void Add(const Line& other)
    {
        scalarAccesses += other.scalarAccesses;
        busy += other.busy;
        conflicts += other.conflicts;
        bytes += other.bytes;
        reloadedBytes += other.reloadedBytes;
        bursts += other.bursts;
        offGridBursts += other.offGridBursts;
        straddlingBursts += other.straddlingBursts;
        requests += other.requests;
        collisions += other.collisions;
    }

    SiteId site;
    bool cube;
    pipe_t pipe;
    int64_t count = 0, scalarAccesses = 0;
    double busy = 0, stall = 0, conflicts = 0;
    int64_t bytes = 0, reloadedBytes = 0; ///< the latter into the very buffer that the last round has used
    int64_t bursts = 0, offGridBursts = 0, straddlingBursts = 0, requests = 0, collisions = 0;
};

struct Trace {
    std::vector<CoreTrace> cores; ///< by CoreId::Index
    std::deque<Shape> shapes;
    std::deque<Signal> signals;
    Sites sites;
    std::vector<Line> lines;
    std::array<int64_t, kMemoryCount> peakBytes{};
    bool dependsOnData = false;
};

} // namespace kukri::sim::timing
