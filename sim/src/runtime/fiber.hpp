// A stack of its own, on which a core's program can be suspended.
#pragma once

#include <ucontext.h>

#include "runtime/mapping.hpp"

namespace kukri::sim {

/// A fiber must stay on one thread: compilers keep the address of a thread_local across a switch.
class Fiber {
public:
    Fiber() { mprotect(stack_.Data(), kGuardBytes, PROT_NONE); }

    /// Discards whatever was suspended here. Device code owns no resources, so nothing needs unwinding.
    void Prepare(void (*entry)())
    {
        getcontext(&own_);
        own_.uc_stack = {stack_.Data(), 0, stack_.Size()};
        own_.uc_link = &scheduler_;
        makecontext(&own_, entry, 0);
    }

    void Resume() { swapcontext(&scheduler_, &own_); }
    void Suspend() { swapcontext(&own_, &scheduler_); }
    /// Leaves for good, from a signal handler.
    void Escape() { setcontext(&scheduler_); }

    bool Guards(uint64_t address) const { return address - reinterpret_cast<uint64_t>(stack_.Data()) < kGuardBytes; }
    bool Holds(uint64_t address) const { return address - reinterpret_cast<uint64_t>(stack_.Data()) < stack_.Size(); }
    const char* StackTop() const { return stack_.Data() + stack_.Size(); }

private:
    static constexpr size_t kGuardBytes = size_t{1} << 20;

    Mapping stack_{size_t{8} << 20};
    ucontext_t own_{}, scheduler_{};
};

} // namespace kukri::sim
