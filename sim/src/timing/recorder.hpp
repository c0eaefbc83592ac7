// Writes a launch's trace while its cores run. They run on one thread, so that the trace is always the same.
#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "kukri/sim/chip.hpp"
#include "runtime/global_memory.hpp"
#include "timing/known_values.hpp"
#include "timing/trace.hpp"

namespace kukri::sim {
class Core;
}

namespace kukri::sim::timing {

/// What the cores of a launch share.
struct Recording {
    /// A small store to GM, which another core may be polling for.
    struct Published {
        uint64_t end;
        uint32_t core;
        Signal* signal;
    };

    Signal* NewSignal() { return &trace.signals.emplace_back(); }

    const Chip& chip;
    KnownGlobal* known; ///< null if data moves
    Trace trace = {};
    int64_t steps = 0;
    std::unordered_map<uint64_t, uint32_t> shapeIds = {}, lineIds = {};
    std::map<uint64_t, Published> published = {};
};

class Recorder {
public:
    Recorder(Core& core, Recording& recording);

    /// Returns whether the instruction should take effect.
    bool OnInstruction(const Instruction& instruction);
    /// Times one that the emulator does not execute.
    void Add(const Instruction& instruction);
    void OnExit();

    /// The signal of the last cross-core set.
    Signal* Sent() const { return sent_; }
    /// Says what the cross-core wait that comes next is for.
    void Expect(Signal* signal) { expected_ = signal; }

    // The scalar unit (scalar_unit.cpp).

    void Spend(double cycles) { scalar_ += cycles; }
    void OnBasicBlock(uintptr_t address);
    void OnPointerAccess(uint64_t address, int64_t bytes, bool write);
    /// The next access through a pointer to this address is the one that a call has already described.
    void Discount(uint64_t address) { discounted_ = address; }
    void CleanCache(std::optional<uint64_t> address);
    /// The scalar code is about to get a value that only data could give.
    void NeedData();
    /// It fetches what a vector instruction has left in a register.
    void OnResultRegister();

    const ChipTiming& timing;

private:
    static constexpr uint64_t kCacheLine = 64;
    static constexpr int64_t kLargestSignal = 64, kLargestPoll = 2048;

    struct UnitFlag {
        int64_t begin, end;
        pipe_t pipe;
        Signal* signal;
    };
    struct PendingUse {
        int64_t begin, end;
        pipe_t pipe;
        bool write;
    };
    struct CacheLine {
        uint64_t address = 0;
        uint64_t dirtyBegin = UINT64_MAX, dirtyEnd = 0;
    };

    uint32_t LineOf(const char* call, const CallStack& stack, pipe_t pipe);
    uint32_t ShapeIdOf(const Instruction& instruction);
    void Push(uint32_t shape, uint64_t operand);
    /// A step that the model adds on behalf of `line`.
    void Imply(Shape::Kind kind, pipe_t pipe, uint32_t line, Signal* signal, double latency, pipe_t other = PIPE_S);
    const Allocation* AllocationAt(uint64_t address);
    void AddWork(const Instruction& instruction, uint32_t id);
    void NoteBuffers(const Instruction& instruction, Line& line);
    void PassUnitFlags(const Instruction& instruction, const Shape& shape, bool before);
    void Publish(uint64_t begin, uint64_t end, pipe_t pipe, uint32_t line);
    void AwaitPublished(uint64_t begin, uint64_t end, pipe_t pipe, uint32_t line);

    // scalar_unit.cpp
    void AddScalarAccess(const Instruction& instruction, const Access& access);
    void AwaitPipes(const Access& access, uint32_t line);
    void AwaitPipe(pipe_t pipe, uint32_t line);
    void UseCache(const Instruction& instruction, const Access& access, uint32_t line);
    void MoveCacheLine(const char* call, const CallStack& stack, uint64_t address, bool write);
    void WriteBack(CacheLine& line, const char* call, const CallStack& stack);
    void Forget(pipe_t pipe);

    Core& core_;
    Recording& recording_;
    Trace& trace_;
    CoreTrace& own_;
    std::unique_ptr<KnownValues> known_;
    double scalar_ = 0; // cycles since the last step
    Signal *sent_ = nullptr, *expected_ = nullptr;
    std::unordered_set<const Signal*> awaited_;
    std::array<Allocation, 4> allocations_;
    size_t lookups_ = 0;
    std::vector<UnitFlag> unitFlags_;

    // A round is the loads between two computations.
    std::unordered_map<uint64_t, int64_t> loadedInRound_; // by destination
    int64_t round_ = 1;
    bool computed_ = false;

    bool countsBlocks_ = false;
    const bool coldCode_; // no earlier block has run on this core
    std::array<uintptr_t, 128> recentBlocks_{};
    std::unordered_set<uintptr_t> seenBlocks_;
    uint64_t discounted_ = 0, hostPage_ = 0;
    std::vector<CacheLine> cache_;
    std::vector<PendingUse> pendingUses_; // of UB, which the scalar unit has not waited for
};

} // namespace kukri::sim::timing
