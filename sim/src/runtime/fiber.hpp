// A stack of its own, on which a core's program can be suspended.
#pragma once

#include <ucontext.h>

#include "runtime/mapping.hpp"
#include "runtime/stack_switches.hpp"

namespace kukri::sim {

/// A fiber must stay on one thread: compilers keep the address of a thread_local across a switch.
class Fiber {
public:
    Fiber() { mprotect(stack_.Data(), kGuardBytes, PROT_NONE); }

    /// Discards whatever was suspended here. Device code owns no resources, so nothing needs unwinding.
    void Prepare(void (*entry)())
    {
        entry_ = entry;
        switches_.Discard();
        getcontext(&own_);
        own_.uc_stack = {stack_.Data(), 0, stack_.Size()};
        makecontext(&own_, &Start, 0);
    }

    void Resume()
    {
        resumed_ = this;
        switches_.Entering();
        swapcontext(&scheduler_, &own_);
        switches_.Left();
    }

    void Suspend()
    {
        switches_.Leaving();
        swapcontext(&own_, &scheduler_);
        switches_.Entered();
    }

    /// Leaves for good, even from a signal handler.
    void Escape()
    {
        switches_.Leaving();
        setcontext(&scheduler_);
    }

    bool Guards(uint64_t address) const { return address - reinterpret_cast<uint64_t>(stack_.Data()) < kGuardBytes; }
    bool Holds(uint64_t address) const { return address - reinterpret_cast<uint64_t>(stack_.Data()) < stack_.Size(); }
    const char* StackTop() const { return stack_.Data() + stack_.Size(); }

private:
    static constexpr size_t kGuardBytes = size_t{1} << 20;

    static void Start()
    {
        Fiber& fiber = *resumed_;
        fiber.switches_.Entered();
        fiber.entry_();
        fiber.Escape();
    }

    static inline thread_local Fiber* resumed_ = nullptr;

    Mapping stack_{size_t{8} << 20};
    StackSwitches switches_{stack_};
    void (*entry_)() = nullptr;
    ucontext_t own_{}, scheduler_{};
};

} // namespace kukri::sim
