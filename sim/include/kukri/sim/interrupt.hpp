// Stops a simulation from outside, as Ctrl-C should in a program that goes on afterwards.
#pragma once

namespace kukri::sim {

/// While one lives, launches heed `Request`. There is at most one at a time.
class InterruptScope {
public:
    InterruptScope();
    ~InterruptScope();
    InterruptScope(const InterruptScope&) = delete;
    InterruptScope& operator=(const InterruptScope&) = delete;

    static bool Active();
    /// Safe in a signal handler. The running launch and the scope's later ones fail, with no finding.
    static void Request();
    static bool Requested();
};

} // namespace kukri::sim
