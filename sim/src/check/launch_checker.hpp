// The checker's view of one launch, and of the semaphores that its cores build in GM.
//
// A core that polls a word until another core writes it has, by the rules, raced that write. So a small read that sees
// a small write acquires what preceded it, and the race between the two is dropped at the end of the launch if some
// core was seen spinning at that read. For spinning to show, a core yields before the first small write at each site.
#pragma once

#include "check/checker.hpp"
#include "runtime/launch_findings.hpp"
#include "runtime/program.hpp"

namespace kukri::sim {

class LaunchChecker {
public:
    static constexpr int64_t kLargestSignal = 64, kLargestPoll = 2048;

    LaunchChecker(Checker& owner, const LaunchConfig& config, const Program& program);

    void Release(uint64_t address, uint32_t core, const Moment& moment, bool accumulates);
    /// What the small writes into [begin, end) have released.
    SharedKnowledge Acquire(uint64_t begin, uint64_t end) const;
    void NoteContestedRead(SiteId site, uint64_t begin, uint64_t end) { contested_[site][begin] = end; }
    void NoteSpin(SiteId site) { spins_.insert(site); }
    bool Spins(SiteId site) const { return spins_.count(site) != 0; }
    /// The library's own barriers look after these bytes.
    void Exempt(uint64_t begin, uint64_t end) { exempt_[begin] = end; }

    /// Drops the findings that do not stand.
    void Finish(LaunchFindings& findings, bool faulted);

    Checker& checker;
    const StreamOrder::Task task;
    const bool autoSync;
    /// Semaphores need their cores resident together; far beyond that, following them would cost blocks squared.
    const bool followsSemaphores;

private:
    using Ranges = std::map<uint64_t, uint64_t>;

    std::map<uint64_t, std::map<uint32_t, Moment>> releases_; // by address, then by core
    std::map<SiteId, Ranges> contested_;
    std::set<SiteId> spins_;
    Ranges exempt_;
};

} // namespace kukri::sim
