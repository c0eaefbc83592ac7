// CATLASS's host adaptor, and with it every other alias.
#pragma once

#include <cstdio>

#include "kukri/catlass/kernels.hpp"
#include "kukri/catlass/resource.hpp"

namespace Catlass::Gemm::Device {

/// Its status has no words, and its callers often ignore it, so a refusal is also printed.
template <class GemmKernel>
class DeviceGemm {
    using Native = typename GemmKernel::Native;

public:
    using Kernel = GemmKernel;
    using Arguments = typename Kernel::Arguments;
    using Params = typename Kernel::Params;

    static Status CanImplement(const Arguments& args)
    {
        return Report(Native::CanImplement(Kernel::ToUnderlyingArguments(args, nullptr).native));
    }

    /// For any number of cores.
    static size_t GetWorkspaceSize(const Arguments& args)
    {
        return Native::GetWorkspaceSize(Kernel::ToUnderlyingArguments(args, nullptr).native);
    }

    Status Initialize(const Arguments& args, uint8_t* workspace = nullptr, aclrtStream /*stream*/ = nullptr)
    {
        params_ = Kernel::ToUnderlyingArguments(args, workspace);
        return Status::kSuccess;
    }

    Status Run(aclrtStream stream, uint32_t cores, uint64_t /*syncAddress*/ = 0)
    {
        params_.native.cores = static_cast<int>(cores);
        return Report(Native{}(params_.native, stream));
    }

    Status operator()(aclrtStream stream, uint32_t cores, uint64_t syncAddress = 0)
    {
        return Run(stream, cores, syncAddress);
    }

private:
    static Status Report(const kukri::Status& status)
    {
        if (!status.Ok()) std::fprintf(stderr, "kukri: DeviceGemm: %s\n", status.Message().c_str());
        return status.Ok() ? Status::kSuccess : Status::kInvalid;
    }

    Params params_;
};

} // namespace Catlass::Gemm::Device
