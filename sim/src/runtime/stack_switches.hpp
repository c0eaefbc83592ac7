// Tells a sanitizer when a thread moves to a fiber's stack and back. In other builds it does nothing.
#pragma once

#if defined(KUKRI_SANITIZE_ADDRESS)
#include <sanitizer/asan_interface.h>
#elif defined(KUKRI_SANITIZE_THREAD)
#include <sanitizer/tsan_interface.h>
#endif

#include "runtime/mapping.hpp"

namespace kukri::sim {

#if defined(KUKRI_SANITIZE_ADDRESS)
class StackSwitches {
public:
    explicit StackSwitches(const Mapping& stack) : stack_(stack) {}
    ~StackSwitches() { Discard(); }

    void Discard() { __asan_unpoison_memory_region(stack_.Data(), stack_.Size()); }
    void Entering() { __sanitizer_start_switch_fiber(&outerFrames_, stack_.Data(), stack_.Size()); }
    void Entered() { __sanitizer_finish_switch_fiber(ownFrames_, &outer_, &outerBytes_); }
    void Leaving() { __sanitizer_start_switch_fiber(&ownFrames_, outer_, outerBytes_); }
    void Left() { __sanitizer_finish_switch_fiber(outerFrames_, nullptr, nullptr); }

private:
    const Mapping& stack_;
    const void* outer_ = nullptr;
    size_t outerBytes_ = 0;
    void *ownFrames_ = nullptr, *outerFrames_ = nullptr;
};
#elif defined(KUKRI_SANITIZE_THREAD)
class StackSwitches {
public:
    explicit StackSwitches(const Mapping& /*stack*/) {}
    ~StackSwitches() { Discard(); }

    void Discard()
    {
        if (own_ != nullptr) __tsan_destroy_fiber(own_);
        own_ = nullptr;
    }
    // Inlined, or the call would end on another stack than it began.
    __attribute__((always_inline)) void Entering()
    {
        if (own_ == nullptr) own_ = __tsan_create_fiber(0);
        outer_ = __tsan_get_current_fiber();
        __tsan_switch_to_fiber(own_, 0);
    }
    void Entered() {}
    __attribute__((always_inline)) void Leaving() { __tsan_switch_to_fiber(outer_, 0); }
    void Left() {}

private:
    void *own_ = nullptr, *outer_ = nullptr;
};
#else
struct StackSwitches {
    explicit StackSwitches(const Mapping& /*stack*/) {}

    void Discard() {}
    void Entering() {}
    void Entered() {}
    void Leaving() {}
    void Left() {}
};
#endif

} // namespace kukri::sim
