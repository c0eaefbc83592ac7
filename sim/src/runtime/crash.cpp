#include "runtime/crash.hpp"

#include <unistd.h>

#include <cmath>
#include <cstring>

#include "kukri/sim/interrupt.hpp"
#include "runtime/grid.hpp"
#include "source_lines.hpp"

namespace kukri::sim {
namespace {

// Debuggers pass this one on in silence.
constexpr int kOvertime = SIGURG;
// What a timer sends with it.
constexpr int kTimeIsUp = 0, kLookForInterrupt = 1;
constexpr timespec kBetweenNotices{0, 100'000'000};

struct sigaction earlier[NSIG];

void Forward(int signal, siginfo_t* info, void* context)
{
    const struct sigaction& action = earlier[signal];
    if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(signal, info, context);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return action.sa_handler(signal);
    if (signal == kOvertime) return;
    sigaction(signal, &action, nullptr);
    raise(signal);
}

void OnSignal(int signal, siginfo_t* info, void* context)
{
    Core* const core = Core::Running();
    if (core == nullptr || (signal == kOvertime && info->si_code != SI_TIMER)) return Forward(signal, info, context);
    if (signal != kOvertime) return core->OnCrash(signal, reinterpret_cast<uint64_t>(info->si_addr));
    if (info->si_value.sival_int == kTimeIsUp || InterruptScope::Requested()) core->OnOvertime();
}

bool InstallHandlers()
{
    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, kOvertime})
        sigaction(signal, &action, &earlier[signal]);
    return true;
}

/// The handler cannot run on a stack that has overflowed.
class SignalStack {
public:
    SignalStack()
    {
        const stack_t own{memory_.Data(), 0, memory_.Size()};
        sigaltstack(&own, &outer_);
    }
    ~SignalStack() { sigaltstack(&outer_, nullptr); }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;

private:
    Mapping memory_{size_t{256} << 10};
    stack_t outer_{};
};

/// It counts this thread's CPU time.
std::optional<timer_t> StartTimer(const timespec& first, int message)
{
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = kOvertime;
    event.sigev_value.sival_int = message;
    event._sigev_un._tid = gettid();
    timer_t timer{};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return std::nullopt;
    const itimerspec schedule{kBetweenNotices, first};
    timer_settime(timer, 0, &schedule, nullptr);
    return timer;
}

} // namespace

CrashGuard::CrashGuard(double timeout)
{
    [[maybe_unused]] static const bool installed = InstallHandlers();
    thread_local const SignalStack stack;
    if (InterruptScope::Active()) lookout_ = StartTimer(kBetweenNotices, kLookForInterrupt);
    if (timeout <= 0) return;
    double seconds = 0;
    const double fraction = std::modf(std::min(timeout, 1e9), &seconds);
    deadline_ = StartTimer({static_cast<time_t>(seconds), static_cast<long>(fraction * 999e6) + 1}, kTimeIsUp);
}

CrashGuard::~CrashGuard()
{
    for (const std::optional<timer_t>& timer : {deadline_, lookout_}) {
        if (timer) timer_delete(*timer);
    }
}

/// The first notice waits for the next API call, where no lock is held. If none comes, the second stops the core.
void Core::OnOvertime()
{
    if (overtime_ != 0) OnCrash(kOvertime, 0);
    overtime_ = 1;
}

void Core::OnCrash(int signal, uint64_t address)
{
    crash_ = Crash{signal, address, CaptureInterruptedStack()};
    stopsLaunch = true;
    hardware_->fiber.Escape();
}

Finding Core::Explain(const Crash& crash) const
{
    const auto finding = [&](Problem problem, const auto&... parts) {
        return Finding{Severity::Error, problem, {crash.stack, Concat(parts..., " (", id, ")")}};
    };
    if (crash.signal == kOvertime) {
        return finding(Problem::Deadlock, "the kernel is still running after ", grid.program.timeout,
                       " s; if it is only slow, raise --timeout or KUKRI_TIMEOUT");
    }
    if (crash.signal == SIGFPE) return finding(Problem::Parameter, "the kernel divides an integer by zero");
    if (crash.signal == SIGABRT) return finding(Problem::Parameter, "the kernel aborted");
    if (crash.signal != SIGSEGV && crash.signal != SIGBUS)
        return finding(Problem::Parameter, "the kernel ran into a trap");
    if (hardware_->fiber.Guards(crash.address)) {
        return finding(Problem::Capacity,
                       "the kernel overflowed its stack; a card gives it 32 KiB, and allows no recursion");
    }
    const std::optional<Allocation> near = FindNearestAllocation(crash.address);
    if (!near)
        return finding(Problem::Bounds, "the kernel crashed on ", crash.address < 4096 ? "a null" : "a wild",
                       " pointer");

    const auto offset = static_cast<int64_t>(crash.address - near->address);
    Finding overrun =
        near->freed ? finding(Problem::Bounds, "the kernel crashed on a pointer", grid.NameOf(*near), " to freed GM")
                    : finding(Problem::Bounds, "the kernel crashed on a pointer", grid.NameOf(*near), " to byte ",
                              offset, " of a GM allocation of ", near->bytes, " bytes");
    overrun.notes.push_back({near->site, near->freed ? "it was freed here" : "it was allocated here"});
    return overrun;
}

} // namespace kukri::sim
