// Turns a kernel's crash, its running on and on, or an interrupt into a fault of its core.
#pragma once

#include <ctime>
#include <optional>

namespace kukri::sim {

/// Covers the cores that this thread runs while it lives. A signal from outside a kernel goes to the handler that the
/// program had before.
class CrashGuard {
public:
    /// The timeout counts this thread's CPU time, so a stop in a debugger does not use it up. 0 is none.
    explicit CrashGuard(double timeout);
    ~CrashGuard();
    CrashGuard(const CrashGuard&) = delete;
    CrashGuard& operator=(const CrashGuard&) = delete;

private:
    std::optional<timer_t> deadline_, lookout_;
};

} // namespace kukri::sim
