// The checker's view of the whole process: GM, the streams, and what the host does to them.
#pragma once

#include <mutex>

#include "check/history.hpp"
#include "check/streams.hpp"
#include "check/unwritten.hpp"
#include "kukri/sim/check.hpp"
#include "report.hpp"

namespace kukri::sim {

/// Whether two accesses to one byte must be ordered.
bool Conflict(const Stamp& earlier, const Stamp& later);

/// Adds an access other than a plain write. It replaces one of its kind that `precedes` it, or else, in a full cell,
/// some other.
template <class Precedes>
void AddSince(Cell& cell, const Stamp& stamp, const Precedes& precedes)
{
    for (Stamp& slot : cell.since) {
        const bool alike = slot.use == stamp.use && slot.atomicMode == stamp.atomicMode;
        if (slot.Empty() || (alike && (slot.SameAgent(stamp) || precedes(slot)))) {
            slot = stamp;
            return;
        }
    }
    cell.since[1 + stamp.core % (cell.since.size() - 1)] = stamp;
}

class Checker {
public:
    /// A copy or fill that the host asks for: `rows` runs of `bytes`. A fill has no source.
    struct Transfer {
        const char* call;
        std::optional<aclrtStream> stream;
        uint64_t dst, dstPitch, src, srcPitch, bytes, rows;
    };

    /// Holds the checker, if there is one, against other host threads.
    class Lock {
    public:
        Lock();
        explicit operator bool() const { return checker_ != nullptr; }
        Checker* operator->() const { return checker_; }
        Checker& operator*() const { return *checker_; }

    private:
        Checker* checker_;
        std::unique_lock<std::recursive_mutex> lock_;
    };

    explicit Checker(const CheckOptions& checkOptions) : options(checkOptions) {}

    void OnAllocate(const Allocation& allocation) { shadows.Add(allocation, allocation.poisoned); }
    void OnFree(const Allocation& allocation);
    /// The same for memory of the runtime's own, which frees it only once the stream is done with it.
    void Forget(const Allocation& allocation);
    void OnTransfer(const Transfer& transfer);

    const CheckOptions options;
    Reporter reporter{options.prints};
    Sites sites;
    StreamOrder streams;
    History history;
    GlobalShadows shadows;
    Origins origins;
    /// After an error, unwritten GM is more likely its symptom than a finding of its own.
    bool trustsGlobalShadows = true;
    bool sawOverflow = false;

private:
    void Access(const StreamOrder::Task& task, SiteId site, Use use, uint64_t begin, uint64_t bytes);
    void MoveShadows(SiteId site, uint64_t dst, uint64_t src, uint64_t bytes);

    std::recursive_mutex mutex_;
    std::set<std::pair<SiteId, SiteId>> reported_;
};

} // namespace kukri::sim
