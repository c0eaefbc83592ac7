// One emulated core while it runs one block, and the steps that every instruction takes through it:
//
//     Core& core = Enter("DataCopy");
//     if (!core.OnVector()) return;                       the other kind of core ignores the call
//     core.CheckRange("blockCount", ...);                 parameters
//     core.Begin(PIPE_MTE2).Reads(...).Writes(...);       the record
//     if (!core.Issue()) return;                          alignment, bounds, the checker, the timing model
//     core.Move(dst, src, [&](char* to, const char* from) { ... });    the effect, at once and in program order
#pragma once

#include <csignal>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>

#include "execute/core_state.hpp"
#include "runtime/buffers.hpp"
#include "runtime/fiber.hpp"
#include "runtime/global_memory.hpp"
#include "runtime/launch_findings.hpp"
#include "text.hpp"

namespace kukri::sim {

class CoreChecker;
class Grid;
struct Block;
namespace timing {
class Recorder;
}

/// What is costly to make, and so passes from one core to the next.
struct Hardware {
    Fiber fiber;
    Buffers buffers;
};

class Core {
public:
    Core(Grid& owner, Block& parent, CoreId identity);
    ~Core();
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    /// The core whose kernel this thread is in, or null.
    static Core* Running();

    // Issuing instructions.

    /// Whether a call for that kind of core acts here. They warn if the kernel has no such core at all.
    bool OnCube() { return id.cube || Ignore(); }
    bool OnVector() { return HasVectorUnit() || Ignore(); }
    bool HasVectorUnit() const { return !id.cube || id.coupled; }

    bool Has(Feature feature) const { return generation.Has(feature); }
    /// Stops the core unless its chip has the feature, which the call needs for `what`.
    void Require(Feature feature, const char* what)
    {
        if (!Has(feature)) Lack(what);
    }
    [[noreturn]] void Lack(const char* what) { Fail(Problem::Parameter, "the ", generation.name, " lacks ", what); }
    int64_t Capacity(Memory memory) const { return generation.Capacity(memory); }
    Memory MemoryOf(AscendC::TPosition position) const { return sim::MemoryOf(position, id.coupled); }
    /// `operand`, in the memory of the block's cube core, or of its vector core `subBlock`.
    Operand InCubeCore(Operand operand);
    Operand InVectorCore(Operand operand, int subBlock);
    Core& HolderOf(const Operand& operand) const;

    /// Starts the record of the current call's next instruction.
    Instruction& Begin(pipe_t pipe, Instruction::Kind kind = Instruction::Kind::Work);
    /// Alignment and bounds, for a call that has more to check before it issues. `Issue` then skips them.
    void Validate();
    /// With `at`, on behalf of an earlier call. Returns false if the effect is to be left out, as when only timing.
    bool Issue(const CallStack* at = nullptr);
    const Instruction& Current() const { return instruction_; }
    /// Runs `action` once the current call's effect, and whatever the kernel does with its result, is in place.
    void Afterwards(std::function<void()> action) { unsettled_.push_back(std::move(action)); }

    // Their effects.

    char* Data(const Operand& operand) const
    {
        if (operand.memory == Memory::GM) return reinterpret_cast<char*>(operand.address);
        return (operand.holder == 0 ? *this : HolderOf(operand)).hardware_->buffers.Base(operand.memory) +
               operand.address;
    }
    /// The same for a pointer that the kernel keeps, and may use anywhere in the buffer.
    char* Expose(const Operand& operand);
    bool Exposed(Memory memory) const { return exposed_[static_cast<int>(memory)]; }

    /// Whether the instruction reads a byte that nothing has written. If so, its effect must set the shadows of what
    /// it writes; if not, they are already clear.
    bool Tainted() const { return tainted_; }
    /// For an instruction whose input the record does not show.
    void Taint() { tainted_ = true; }
    uint8_t* Shadow(const Operand& operand) const;
    /// The shadow of a value that this instruction computes from one with `shadow`.
    uint8_t Derive(uint8_t shadow) const;
    /// Makes bytes that this instruction writes unspecified.
    void Spoil(const Operand& operand, int64_t offset, int64_t bytes) const;

    /// Runs `move(to, from)` on the data, and on its shadows if they matter.
    template <class Mover>
    void Move(const Operand& dst, const Operand& src, const Mover& move) const
    {
        move(Data(dst), static_cast<const char*>(Data(src)));
        if (tainted_) move(reinterpret_cast<char*>(Shadow(dst)), reinterpret_cast<const char*>(Shadow(src)));
    }

    // Waiting.

