// Compares each access with the history of its bytes.
#include "check/core_checker.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

/// Calls visit(begin, end) for each run of the access, in the addresses of its history.
template <class Visitor>
void ForEachRun(const Access& access, const Visitor& visit)
{
    const Operand& operand = access.operand;
    const uint64_t base = operand.memory == Memory::GM ? operand.address : OnChipKey(operand.memory, operand.address);
    access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) { visit(base + offset, base + offset + bytes); });
}

bool IsSmall(const Access& access)
{
    const int64_t extent = access.footprint.End() - access.footprint.Begin();
    return access.operand.memory == Memory::GM &&
           extent <= (access.write ? LaunchChecker::kLargestSignal : LaunchChecker::kLargestPoll);
}

} // namespace

Stamp CoreChecker::StampOf(const Instruction& instruction, const Access& access) const
{
    const pipe_t pipe = instruction.pipe;
    const bool atomic = instruction.atomic && access.write && access.operand.memory == Memory::GM;
    const AtomicMode& mode = core_.state.atomic;
    Stamp stamp{};
    stamp.task = launch_.task.id;
    stamp.time = instruction.cached && access.write ? Stamp::kPending : ordering_.Epoch(pipe);
    stamp.site = site_;
    stamp.core = self_;
    stamp.component = pipe == PIPE_FIX && access.operand.memory == Memory::L0C ? kFixRead : pipe;
    stamp.use = static_cast<uint32_t>(atomic ? Use::Atomic : (access.write ? Use::Write : Use::Read));
    stamp.raw = access.operand.raw;
    stamp.interlocked = instruction.interlocked;
    if (atomic) stamp.atomicMode = static_cast<uint32_t>(mode.op) << 4 | static_cast<uint32_t>(mode.type);
    return stamp;
}

bool CoreChecker::Precedes(const Stamp& earlier, const Stamp& later, const Clock& own,
                           const SharedKnowledge& remote) const
{
    if (earlier.task != later.task) return checker_.streams.Precedes(earlier.task, launch_.task);
    if (earlier.core != self_) {
        const Clock* theirs = Find(remote, earlier.core);
        return theirs != nullptr &&
               theirs->at[earlier.component == PIPE_S ? kProgram : earlier.component] >= earlier.time;
    }
    const bool inOrder = earlier.component == later.component && (earlier.component == PIPE_S || earlier.interlocked);
    return inOrder || own.at[earlier.component] >= earlier.time;
}

bool CoreChecker::Precedes(const Stamp& earlier, const Stamp& later)
{
    const Clock& own = ordering_.Known(later.Pipe());
    const SharedKnowledge& heard = ordering_.HeardAlone(later.Pipe());
    return Precedes(earlier, later, own, ordering_.Remote()) ||
           (heard != nullptr && Precedes(earlier, later, own, heard));
}

void CoreChecker::CheckRaces(const Instruction& instruction)
{
    const auto signals = [&](const Access& access) {
        return launch_.followsSemaphores && access.write && IsSmall(access);
    };
    if (std::any_of(instruction.accesses.begin(), instruction.accesses.end(), signals) &&
        signalSites_.insert(site_).second)
        core_.Yield();

    ordering_.Start(instruction.pipe);
    for (const Access& access : instruction.accesses) {
        const Stamp stamp = StampOf(instruction, access);
        ForEachRun(access, [&](uint64_t begin, uint64_t end) {
            CheckRun(access, stamp, begin, end);
            for (uint64_t line = begin / kLine * kLine; instruction.cached && line < end; line += kLine) {
                UseCache(access, stamp, line, std::max(begin, line), std::min(end, line + kLine));
            }
        });
        if (access.write || instruction.cached || !launch_.followsSemaphores || !IsSmall(access)) continue;
        if (core_.Spinning()) launch_.NoteSpin(site_);
        // Many pollers crowd the writers out of the history, and then no clash shows that the word has changed.
        if (launch_.Spins(site_)) ForEachRun(access, [&](uint64_t begin, uint64_t end) { Acquire(begin, end); });
    }

    // Only now, so that the instruction does not race itself; and anew, since an inserted flag ends an epoch.
    for (const bool writes : {false, true}) {
        for (const Access& access : instruction.accesses) {
            if (access.write != writes) continue;
            const Stamp stamp = StampOf(instruction, access);
            ForEachRun(access, [&](uint64_t begin, uint64_t end) { RecordRun(access, stamp, begin, end); });
            if (writes && access.operand.memory == Memory::GM && instruction.pipe != PIPE_S) lastStore_ = stamp;
            if (!signals(access) || instruction.cached) continue;
            launch_.Release(access.operand.address + access.footprint.offset, self_,
                            ordering_.Publish(ordering_.Known(instruction.pipe)), instruction.atomic);
        }
    }
}

