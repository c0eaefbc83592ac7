// One launch: its blocks, spread over threads, and what their cores share.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "kukri/sim/launch.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {

/// The cores that run one block. They share a thread.
struct Block {
    std::list<Core> cores;
    BlockSignals signals;
};

class Grid {
public:
    Grid(const LaunchConfig& launch, void (*entry)(const void*), const void* arguments);

    /// Runs every block. Returns the fault of the lowest block that has one, or else a deadlock.
    std::optional<Finding> Run();
    void RunKernel() const { entry_(arguments_); }

    /// Changes what a waiting core may be waiting for.
    template <class Change>
    void Signal(const Change& change)
    {
        const std::lock_guard lock(mutex_);
        change();
        changed_.notify_all();
    }

    const LaunchConfig config;
    Observer* const observer = Observer::Current();
    GridSignals signals;

private:
    void Work();
    Core* NextCore(std::list<Block>& own);
    void Retire(std::list<Block>& own, Core& core);
    bool Stuck() const;
    Finding DescribeDeadlock() const;

    void (*entry_)(const void*);
    const void* arguments_;
    uint32_t maxResident_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<const Block*> resident_;
    uint32_t started_ = 0;
    int busyThreads_ = 0;
    bool over_ = false;
    std::optional<Finding> fault_;
    uint32_t faultRank_ = 0;
};

} // namespace kukri::sim
