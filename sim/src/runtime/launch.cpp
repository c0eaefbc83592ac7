// Runs a launch, under the checker and the timing model if they are on, and reports what they found.
#include <cstdlib>

#include "check/launch_checker.hpp"
#include "kukri/sim/interrupt.hpp"
#include "profile/profiler.hpp"
#include "runtime/acl.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

aclError CodeOf(const Finding& fault, const KernelType& type)
{
    if (fault.problem == Problem::Deadlock) {
        return type.cubeCores > 0 ? ACL_ERROR_RT_AICORE_TIMEOUT : ACL_ERROR_RT_VECTOR_CORE_TIMEOUT;
    }
    return type.cubeCores > 0 ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
}

/// If so, the stream gets a fault.
bool Interrupted(aclrtStream stream)
{
    if (!InterruptScope::Requested()) return false;
    LeaveFault(stream, ACL_ERROR_RT_AICORE_TIMEOUT, "the simulation was interrupted");
    return true;
}

} // namespace

double TimeoutOr(double fallback)
{
    const char* text = std::getenv("KUKRI_TIMEOUT");
    char* end = nullptr;
    const double seconds = text == nullptr ? 0 : std::strtod(text, &end);
    return end == text || !(seconds >= 0) ? fallback : seconds;
}

aclError Launch(const LaunchConfig& given, const Program& program)
{
    constexpr const char* kCall = "kernel launch";
    const Chip& chip = CurrentChip();
    if (given.arch != 0 && given.arch != chip.arch) {
        const aclError error = Refuse(ACL_ERROR_RT_PARAM_INVALID, kCall,
                                      Concat("the kernel was built for arch ", given.arch, ", and the ", chip.name,
                                             " has arch ", chip.arch, "; build it for this chip"));
        LeaveFault(given.stream, error, aclGetRecentErrMsg());
        return error;
    }
    LaunchConfig config = given;
    if (FindGeneration(chip.arch)->Has(Feature::CoupledCore)) config.type = kCubeKernel;
    if (config.blocks < 1 || config.blocks > 65535) {
        return Refuse(ACL_ERROR_RT_PARAM_INVALID, kCall,
                      Concat("the number of blocks is ", config.blocks, "; its range is 1 to 65535"));
    }
    if (Core::Running() != nullptr) Enter(kCall).Fail(Problem::Parameter, "only the host can launch a kernel");
    if (const aclError error = RequireStream(kCall, config.stream)) return error;
    if (HasFaulted(config.stream) || Interrupted(config.stream)) return ACL_SUCCESS;

    const Checker::Lock checker;
    std::optional<LaunchChecker> launchChecker;
    if (checker) launchChecker.emplace(*checker, config, program);
    const Profiler::Lock profiler;
    std::optional<timing::Recording> recording;
    if (profiler) recording.emplace(profiler->Begin(config));
    Grid grid(config, program, checker ? &*launchChecker : nullptr, profiler ? &*recording : nullptr);
    std::vector<Finding> faults = grid.Run();
    if (checker) launchChecker->Finish(grid.findings, !faults.empty());
    if (Interrupted(config.stream)) return ACL_SUCCESS;

    static Reporter& unchecked = *new Reporter; // outlives the program's static destructors
    grid.findings.Sort();
    for (LaunchFindings::Entry& entry : grid.findings.entries) {
        entry.finding.kernel = program.name;
        (checker ? checker->reporter : unchecked).Report(std::move(entry.finding));
    }
    for (Finding& fault : faults) {
        fault.kernel = program.name;
        checker ? checker->reporter.Report(fault) : Print(fault);
    }
    if (!faults.empty()) LeaveFault(config.stream, CodeOf(faults[0], config.type), Format(faults[0]));
    if (profiler && faults.empty()) profiler->Finish(*recording, config, program);
    return ACL_SUCCESS;
}

void LaunchEntry(const LaunchConfig& config, void (*entry)(const void*), const void* arguments)
{
    Launch(config, Program{entry, entry, arguments, TimeoutOr(0)});
}

} // namespace kukri::sim
