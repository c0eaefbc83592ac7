// The timing model's view of the whole process: L2 from launch to launch, and the profiles so far.
#pragma once

#include <mutex>

#include "kukri/sim/profile.hpp"
#include "runtime/program.hpp"
#include "timing/l2_cache.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {

class Profiler {
public:
    /// Holds the profiler, if there is one, against other host threads.
    class Lock {
    public:
        Lock();
        explicit operator bool() const { return profiler_ != nullptr; }
        Profiler* operator->() const { return profiler_; }

    private:
        Profiler* profiler_;
        std::unique_lock<std::recursive_mutex> lock_;
    };

    /// With a `directory`, each profile goes there as parts of reports, and to standard error, and is not kept.
    Profiler(const ProfileOptions& profileOptions, std::string directory)
        : options(profileOptions), directory_(std::move(directory))
    {
    }

    timing::Recording Begin(const LaunchConfig& config);
    void Finish(timing::Recording& recording, const LaunchConfig& config, const Program& program);

    /// The host copies or, with no `src`, fills. Returns whether the bytes should move.
    bool OnTransfer(uint64_t dst, uint64_t src, uint64_t dstBytes, uint64_t srcBytes);
    void OnAllocate(const Allocation& allocation)
    {
        known_.Set(allocation.address, allocation.address + allocation.reserved, true);
    }

    const ProfileOptions options;
    std::vector<KernelProfile> kernels;
    double totalUs = 0;

private:
    void Publish(const KernelProfile& kernel, bool novel) const;

    const std::string directory_;
    std::recursive_mutex mutex_;
    timing::KnownGlobal known_;
    std::optional<timing::L2Cache> l2_;
    const Chip* chip_ = nullptr; // that `l2_` is of
    size_t spansLeft_ = 400000;
    int timelinesLeft_ = 32;
    std::multimap<std::string, double> shown_; // times, by kernel and amount of work
};

} // namespace kukri::sim
