// The scalar unit's data cache. A line may stay for any time once it is fetched, and nothing snoops it.
#include "check/core_checker.hpp"

namespace kukri::sim {

void CoreChecker::UseCache(const Access& access, const Stamp& stamp, uint64_t line, uint64_t begin, uint64_t end)
{
    const auto [found, fetches] = lines_.try_emplace(line);
    CacheLine& cached = found->second;
    const bool dirties = access.write && !cached.dirty;
    Stamp writeBack = stamp;
    writeBack.use = static_cast<uint32_t>(Use::WriteBack);
    if (dirties) {
        CheckRun(access, writeBack, line, begin);
        CheckRun(access, writeBack, end, line + kLine);
    }

    if (fetches) {
        cached.fetched = {ordering_.Known(PIPE_S), ordering_.Remote()};
        if (!access.write && core_.Spinning()) launch_.NoteSpin(site_);
    } else if (!access.write || dirties) {
        checker_.history.Visit(
            dirties ? line : begin, dirties ? line + kLine : end, [&](const Cell& cell, uint64_t from, uint64_t to) {
                if (dirties && from >= begin && to <= end) return; // the store replaces these
                const auto check = [&](const Stamp& earlier) {
                    if (Conflict(earlier, writeBack) && Precedes(earlier, stamp) &&
                        !Precedes(earlier, stamp, cached.fetched.own, cached.fetched.remote)) {
                        Report({access, earlier, dirties ? writeBack : stamp, from, to}, Hazard::StaleLine);
                    }
                };
                check(cell.write);
                for (const Stamp& earlier : cell.since) check(earlier);
            });
    }

    if (!dirties) return;
    cached.dirty = true;
    RecordRun(access, writeBack, line, line + kLine);
}

void CoreChecker::FetchLine(uint64_t address)
{
    lines_.try_emplace(address / kLine * kLine, CacheLine{{ordering_.Known(PIPE_S), ordering_.Remote()}});
}

void CoreChecker::WriteBack(uint64_t line)
{
    const auto complete = [&](Stamp& stamp) {
        if (stamp.task == launch_.task.id && stamp.core == self_ && stamp.time == Stamp::kPending)
            stamp.time = ordering_.Epoch(PIPE_S);
    };
    checker_.history.Update(line, line + kLine, [&](Cell& cell) {
        complete(cell.write);
        for (Stamp& stamp : cell.since) complete(stamp);
    });
    if (launch_.followsSemaphores) launch_.Release(line, self_, ordering_.Publish(ordering_.Known(PIPE_S)), false);
}

void CoreChecker::CleanLine(uint64_t address)
{
    const auto found = lines_.find(address / kLine * kLine);
    if (found == lines_.end()) return;
    if (found->second.dirty) WriteBack(found->first);
    lines_.erase(found);
}

/// A line that is cleaned, but that no call of this launch has used, is used through pointers. It may be a semaphore.
void CoreChecker::PassRawSemaphore(uint64_t address)
{
    const uint64_t line = address / kLine * kLine;
    bool used = !launch_.followsSemaphores;
    checker_.history.Visit(line, line + kLine, [&](const Cell& cell, uint64_t /*from*/, uint64_t /*to*/) {
        const auto recent = [&](const Stamp& stamp) { return !stamp.Empty() && stamp.task == launch_.task.id; };
        used |= recent(cell.write) || std::any_of(cell.since.begin(), cell.since.end(), recent);
    });
    if (used) return;
    if (const SharedKnowledge released = launch_.Acquire(line, line + kLine)) Receive({released});
    launch_.Release(line, self_, ordering_.Publish(ordering_.Known(PIPE_S)), true);
}

void CoreChecker::CleanAllLines()
{
    for (const auto& [line, cached] : std::exchange(lines_, {})) {
        if (cached.dirty) WriteBack(line);
    }
}

} // namespace kukri::sim
