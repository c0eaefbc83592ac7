// The checker's view of one core. It sees each instruction just before its effect.
//
// Effects apply in program order, which hides races. So they are derived from happens-before, whether or not this
// run's result is wrong.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "check/launch_checker.hpp"
#include "check/ordering.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {

class CoreChecker {
public:
    CoreChecker(Core& core, LaunchChecker& launch) : core_(core), launch_(launch), checker_(launch.checker) {}

    SiteId Intern(const char* call, const CallStack& stack) { return checker_.sites.Intern(call, stack); }
    Remark Describe(SiteId site, const std::string& text) const { return checker_.sites.Describe(site, text); }

    /// Returns whether it reads unwritten bytes. An instruction that is already `flagged` takes no part in races.
    bool OnInstruction(const Instruction& instruction, bool flagged);
    void OnExit();

    // Synchronisation that an instruction record does not describe in full (core_checker.cpp).

    /// Where the flag was set, if it still is.
    SiteId SiteOfFlag(pipe_t from, pipe_t to, int id) const;
    Token Send(pipe_t pipe);
    void Receive(const Token& token, pipe_t pipe = PIPE_S);
    void CountCrossCoreWait(int id, const Token& token);
    /// The current vector instruction sets a register, or the scalar unit reads one.
    void UseResultRegister(bool write);
    void Exempt(const Operand& gm, int64_t bytes) { launch_.Exempt(gm.address, gm.address + bytes); }

    // The data cache (data_cache.cpp).

    void FetchLine(uint64_t address);
    void CleanLine(uint64_t address);
    void CleanAllLines();
    void PassRawSemaphore(uint64_t address);

    // Unwritten bytes (shadows.cpp).

    uint8_t* GlobalShadow(const Operand& operand);
    uint8_t Derive(uint8_t fresh) { return checker_.origins.Computed(fresh, site_); }
    void DistrustShadows() { trustsShadows_ = checker_.trustsGlobalShadows = false; }
    void OnScalarLoad(const uint8_t* shadow, int64_t bytes);
    /// Sets the shadows of a store to GM from `source`. In `wholeBlocks`, the end of a block may be mere padding.
    void OnTaintedStore(uint64_t address, const uint8_t* source, int64_t bytes, bool wholeBlocks);
    bool WatchesOverflow() const { return !checker_.sawOverflow; }
    void OnOverflow(float value);

private:
    static constexpr uint64_t kLine = 64;
    static constexpr size_t kCounterLimit = 15;

    struct PendingFlag {
        pipe_t from, to;
        int id;
        SiteId site;
        Clock clock;
        SharedKnowledge heard;
    };
    struct CacheLine {
        Moment fetched;
        bool dirty = false;
    };
    struct Clash {
        const Access& access;
        const Stamp &earlier, &later;
        uint64_t begin, end;
    };

    // core_checker.cpp
    void CheckCounter(int id, const Token& token);
    void PassUnitFlags(const Instruction& instruction, bool acquire);

    // races.cpp
    void CheckRaces(const Instruction& instruction);
    Stamp StampOf(const Instruction& instruction, const Access& access) const;
    bool Precedes(const Stamp& earlier, const Stamp& later, const Clock& own, const SharedKnowledge& remote) const;
    bool Precedes(const Stamp& earlier, const Stamp& later);
    void CheckRun(const Access& access, const Stamp& stamp, uint64_t begin, uint64_t end);
    void RecordRun(const Access& access, const Stamp& stamp, uint64_t begin, uint64_t end);
    void OnClash(const Clash& clash);
    bool InsertSync(const Clash& clash);
    void WatchSemaphore(const Clash& clash);
    void Acquire(uint64_t begin, uint64_t end);
    void AwaitVerdict(const Clash& clash);
    History& HistoryOf(const Access& access)
    {
        if (access.operand.memory == Memory::GM) return checker_.history;
        return access.operand.holder == 0 ? history_ : core_.HolderOf(access.operand).checker->history_;
    }

    // advice.cpp
    enum class Hazard : uint8_t { Unordered, StaleLine, LoadThenWrite, SameBytesTwice };
    LaunchFindings::Entry Explain(const Clash& clash, Hazard hazard) const;
    std::string Advise(const Clash& clash, Hazard hazard) const;
    static uint64_t KeyOf(const Clash& clash, Hazard hazard);
    void Report(const Clash& clash, Hazard hazard);

    // data_cache.cpp
    void UseCache(const Access& access, const Stamp& stamp, uint64_t line, uint64_t begin, uint64_t end);
    void WriteBack(uint64_t line);

    // shadows.cpp
    bool FollowShadows(const Instruction& instruction);
    void ReportUnwritten(uint8_t shadow, const char* event);

    // leftovers.cpp
    void WarnAt(SiteId site, const std::string& text);

    Core& core_;
    LaunchChecker& launch_;
    Checker& checker_;
    const uint32_t self_ = core_.id.Index();

    Ordering ordering_;
    History history_; // of the on-chip memories
    SiteId site_ = kNoSite;
    std::vector<PendingFlag> flags_;
    std::vector<Clock> unitClocks_;
    std::unordered_map<uint64_t, CacheLine> lines_;
    std::unordered_set<SiteId> signalSites_;
    std::map<int, std::vector<uint32_t>> recentWaits_; // by cross-core id
    Stamp lastStore_{};
    bool trustsShadows_ = true;
};

} // namespace kukri::sim
