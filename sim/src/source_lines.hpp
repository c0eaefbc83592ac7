// From return addresses to lines of the kernel's source.
//
// Taking a stack is a walk along frame pointers, cheap enough for every instruction. Debug information is read only
// when something is reported.
#pragma once

#include <string>
#include <vector>

#include "kukri/sim/instruction.hpp"
#include "kukri/sim/source_line.hpp"

namespace kukri::sim {

/// The callers of this function whose frames lie below `stackTop`.
CallStack CaptureStack(const char* stackTop);

/// The same on a thread's own stack.
CallStack CaptureHostStack();

/// The stack that a signal interrupted, from within its handler.
CallStack CaptureInterruptedStack();

uint64_t Hash(const CallStack& stack);

/// Innermost first, inlined calls included, and without the emulator's own frames.
std::vector<SourceLine> Resolve(const CallStack& stack);

} // namespace kukri::sim
