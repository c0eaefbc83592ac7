// One launch: its blocks, spread over threads, and what their cores share.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include "kukri/sim/chip.hpp"
#include "runtime/core.hpp"
#include "runtime/program.hpp"

namespace kukri::sim {

class LaunchChecker;
namespace timing {
struct Recording;
}

/// The cores that run one block. They share a thread.
struct Block {
    std::list<Core> cores;
    BlockSignals signals;
};

class Grid {
public:
    /// Under the checker or the timing model, all cores run on the calling thread and in a fixed order.
    Grid(const LaunchConfig& launch, const Program& kernel, LaunchChecker* launchChecker,
         timing::Recording* launchRecording);

    /// Runs every block, and returns what stopped cores, the lowest core's first.
    std::vector<Finding> Run();

    /// Changes what a waiting core may be waiting for.
    template <class Change>
    void Signal(const Change& change)
    {
        const std::lock_guard lock(mutex_);
        change();
        changed_.notify_all();
    }

    /// For use within `Signal`.
    const std::vector<Block*>& Resident() const { return resident_; }
    uint64_t NextTicket() { return ++tickets_; }
    /// " (kernel argument x)", or nothing.
    std::string NameOf(const Allocation& allocation) const;

    const LaunchConfig config;
    const Chip& chip = CurrentChip();
    const Generation& generation = *FindGeneration(chip.arch);
    const Program& program;
    LaunchChecker* const checker;
    timing::Recording* const recording;
    Observer* const observer = Observer::Current();
    GridSignals signals;
    LaunchFindings findings;

private:
    void Work();
    bool CanRun(const Core& core) const;
    Core* NextCore(std::list<Block>& own);
    Core* StartBlock(std::list<Block>& own);
    void Retire(std::list<Block>& own, Core& core);
    bool Stuck() const;
    void DescribeWaits();

    uint32_t maxResident_;
    std::atomic<uint64_t> tickets_{0};

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<Block*> resident_;
    uint32_t started_ = 0;
    int busyThreads_ = 0;
    bool over_ = false, halted_ = false;
    std::map<uint32_t, Finding> faults_; // by core
};

} // namespace kukri::sim