    /// Lets other cores run until `ready()`, which is called with the grid locked.
    void WaitUntil(std::function<bool()> ready, std::string reason);
    /// Lets other cores run first.
    void Yield();
    /// Notes a look at GM, and yields if this core seems to be waiting for a change there.
    void Poll(uint64_t address);
    /// Whether its last look was part of such a wait.
    bool Spinning() const { return readAgain_ && repeatedReads_ >= kSpin / 2; }

    // Findings.

    /// Stops this core for good, as the hardware would.
    template <class... Parts>
    [[noreturn]] void Fail(Problem problem, const Parts&... parts)
    {
        fault = Finding{Severity::Error, problem, Here(Concat(parts...)), std::move(notes_)};
        Abandon();
    }

    /// A mistake that the hardware carries on from. Without the checker it is only a warning.
    template <class... Parts>
    void Flag(Problem problem, const Parts&... parts)
    {
        Record(problem, [&] { return Concat(parts...); });
    }

    /// Needs the checker.
    template <class... Parts>
    void Warn(const Parts&... parts)
    {
        if (checker != nullptr) Record(std::nullopt, [&] { return Concat(parts...); });
    }

    /// A warning with or without the checker.
    void Caution(const char* text)
    {
        Record(std::nullopt, [&] { return text; });
    }

    /// Adds to the next finding.
    void Note(Remark note) { notes_.push_back(std::move(note)); }
    /// The current call's place, if the checker is on to look it up later.
    SiteId Site() const;
    CallStack Stack() const { return CaptureStack(hardware_->fiber.StackTop()); }
    bool OwnsStack(uint64_t address) const { return hardware_->fiber.Holds(address); }
    Remark Here(const std::string& text) const;

    void CheckRange(const char* field, int64_t value, int64_t low, int64_t high)
    {
        if (value < low || value > high)
            Fail(Problem::Parameter, field, " is ", value, "; its range is ", low, " to ", high);
    }
    void CheckMultiple(const char* field, int64_t value, int64_t unit)
    {
        if (value % unit != 0) Fail(Problem::Parameter, field, " is ", value, "; it must be a multiple of ", unit);
    }
    template <class Memories = std::initializer_list<Memory>>
    void CheckMemory(const char* role, const Operand& operand, const Memories& allowed)
    {
        if (std::find(allowed.begin(), allowed.end(), operand.memory) != allowed.end()) return;
        Fail(Problem::Parameter, role, " is in ", operand.memory, "; it must be in ", Alternatives(allowed));
    }
    void CheckType(const char* role, const Operand& operand, TypeSet allowed);

    // For the grid and the signal handlers.

    bool Finished() const { return finished_; }
    bool Runnable() const { return !finished_ && !fault && (!ready_ || ready_()); }
    /// Runs until the kernel ends, waits or fails.
    void Run();
    void OnOvertime();
    void OnCrash(int signal, uint64_t address);

    Grid& grid;
    Block& block;
    const CoreId id;
    const Generation& generation;
    CoreState state;
    std::unique_ptr<CoreChecker> checker;       ///< null unless the checker is on
    std::unique_ptr<timing::Recorder> recorder; ///< null unless the timing model is on
    const char* call = "";
    std::optional<Finding> fault;
    std::optional<Remark> waiting;
    uint64_t yieldedAt = 0;   ///< its place in the line of cores that have yielded, or 0
    bool stopsLaunch = false; ///< its fault leaves no point in running the others

private:
    friend Core& Enter(const char* name);

    struct Crash {
        int signal;
        uint64_t address;
        CallStack stack;
    };

    static constexpr int kSpin = 32;

    static void Main();
    [[noreturn]] void Abandon();
    void Settle();
    void CheckTypesOfCall();
    bool Ignore();
    void Record(std::optional<Problem> problem, const std::function<std::string()>& text);
    void CheckGlobalBounds(const Access& access);
    void CheckLocalBounds(const Access& access);
    Finding Explain(const Crash& crash) const;

    std::unique_ptr<Hardware> hardware_;
    Instruction instruction_;
    const TypeSet* typesOfCall_ = nullptr; ///< if this chip restricts them
    bool validated_ = false, flagged_ = false, tainted_ = false, finished_ = false;
    std::array<Allocation, 4> recent_;
    size_t lookups_ = 0;
    std::bitset<kMemoryCount> exposed_;
    std::vector<Remark> notes_;
    std::vector<std::function<void()>> unsettled_;
    std::function<bool()> ready_;
    std::vector<char> blockLocals_;

    std::array<std::array<uint32_t, 2>, 64> readsSinceStore_{};
    int repeatedReads_ = 0;
    bool readAgain_ = false;

    volatile std::sig_atomic_t overtime_ = 0;
    std::optional<Crash> crash_;
};

/// The core that is running, now inside the API call `name`.
Core& Enter(const char* name);

} // namespace kukri::sim
