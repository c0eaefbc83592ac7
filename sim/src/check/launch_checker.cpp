#include "check/launch_checker.hpp"

namespace kukri::sim {

LaunchChecker::LaunchChecker(Checker& owner, const LaunchConfig& config, const Program& program)
    : checker(owner),
      task(owner.streams.Begin(config.stream)),
      autoSync(owner.options.autoSync && program.autoSync),
      followsSemaphores(config.blocks <= 256 && config.blocks * (config.type.cubeCores + config.type.vectorCores) > 1)
{
}

void LaunchChecker::Release(uint64_t address, uint32_t core, const Moment& moment, bool accumulates)
{
    std::map<uint32_t, Moment>& released = releases_[address];
    if (!accumulates) released.clear();
    released[core] = moment;
}

SharedKnowledge LaunchChecker::Acquire(uint64_t begin, uint64_t end) const
{
    SharedKnowledge knowledge;
    for (auto at = releases_.lower_bound(begin); at != releases_.end() && at->first < end; ++at) {
        for (const auto& [core, moment] : at->second) knowledge = Join(knowledge, moment.ForOthers(core));
    }
    return knowledge;
}

void LaunchChecker::Finish(LaunchFindings& findings, bool faulted)
{
    std::vector<LaunchFindings::Entry>& entries = findings.entries;
    const auto drop = [&](const auto& condition) {
        entries.erase(std::remove_if(entries.begin(), entries.end(), condition), entries.end());
    };

    for (const SiteId site : spins_) exempt_.insert(contested_[site].begin(), contested_[site].end());
    drop([&](const LaunchFindings::Entry& entry) {
        return std::any_of(exempt_.begin(), exempt_.end(), [&](const auto& range) {
            return entry.semaphore >= range.first && entry.semaphore < range.second;
        });
    });

    const bool coresRace =
        std::any_of(entries.begin(), entries.end(), [](const auto& entry) { return entry.betweenCores; });
    if (coresRace) drop([](const LaunchFindings::Entry& entry) { return entry.symptom; });
    if (coresRace || faulted) checker.trustsGlobalShadows = false;
}

} // namespace kukri::sim
