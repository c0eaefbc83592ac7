// Feeds flags and barriers into the core's ordering.
#include "check/core_checker.hpp"

#include "execute/unit_flag.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {

bool CoreChecker::OnInstruction(const Instruction& instruction, bool flagged)
{
    using Kind = Instruction::Kind;
    const pipe_t pipe = instruction.pipe;
    if (instruction.kind == Kind::Barrier) {
        ordering_.Barrier(pipe);
        return false;
    }
    if (instruction.kind == Kind::WaitFlag) {
        const auto set = std::find_if(flags_.begin(), flags_.end(), [&](const PendingFlag& flag) {
            return flag.from == instruction.otherPipe && flag.to == pipe && flag.id == instruction.flagId;
        });
        ordering_.Await(pipe, set->clock);
        ordering_.Hear(pipe, set->heard);
        flags_.erase(set);
        return false;
    }

    site_ = Intern(instruction.name, instruction.stack);
    if (instruction.kind == Kind::SetFlag)
        flags_.push_back(
            {pipe, instruction.otherPipe, instruction.flagId, site_, ordering_.Done(pipe), ordering_.HeardAlone(pipe)});
    if (instruction.kind != Kind::Work) return false;
    if (instruction.unitFlag != 0) PassUnitFlags(instruction, true);
    if (!flagged) CheckRaces(instruction);
    if (instruction.unitFlag == 3) PassUnitFlags(instruction, false);
    return FollowShadows(instruction);
}

SiteId CoreChecker::SiteOfFlag(pipe_t from, pipe_t to, int id) const
{
    for (const PendingFlag& flag : flags_) {
        if (flag.from == from && flag.to == to && flag.id == id) return flag.site;
    }
    return kNoSite;
}

void CoreChecker::PassUnitFlags(const Instruction& instruction, bool acquire)
{
    const UnitFlags touched = FractalsOf(instruction);
    unitClocks_.resize(touched.size());
    Clock clock;
    if (!acquire) clock = instruction.pipe == PIPE_M ? ordering_.Done(PIPE_M) : ordering_.DoneReading();
    for (size_t i = 0; i < touched.size(); ++i) {
        if (touched[i]) acquire ? clock.Join(unitClocks_[i]) : void(unitClocks_[i] = clock);
    }
    if (acquire) ordering_.Await(instruction.pipe, clock);
}

Token CoreChecker::Send(pipe_t pipe)
{
    return {Join(ordering_.Publish(ordering_.Done(pipe)).ForOthers(self_), ordering_.HeardAlone(pipe)), site_};
}

void CoreChecker::Receive(const Token& token, pipe_t pipe) { ordering_.Learn(token.knowledge, self_, pipe); }

void CoreChecker::CountCrossCoreWait(int id, const Token& token)
{
    CheckCounter(id, token);
    recentWaits_[id].push_back(ordering_.Epoch(PIPE_S));
}

/// However the cores are timed, a counter stays within its limit only if each delivery follows the wait that made room.
void CoreChecker::CheckCounter(int id, const Token& token)
{
    std::vector<uint32_t>& waits = recentWaits_[id];
    if (waits.size() < kCounterLimit) return;
    const uint32_t madeRoom = waits.front();
    waits.erase(waits.begin());
    const Clock* heard = Find(token.knowledge, self_);
    if (heard != nullptr && heard->at[kProgram] >= madeRoom) return;
    core_.grid.findings.Add(token.site, core_.id, [&] {
        Finding overflow{
            Severity::Error, Problem::Deadlock,
            Describe(token.site,
                     Concat("cross-core flag ", id, " can be set more than ", kCounterLimit, " times before ", core_.id,
                            " waits for it, and its counter holds at most ", kCounterLimit,
                            "; wait for a flag in return at least once in every ", kCounterLimit, " sets"))};
        if (!core_.Finished()) overflow.notes.push_back(Describe(site_, "the wait"));
        return LaunchFindings::Entry{overflow, 0, true};
    });
}

void CoreChecker::UseResultRegister(bool write)
{
    constexpr uint64_t kRegister = OnChipKey(Memory::None, 0);
    const Access access{"", {}, Bytes(1), write, 1};
    const Stamp stamp = StampOf(core_.Current(), access);
    write ? RecordRun(access, stamp, kRegister, kRegister + 1) : CheckRun(access, stamp, kRegister, kRegister + 1);
}

} // namespace kukri::sim
