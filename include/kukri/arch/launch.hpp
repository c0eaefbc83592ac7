// What every device layer does round a launch.
#pragma once

#include <stdexcept>

#include "kukri/arch/runtime.hpp"

namespace kukri::detail {

/// How many of `all` cores a call may use, if it asked for `wanted`; 0 asks for all.
inline int AllowedCores(int wanted, int all) { return wanted > 0 && wanted < all ? wanted : all; }

inline Status CheckCores(int cores)
{
    return cores >= 0 ? Status{} : Status::Error("cores is ", cores, "; it must be positive, or 0 for all");
}

/// Runs `launch`, and reports a bad KUKRI_ISA or KUKRI_CHIP like any other error.
template <class Launch>
Status WithSettingsChecked(const Launch& launch)
{
    try {
        return launch();
    } catch (const std::invalid_argument& badSetting) {
        return Status::Error(badSetting.what());
    }
}

/// Starts as many vector cores as have work, within the limit `wanted`.
template <class ArchTag, class Kernel>
Status LaunchOnVectorCores(int64_t withWork, int wanted, Stream stream, const typename Kernel::Params& params)
{
    return WithSettingsChecked([&] {
        const auto cores = static_cast<int>(Min(withWork, AllowedCores(wanted, Runtime<ArchTag>::VectorCoreCount())));
        return Runtime<ArchTag>::template Launch<Kernel, Cores::Vector>(cores, stream, params);
    });
}

} // namespace kukri::detail
