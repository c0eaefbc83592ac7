// The device layer: checks the arguments on the host, and launches a kernel.
#pragma once

#include "kukri/arch/launch.hpp"

namespace kukri {

template <class KernelType>
struct DeviceGemm {
    using Kernel = KernelType;
    using Arguments = typename Kernel::Params;

    static Status CanImplement(const Arguments& args) { return Kernel::CanImplement(args); }

    /// Bytes of device memory that a call with these valid arguments needs besides them. They need not be clean.
    static size_t GetWorkspaceSize(const Arguments& args)
    {
        return args.shape.m == 0 || args.shape.n == 0 ? 0 : Kernel::WorkspaceBytes(args, GetCoreCount(args));
    }

    /// How many cores a call with these valid arguments starts.
    static int GetCoreCount(const Arguments& args)
    {
        return Kernel::CoresFor(
            args, detail::AllowedCores(
                      args.cores, Kernel::kCores == Cores::Vector ? Device::VectorCoreCount() : Device::CoreCount()));
    }

    /// On an NPU this only queues the work; wait with `Runtime<Arch>::Synchronize(stream)`. A call that needs a
    /// workspace and is given none allocates one, and waits so that it can free it.
    Status operator()(const Arguments& args, Stream stream = nullptr) const
    {
        KUKRI_TRY(CanImplement(args));
        if (args.shape.m == 0 || args.shape.n == 0) return {};
        return detail::WithSettingsChecked([&] { return Launch(args, GetCoreCount(args), stream); });
    }

private:
    using Device = Runtime<typename Kernel::ArchTag>;

    static Status Launch(const Arguments& args, int cores, Stream stream)
    {
        const auto launch = [&](const Arguments& ready) {
            return Device::template Launch<Kernel, Kernel::kCores>(cores, stream, ready);
        };
        if constexpr (Kernel::kCores == Cores::Cube) {
            return launch(args);
        } else {
            return detail::WithWorkspace<typename Kernel::ArchTag>(args, Kernel::WorkspaceBytes(args, cores), stream,
                                                                   launch);
        }
    }
};

} // namespace kukri
