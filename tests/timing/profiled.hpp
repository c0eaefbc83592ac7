// Runs a small kernel under the timing model.
#pragma once

#include "check/findings.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/profile.hpp"

namespace kukri::test {

inline sim::KernelProfile Profiled(const sim::LaunchConfig& config, const std::function<void()>& kernel,
                                   const sim::ProfileOptions& options = {true})
{
    const sim::ProfileScope scope(options);
    EXPECT_THAT(RunKernel(config, kernel), Not(HasSubstr("error")));
    return scope.Kernels().at(0);
}

} // namespace kukri::test
