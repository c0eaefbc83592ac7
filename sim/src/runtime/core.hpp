// One emulated core while it runs one block, and the steps that every instruction takes through it:
//
//     Core& core = Enter("DataCopy");
//     core.CheckRange("blockCount", ...);                 parameters
//     core.Begin(PIPE_MTE2).Reads(...).Writes(...);       the record
//     core.Issue();                                       alignment, bounds, observers
//     std::memcpy(core.Data(dst), core.Data(src), ...);   the effect, at once and in program order
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>

#include "execute/core_state.hpp"
#include "finding.hpp"
#include "runtime/buffers.hpp"
#include "runtime/fiber.hpp"
#include "runtime/global_memory.hpp"
#include "text.hpp"

namespace kukri::sim {

class Grid;
struct Block;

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

    // For instructions.

    /// Starts the record of the current call's next instruction.
    Instruction& Begin(pipe_t pipe, Instruction::Kind kind = Instruction::Kind::Work);
    void Issue();
    char* Data(const Operand& operand) const;
    /// The same for a pointer that the kernel keeps, and may use anywhere in the buffer.
    char* Expose(const Operand& operand);
    /// Lets other cores run until `ready()`, which is called with the grid locked.
    void WaitUntil(std::function<bool()> ready, std::string reason);

    /// Stops this core for good.
    template <class... Parts>
    [[noreturn]] void Fail(Problem problem, const Parts&... parts)
    {
        fault = Finding{problem, Here(Concat(parts...)), {}};
        Abandon();
    }

    void CheckRange(const char* field, int64_t value, int64_t low, int64_t high)
    {
        if (value < low || value > high)
            Fail(Problem::Parameter, field, " is ", value, "; its range is ", low, " to ", high);
    }
    void CheckMultiple(const char* field, int64_t value, int64_t unit)
    {
        if (value % unit != 0) Fail(Problem::Parameter, field, " is ", value, "; it must be a multiple of ", unit);
    }
    void CheckMemory(const char* role, const Operand& operand, std::initializer_list<Memory> allowed);
    void CheckType(const char* role, const Operand& operand, std::initializer_list<Type> allowed);

    // For the grid.

    bool Finished() const { return finished_; }
    bool Runnable() const { return !finished_ && !fault && (!ready_ || ready_()); }
    /// Runs until the kernel ends, waits or fails.
    void Run();

    Grid& grid;
    Block& block;
    const CoreId id;
    CoreState state;
    const char* call = "";
    std::optional<Finding> fault;
    std::optional<Remark> waiting;

private:
    static void Main();
    [[noreturn]] void Abandon();
    Remark Here(const std::string& text) const;
    void CheckGlobalBounds(const Access& access);
    void CheckLocalBounds(const Access& access);

    std::unique_ptr<Hardware> hardware_;
    Instruction instruction_;
    Allocation recent_;
    std::function<bool()> ready_;
    bool finished_ = false;
};

/// The core that is running, now inside the API call `name`.
Core& Enter(const char* name);

} // namespace kukri::sim
