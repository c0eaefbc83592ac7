// State that a kernel leaves behind. A card keeps it for the next kernel; the virtual NPU does not.
#include "check/core_checker.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {

void CoreChecker::WarnAt(SiteId site, const std::string& text)
{
    core_.grid.findings.Add(std::hash<std::string>{}(text) + site, core_.id, [&] {
        return LaunchFindings::Entry{
            {Severity::Warning, std::nullopt, Describe(site, Concat(text, " (", core_.id, ')'))}};
    });
}

void CoreChecker::OnExit()
{
    CoreState& state = core_.state;
    for (const PendingFlag& flag : flags_) {
        WarnAt(flag.site, Concat(NameOf(flag.from), '_', NameOf(flag.to), " id ", flag.id,
                                 " is still set at the kernel's exit, so a later kernel's wait would pass too early"));
    }
    for (int id = 0; id < kInboxes; ++id) {
        while (state.signals.inboxes[id].Size() > 0) {
            const Token token = state.signals.inboxes[id].Pop();
            WarnAt(token.site, Concat("cross-core flag ", id % kCrossCoreIds,
                                      " is set more often than it is waited for by the kernel's exit"));
            CheckCounter(id, token);
            recentWaits_[id].push_back(UINT32_MAX);
        }
    }
    if (state.atomic.op != AtomicOp::None) {
        WarnAt(state.atomic.site,
               "atomic mode is still on at the kernel's exit, so a later kernel's stores to GM would be atomic; call "
               "DisableDmaAtomic");
    }
    if (state.vector.counting) {
        WarnAt(state.vector.countingSite,
               "the mask is still in counter mode at the kernel's exit; call SetMaskNorm and ResetMask");
    } else if (state.vector.maskSite != kNoSite) {
        WarnAt(state.vector.maskSite, "this mask is still set at the kernel's exit; call ResetMask");
    }
    for (const auto& [id, queue] : state.pipe.queues) {
        for (const PipeState::Slot& slot : queue.slots) {
            if (slot.allocated) WarnAt(slot.site, "this tensor is never freed");
        }
    }
    if (state.pipe.owner == nullptr && !lastStore_.Empty() &&
        ordering_.Known(PIPE_S).at[lastStore_.component] < lastStore_.time) {
        WarnAt(lastStore_.site,
               "this store may be unfinished at the kernel's exit; without a TPipe, end with PipeBarrier<PIPE_ALL>()");
    }
}

} // namespace kukri::sim
