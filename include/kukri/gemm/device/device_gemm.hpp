// The device layer: checks the arguments on the host, and launches a kernel.
#pragma once

#include <stdexcept>

#include "kukri/arch/runtime.hpp"

namespace kukri {

template <class KernelType>
struct DeviceGemm {
    using Kernel = KernelType;
    using Arguments = typename Kernel::Params;

    static Status CanImplement(const Arguments& args) { return Kernel::CanImplement(args); }

    /// Bytes of device memory that a call needs besides its arguments. Each tile stays on one core, so there are none.
    static size_t GetWorkspaceSize(const Arguments& /*args*/) { return 0; }

    /// How many cores a call with these valid arguments starts.
    static int GetCoreCount(const Arguments& args)
    {
        const int all = Device::CoreCount();
        return Kernel::Block::CoresFor(args, args.cores > 0 && args.cores < all ? args.cores : all);
    }

    /// On an NPU this only queues the work; wait with `Runtime<Arch>::Synchronize(stream)`.
    Status operator()(const Arguments& args, Stream stream = nullptr) const
    {
        KUKRI_TRY(CanImplement(args));
        if (args.shape.m == 0 || args.shape.n == 0) return {};
        try {
            return Device::template Launch<Kernel>(GetCoreCount(args), stream, args);
        } catch (const std::invalid_argument& badSetting) { // KUKRI_ISA or KUKRI_CHIP
            return Status::Error(badSetting.what());
        }
    }

private:
    using Device = Runtime<typename Kernel::ArchTag>;
};

} // namespace kukri
