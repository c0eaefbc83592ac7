// Puts a race into words, with what would fix it.
#include "check/core_checker.hpp"
#include "execute/flags.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

const char* Verb(const Stamp& stamp)
{
    constexpr const char* kVerbs[] = {"reads", "writes", "atomically updates", "will write back"};
    return kVerbs[stamp.use];
}

std::string PlaceOf(const Grid& grid, Memory memory, uint64_t begin, uint64_t end)
{
    if (memory == Memory::None) return "the vector unit's result register";
    const std::optional<Allocation> allocation = memory == Memory::GM ? FindAllocation(begin) : std::nullopt;
    const uint64_t base = allocation ? allocation->address : OnChipKey(memory, 0);
    return Concat("bytes ", begin - base, " to ", end - 1 - base, " of ",
                  allocation ? "a GM allocation" + grid.NameOf(*allocation) : Concat(memory));
}

std::string WithinCore(pipe_t from, pipe_t to)
{
    if (from == to) return Concat("put PipeBarrier<PIPE_", NameOf(from), ">() between them");
    const std::optional<AscendC::HardEvent> event = FindEvent(from, to);
    if (!event) return "put PipeBarrier<PIPE_ALL>() between them";
    return Concat("put SetFlag<HardEvent::", NameOf(*event), "> and its WaitFlag between them");
}

} // namespace

std::string CoreChecker::Advise(const Clash& clash, Hazard hazard) const
{
    const Stamp& earlier = clash.earlier;
    const Stamp& later = clash.later;
    if (earlier.task != later.task)
        return "they run on different streams; order those with aclrtRecordEvent and aclrtStreamWaitEvent";
    if (hazard == Hazard::StaleLine) {
        return "this core's data cache may hold the 64-byte cache line from before that write; call "
               "DataCacheCleanAndInvalid after the write is complete";
    }
    if (earlier.Is(Use::WriteBack) || later.Is(Use::WriteBack)) {
        return "a scalar store writes back its whole 64-byte cache line, which undoes the other write; keep the two 64 "
               "bytes apart, or use WriteGmByPassDCache";
    }
    if (earlier.time == Stamp::kPending) {
        return "the scalar store is still in its core's data cache; call DataCacheCleanAndInvalid on its cache line, "
               "then synchronise";
    }
    if (earlier.Is(Use::Atomic) && later.Is(Use::Atomic))
        return "atomic stores commute only with the same operation and type";
    if (earlier.core == self_) return WithinCore(earlier.Pipe(), later.Pipe());
    const pipe_t pipe = earlier.Pipe() == PIPE_S ? PIPE_MTE3 : earlier.Pipe();
    const char* overlap = earlier.Is(Use::Read) || later.Is(Use::Read) ? "" : "give each core its own bytes, or ";
    return Concat(
        overlap, "order the cores with SyncAll, or with CrossCoreSetFlag on PIPE_", NameOf(pipe),
        " after this access and CrossCoreWaitFlag before the other; or the reverse, if the other should come first");
}

LaunchFindings::Entry CoreChecker::Explain(const Clash& clash, Hazard hazard) const
{
    const Stamp& earlier = clash.earlier;
    const Stamp& later = clash.later;
    const std::string place = PlaceOf(core_.grid, clash.access.operand.memory, clash.begin, clash.end);
    const bool sameLaunch = earlier.task == later.task;
    const std::string other =
        Concat(checker_.sites.CallAt(earlier.site), sameLaunch ? Concat(" on PIPE_", NameOf(earlier.Pipe())) : "");
    const std::string what =
        Concat(Verb(later), ' ', place, " on PIPE_", NameOf(later.Pipe()),
               hazard == Hazard::StaleLine ? " and may miss a write by " : " with no order after ",
               hazard == Hazard::StaleLine ? "" : (earlier.Is(Use::Read) ? "a read by " : "a write by "), other, " (",
               core_.id, ')');

    std::string otherText =
        Concat(Verb(earlier), " them here", sameLaunch ? Concat(" (", CoreId::At(earlier.core), ')') : "");
    if (hazard == Hazard::SameBytesTwice) otherText += ", and with the same values in this run";
    LaunchFindings::Entry entry{{Severity::Error,
                                 Problem::Race,
                                 Describe(later.site, what),
                                 {Describe(earlier.site, Concat(otherText, "; ", Advise(clash, hazard)))}}};
    if (hazard == Hazard::LoadThenWrite || hazard == Hazard::SameBytesTwice) {
        entry.finding.severity = Severity::Warning;
        entry.finding.problem.reset();
    }
    entry.betweenCores = !sameLaunch || earlier.core != self_;
    const bool throughCache = hazard == Hazard::StaleLine || earlier.time == Stamp::kPending ||
                              earlier.Is(Use::WriteBack) || later.Is(Use::WriteBack);
    if (sameLaunch && clash.access.operand.memory == Memory::GM && !throughCache) entry.semaphore = clash.begin;
    return entry;
}

uint64_t CoreChecker::KeyOf(const Clash& clash, Hazard hazard)
{
    const auto [low, high] = std::minmax({clash.earlier.site, clash.later.site});
    const bool pending = clash.earlier.time == Stamp::kPending;
    return uint64_t{high} << 36 | uint64_t{low} << 4 | static_cast<uint64_t>(hazard) << 1 | (pending ? 1 : 0);
}

void CoreChecker::Report(const Clash& clash, Hazard hazard)
{
    core_.grid.findings.Add(KeyOf(clash, hazard), core_.id, [&] { return Explain(clash, hazard); });
}

} // namespace kukri::sim
