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
        if constexpr (Kernel::kCores != Cores::Cube) {
            const size_t bytes = Kernel::WorkspaceBytes(args, cores);
            if (bytes > 0 && args.workspace.data == nullptr) return LaunchWithOwnWorkspace(args, cores, bytes, stream);
            if (args.workspace.bytes < bytes)
                return Status::Error("the workspace has ", args.workspace.bytes, " bytes, and this call needs ", bytes);
        }
        return Device::template Launch<Kernel, Kernel::kCores>(cores, stream, args);
    }

    static Status LaunchWithOwnWorkspace(Arguments args, int cores, size_t bytes, Stream stream)
    {
        void* memory = nullptr;
        KUKRI_TRY(Device::Allocate(&memory, bytes));
        args.workspace = {memory, bytes};
        Status status = Device::template Launch<Kernel, Kernel::kCores>(cores, stream, args);
        if (status.Ok()) status = Device::Synchronize(stream);
        Device::Free(memory);
        return status;
    }
};

} // namespace kukri
