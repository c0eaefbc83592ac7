// What every device layer does round a launch.
#pragma once

#include <memory>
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

/// Calls `launch(args)` with a workspace of `bytes`. If they have none, it allocates one, and waits so that it can free
/// it.
template <class ArchTag, class Arguments, class Launch>
Status WithWorkspace(const Arguments& args, size_t bytes, Stream stream, const Launch& launch)
{
    if (args.workspace.data != nullptr || bytes == 0) {
        if (args.workspace.bytes >= bytes) return launch(args);
        return Status::Error("the workspace has ", args.workspace.bytes, " bytes, and this call needs ", bytes);
    }
    void* memory = nullptr;
    KUKRI_TRY(Runtime<ArchTag>::Allocate(&memory, bytes));
    const std::unique_ptr<void, void (*)(void*)> owner(memory, Runtime<ArchTag>::Free);
    Arguments owning = args;
    owning.workspace = {memory, bytes};
    KUKRI_TRY(launch(owning));
    return Runtime<ArchTag>::Synchronize(stream);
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
