#include "source_lines.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <pthread.h>
#include <unwind.h>

#include <algorithm>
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

/// The headers of the API, and of the C++ library.
bool IsLibrary(std::string_view file)
{
    constexpr std::string_view kPlaces[] = {"include/kukri/sim/", "kukri-sim/kukri/sim/", "/include/c++/"};
    return std::any_of(std::begin(kPlaces), std::end(kPlaces),
                       [&](auto place) { return file.find(place) != file.npos; });
}

int AddLine(void* found, uintptr_t /*address*/, const char* path, int line, const char* /*function*/)
{
    if (path == nullptr || line <= 0 || IsLibrary(path)) return 0;
    std::string_view file = path;
    while (file.substr(0, 2) == "./") file.remove_prefix(2);
    auto& lines = *static_cast<std::vector<SourceLine>*>(found);
    // A recursion is shown once.
    if (lines.empty() || lines.back().line != line || lines.back().file != file)
        lines.push_back({std::string(file), line});
    return 0;
}

const char* TopOfThisThreadsStack()
{
    pthread_attr_t attributes;
    void* bottom = nullptr;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return nullptr;
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    pthread_attr_destroy(&attributes);
    return static_cast<const char*>(bottom) + bytes;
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
        if (caller <= frame ||
            reinterpret_cast<uintptr_t>(caller) + sizeof(Frame) >= reinterpret_cast<uintptr_t>(stackTop))
            break;
        frame = caller;
    }
    return stack;
}

CallStack CaptureHostStack()
{
    thread_local const char* const top = TopOfThisThreadsStack();
    return CaptureStack(top);
}

/// Unwinding tables also lead out of the C library, which keeps no frame pointers.
CallStack CaptureInterruptedStack()
{
    const auto step = [](_Unwind_Context* context, void* data) {
        CallStack& stack = *static_cast<CallStack*>(data);
        int interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
        stack.frames[stack.depth++] = address + interrupted; // as if it were a return address
        return stack.depth < static_cast<int>(stack.frames.size()) ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    CallStack stack;
    _Unwind_Backtrace(step, &stack);
    return stack;
}

uint64_t Hash(const CallStack& stack)
{
    uint64_t hash = 0;
    for (int i = 0; i < stack.depth; ++i) {
        hash = (hash ^ stack.frames[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    return hash;
}

std::vector<SourceLine> Resolve(const CallStack& stack)
{
    static std::mutex mutex;
    static backtrace_state* state = nullptr;
    static std::set<const void*> known;
    const std::lock_guard lock(mutex);

    const void* emulator = ModuleOf(reinterpret_cast<uintptr_t>(&IgnoreError));
    // A sanitizer puts its own copies of most other functions into the program.
    const void* libc = ModuleOf(reinterpret_cast<uintptr_t>(&gnu_get_libc_version));
    std::vector<SourceLine> lines;
    for (int i = 0; i < stack.depth; ++i) {
        const void* module = ModuleOf(stack.frames[i]);
        if (module == emulator || module == libc || module == nullptr) continue;
        // A state sees only the modules that were loaded when it was first used.
        if (known.insert(module).second) state = backtrace_create_state(nullptr, 0, IgnoreError, nullptr);
        backtrace_pcinfo(state, stack.frames[i] - 1, AddLine, IgnoreError, &lines);
    }
    return lines;
}

} // namespace kukri::sim
