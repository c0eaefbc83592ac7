#include "source_lines.hpp"

#include <dlfcn.h>

#include <mutex>
#include <set>
#include <string_view>

#include KUKRI_BACKTRACE_HEADER

namespace kukri::sim {
namespace {

const void* ModuleOf(uintptr_t address)
{
    Dl_info info{};
    dladdr(reinterpret_cast<const void*>(address), &info);
    return info.dli_fbase;
}

void IgnoreError(void* /*data*/, const char* /*message*/, int /*code*/) {}

int AddLine(void* lines, uintptr_t /*address*/, const char* file, int line, const char* /*function*/)
{
    if (file != nullptr && line > 0 && std::string_view(file).find("kukri/sim/") == std::string_view::npos) {
        static_cast<std::vector<SourceLine>*>(lines)->push_back({file, line});
    }
    return 0;
}

} // namespace

__attribute__((noinline)) CallStack CaptureStack(const char* stackTop)
{
    struct Frame {
        const Frame* caller;
        uintptr_t returnAddress;
    };
    CallStack stack;
    const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
    while (stack.depth < static_cast<int>(stack.frames.size())) {
        stack.frames[stack.depth++] = frame->returnAddress;
        // Code without frame pointers leaves anything in that register.
        const Frame* caller = frame->caller;
        if (caller <= frame || caller >= reinterpret_cast<const Frame*>(stackTop) - 1) break;
        frame = caller;
    }
    return stack;
}

std::vector<SourceLine> Resolve(const CallStack& stack)
{
    static std::mutex mutex;
    static backtrace_state* state = nullptr;
    static std::set<const void*> known;
    const std::lock_guard lock(mutex);

    const void* emulator = ModuleOf(reinterpret_cast<uintptr_t>(&IgnoreError));
    std::vector<SourceLine> lines;
    for (int i = 0; i < stack.depth; ++i) {
        const void* module = ModuleOf(stack.frames[i]);
        if (module == emulator || module == nullptr) continue;
        // A state sees only the modules that were loaded when it was first used.
        if (known.insert(module).second) state = backtrace_create_state(nullptr, 0, IgnoreError, nullptr);
        backtrace_pcinfo(state, stack.frames[i] - 1, AddLine, IgnoreError, &lines);
    }
    return lines;
}

} // namespace kukri::sim