void CoreChecker::CheckRun(const Access& access, const Stamp& stamp, uint64_t begin, uint64_t end)
{
    HistoryOf(access).Visit(begin, end, [&](const Cell& cell, uint64_t from, uint64_t to) {
        const auto check = [&](const Stamp& earlier) {
            if (Conflict(earlier, stamp) && !Precedes(earlier, stamp)) OnClash({access, earlier, stamp, from, to});
        };
        check(cell.write);
        for (size_t i = 0; i < cell.since.size() && !cell.since[i].Empty(); ++i) check(cell.since[i]);
    });
}

void CoreChecker::RecordRun(const Access& access, const Stamp& stamp, uint64_t begin, uint64_t end)
{
    if (stamp.Is(Use::Write)) return HistoryOf(access).Update(begin, end, [&](Cell& cell) { cell = {stamp, {}}; });
    const auto precedes = [&](const Stamp& earlier) { return Precedes(earlier, stamp); };
    HistoryOf(access).Update(begin, end, [&](Cell& cell) { AddSince(cell, stamp, precedes); });
}

void CoreChecker::OnClash(const Clash& clash)
{
    const Stamp& earlier = clash.earlier;
    const Stamp& later = clash.later;
    if (earlier.task != later.task) return Report(clash, Hazard::Unordered);
    if (earlier.core != self_) {
        WatchSemaphore(clash);
        return Report(clash, Hazard::Unordered);
    }
    if (InsertSync(clash)) return;
    if (earlier.Pipe() == PIPE_S && earlier.Is(Use::Read)) return Report(clash, Hazard::LoadThenWrite);
    const bool copiesTwice = earlier.component == later.component &&
                             (later.component == PIPE_MTE2 || later.component == PIPE_MTE3) && earlier.Is(Use::Write) &&
                             later.Is(Use::Write);
    const auto fills = [&](const Stamp& stamp) { return checker_.sites.CallAt(stamp.site) == "Fill"; };
    if (copiesTwice && !fills(earlier) && !fills(later)) return AwaitVerdict(clash);
    Report(clash, Hazard::Unordered);
}

/// Does what the vendor's compiler would have done about the clash, if anything.
bool CoreChecker::InsertSync(const Clash& clash)
{
    const pipe_t from = clash.earlier.Pipe();
    const pipe_t to = clash.later.Pipe();
    if (!launch_.autoSync || !core_.HasVectorUnit() || clash.earlier.raw || clash.later.raw) return false;
    if (from != PIPE_S && to != PIPE_S && (from != PIPE_V || to != PIPE_V)) return false;
    ordering_.Await(to, ordering_.Done(from));
    return true;
}

/// Notes a small read and a small write that may be a poll and its signal.
void CoreChecker::WatchSemaphore(const Clash& clash)
{
    if (!launch_.followsSemaphores || !IsSmall(clash.access)) return;
    if (clash.earlier.Is(Use::Read)) return launch_.NoteContestedRead(clash.earlier.site, clash.begin, clash.end);
    if (clash.later.Is(Use::Read) && clash.earlier.time != Stamp::kPending) Acquire(clash.begin, clash.end);
}

void CoreChecker::Acquire(uint64_t begin, uint64_t end)
{
    if (const SharedKnowledge released = launch_.Acquire(begin / kLine * kLine, end)) {
        launch_.NoteContestedRead(site_, begin, end);
        Receive({released});
    }
}

/// Two copies on one pipe that store the same bytes cannot change the result, so the verdict waits for the effect.
void CoreChecker::AwaitVerdict(const Clash& clash)
{
    if (core_.grid.findings.Has(KeyOf(clash, Hazard::Unordered))) return;
    const Operand& operand = clash.access.operand;
    const uint64_t start = operand.memory == Memory::GM ? operand.address : OnChipKey(operand.memory, operand.address);
    const char* data = core_.Data(operand) + (clash.begin - start);
    core_.Afterwards([this, data, before = std::string(data, clash.end - clash.begin), access = clash.access,
                      earlier = clash.earlier, later = clash.later, begin = clash.begin] {
        const bool same = std::memcmp(data, before.data(), before.size()) == 0;
        Report({access, earlier, later, begin, begin + before.size()},
               same ? Hazard::SameBytesTwice : Hazard::Unordered);
    });
}

} // namespace kukri::sim
