#include "check/checker.hpp"

#include <cstdlib>
#include <string_view>

#include "text.hpp"

namespace kukri::sim {
namespace {

bool IsSet(const char* variable, bool fallback)
{
    const char* value = std::getenv(variable);
    return value == nullptr || *value == '\0' ? fallback : std::string_view(value) != "0";
}

/// The one that the environment asks for outlives the program's static destructors, which may free device memory.
Checker*& Current()
{
    static Checker* checker = IsSet("KUKRI_CHECK", false) ? new Checker({IsSet("KUKRI_AUTO_SYNC", true)}) : nullptr;
    return checker;
}

} // namespace

CheckScope::CheckScope(const CheckOptions& options)
    : checker_(std::make_unique<Checker>(options)), outer_(std::exchange(Current(), checker_.get()))
{
}
CheckScope::~CheckScope() { Current() = outer_; }
const std::vector<Finding>& CheckScope::Findings() const { return checker_->reporter.Findings(); }

Checker::Lock::Lock() : checker_(Current())
{
    if (checker_ != nullptr) lock_ = std::unique_lock(checker_->mutex_);
}

bool Conflict(const Stamp& earlier, const Stamp& later)
{
    const auto changes = [](const Stamp& stamp) { return stamp.Is(Use::Write) || stamp.Is(Use::Atomic); };
    if (earlier.Is(Use::Atomic) && later.Is(Use::Atomic)) return earlier.atomicMode != later.atomicMode;
    return !earlier.Empty() && (changes(earlier) || changes(later));
}

void Checker::OnFree(const Allocation& allocation)
{
    const StreamOrder::Task host = streams.Begin(std::nullopt);
    Access(host, sites.Intern("aclrtFree", allocation.site), Use::Write, allocation.address, allocation.reserved);
    Forget(allocation);
}

void Checker::Forget(const Allocation& allocation)
{
    history.Forget(allocation.address, allocation.address + allocation.reserved);
    shadows.Remove(allocation);
}

void Checker::OnTransfer(const Transfer& transfer)
{
    const StreamOrder::Task task = streams.Begin(transfer.stream);
    const SiteId site = sites.Intern(transfer.call, CaptureHostStack());
    for (uint64_t row = 0; row < transfer.rows; ++row) {
        const uint64_t dst = transfer.dst + row * transfer.dstPitch;
        const uint64_t src = transfer.src + row * transfer.srcPitch;
        if (shadows.Find(src) != nullptr) Access(task, site, Use::Read, src, transfer.bytes);
        if (shadows.Find(dst) != nullptr) Access(task, site, Use::Write, dst, transfer.bytes);
        MoveShadows(site, dst, src, transfer.bytes);
    }
}

void Checker::Access(const StreamOrder::Task& task, SiteId site, Use use, uint64_t begin, uint64_t bytes)
{
    const Stamp stamp{task.id, 0, site, 0, PIPE_S, static_cast<uint32_t>(use), 0, 0, 0};
    const auto precedes = [&](const Stamp& earlier) {
        return earlier.task == task.id || streams.Precedes(earlier.task, task);
    };
    const auto check = [&](const Stamp& earlier) {
        if (!Conflict(earlier, stamp) || precedes(earlier) || !reported_.emplace(earlier.site, site).second) return;
        const char* fix = task.id == 0 ? "call aclrtSynchronizeStream first"
                                       : "order the streams with aclrtRecordEvent and aclrtStreamWaitEvent";
        reporter.Report({Severity::Error,
                         Problem::Race,
                         sites.Describe(site, Concat("uses GM that an unfinished task may still be ",
                                                     earlier.Is(Use::Read) ? "reading; " : "writing; ", fix)),
                         {sites.Describe(earlier.site, "the other access")}});
    };
    history.Visit(begin, begin + bytes, [&](const Cell& cell, uint64_t /*begin*/, uint64_t /*end*/) {
        check(cell.write);
        for (const Stamp& earlier : cell.since) check(earlier);
    });
    // What the host does itself precedes every later task.
    if (task.id == 0) return;
    history.Update(begin, begin + bytes, [&](Cell& cell) {
        use == Use::Write ? void(cell = {stamp, {}}) : AddSince(cell, stamp, precedes);
    });
}

void Checker::MoveShadows(SiteId site, uint64_t dst, uint64_t src, uint64_t bytes)
{
    GlobalShadows::Region* const to = shadows.Find(dst);
    const GlobalShadows::Region* const from = shadows.Find(src);
    if (from == nullptr || AllWritten(from->At(src), bytes)) {
        if (to == nullptr || dst + bytes <= to->address + to->writtenPrefix) return;
        std::memset(to->At(dst), 0, bytes);
        if (dst <= to->address + to->writtenPrefix) to->writtenPrefix = dst + bytes - to->address;
        return;
    }
    NoticeRawStores(reinterpret_cast<const char*>(src), from->At(src), bytes);
    if (to != nullptr) {
        std::memmove(to->At(dst), from->At(src), bytes);
        to->writtenPrefix = 0;
        return;
    }
    const uint8_t* worst = std::max_element(from->At(src), from->At(src + bytes));
    if (*worst == 0 || !trustsGlobalShadows || !reported_.emplace(*worst, site).second) return;
    const auto count = std::count(from->At(src), from->At(src + bytes), *worst);
    Finding finding =
        origins.Describe(*worst,
                         sites.Describe(site, Concat("copies to the host ", count, " bytes, the first at offset ",
                                                     worst - from->At(from->address), ",")),
                         sites);
    // No kernel had a hand in these, and programs often copy back more than they use.
    if (*worst == kFreshInGlobal) finding = {Severity::Warning, std::nullopt, finding.what};
    reporter.Report(std::move(finding));
}

} // namespace kukri::sim
