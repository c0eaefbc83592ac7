#include "simulation.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <csignal>
#include <mutex>

#include "kukri/sim/check.hpp"
#include "kukri/sim/interrupt.hpp"
#include "kukri/sim/profile.hpp"
#include "unlocked.hpp"

namespace nb = nanobind;

namespace kukri::python {
namespace {

// The checker, the profiler and the default stream belong to the process. A fork waits until no call has them.
std::timed_mutex device;
[[maybe_unused]] const int kForkHandlers =
    pthread_atfork([] { device.lock(); }, [] { device.unlock(); }, [] { device.unlock(); });

/// Python's handler only sets a flag, which nothing reads until the call returns. So this one goes first.
class CtrlC {
public:
    CtrlC()
    {
        sigaction(SIGINT, nullptr, &earlier);
        if ((earlier.sa_flags & SA_SIGINFO) != 0 || earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN)
            return;
        struct sigaction own = earlier;
        own.sa_handler = [](int signal) {
            sim::InterruptScope::Request();
            earlier.sa_handler(signal);
        };
        sigaction(SIGINT, &own, nullptr);
    }
    ~CtrlC() { sigaction(SIGINT, &earlier, nullptr); }
    CtrlC(const CtrlC&) = delete;
    CtrlC& operator=(const CtrlC&) = delete;

private:
    static inline struct sigaction earlier = {};
    sim::InterruptScope scope_;
};

struct Watch {
    bool interruptible;
    std::optional<bool> autoSync;                 ///< if it is checked
    std::optional<std::pair<bool, bool>> profile; ///< timing only, and with a timeline
};

struct Outcome {
    std::vector<sim::Finding> findings;
    std::vector<sim::KernelProfile> kernels;
    std::exception_ptr failure;
};

/// Empty if the device is busy, or if a signal came.
std::optional<Outcome> Attempt(const Watch& watch, const std::function<void()>& execute)
{
    const Unlocked unlocked;
    const std::unique_lock lock(device, std::chrono::milliseconds(100));
    if (!lock) return std::nullopt;
    std::optional<CtrlC> ctrlC;
    std::optional<sim::CheckScope> check;
    std::optional<sim::ProfileScope> profile;
    if (watch.interruptible) ctrlC.emplace();
    if (watch.autoSync) check.emplace(sim::CheckOptions{*watch.autoSync, /*prints=*/false, /*pooled=*/true});
    if (watch.profile) profile.emplace(sim::ProfileOptions{watch.profile->first, false, watch.profile->second});
    Outcome outcome;
    try {
        execute();
    } catch (const std::exception&) {
        outcome.failure = std::current_exception();
    }
    if (sim::InterruptScope::Requested()) return std::nullopt;
    if (check) outcome.findings = check->Findings();
    if (profile) outcome.kernels = profile->Kernels();
    return outcome;
}

/// Paths and source text need not be UTF-8.
nb::object Text(const std::string& bytes)
{
    return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

nb::object Report(sim::ReportFormat format, const std::vector<const sim::KernelProfile*>& kernels)
{
    std::vector<std::string> parts;
    double startUs = 0;
    for (const sim::KernelProfile* kernel : kernels) {
        parts.push_back(ReportPart(format, *kernel, startUs));
        startUs += kernel->timeUs;
    }
    return Text(sim::Report(format, parts));
}

} // namespace

void Simulate(const std::string& op, const std::function<void()>& execute)
{
    const nb::module_ watching = nb::module_::import_("kukri._watching");
    Watch watch{};
    std::tie(watch.interruptible, watch.autoSync, watch.profile) =
        nb::cast<std::tuple<bool, decltype(watch.autoSync), decltype(watch.profile)>>(watching.attr("wanted")());
    std::optional<Outcome> outcome;
    while (!outcome) {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        outcome = Attempt(watch, execute);
    }
    nb::list errors, warnings;
    for (const sim::Finding& finding : outcome->findings)
        (finding.severity == sim::Severity::Error ? errors : warnings).append(Text(Format(finding)));
    for (sim::KernelProfile& kernel : outcome->kernels) kernel.name = op;
    watching.attr("record")(op, errors, warnings, std::move(outcome->kernels));
    if (outcome->failure) std::rethrow_exception(outcome->failure);
}

void BindProfiles(nb::module_& module)
{
    using Kernel = sim::KernelProfile;
    nb::class_<Kernel>(module, "KernelProfile", "One launch on the virtual NPU. Its times are modelled.")
        .def_ro("name", &Kernel::name)
        .def_ro("chip", &Kernel::chip)
        .def_ro("time_us", &Kernel::timeUs)
        .def_prop_ro("has_timeline", [](const Kernel& kernel) { return !kernel.timeline.empty(); })
        .def_prop_ro("pipes",
                     [](const Kernel& kernel) {
                         std::map<std::string, double> busy;
                         for (const sim::PipeProfile& pipe : kernel.pipes) busy[pipe.name] = pipe.busyUs;
                         return busy;
                     })
        .def("__str__", [](const Kernel& kernel) { return Text(Summary(kernel)); });
    for (const auto& [name, format] : {std::pair("json_report", sim::ReportFormat::Json),
                                       {"trace_report", sim::ReportFormat::Trace},
                                       {"html_report", sim::ReportFormat::Html}}) {
        module.def(name, [as = format](const std::vector<const Kernel*>& kernels) { return Report(as, kernels); });
    }
}

} // namespace kukri::python
