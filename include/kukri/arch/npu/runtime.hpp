// An NPU as a device, through ACL. Only the launch syntax differs between a card and the virtual NPU.
#pragma once

#include "acl/acl.h"
#include "kukri/arch/arch.hpp"
#include "kukri/core/status.hpp"
#include "tiling/platform/platform_ascendc.h"
#ifdef KUKRI_SIM
#include "kukri/sim/launch.hpp"
#endif

namespace kukri {

template <>
struct ThisCore<Arch::Npu> {
    KUKRI_DEVICE static int64_t Index() { return AscendC::GetBlockIdx() / Ratio(); }
    KUKRI_DEVICE static int64_t Count() { return AscendC::GetBlockNum(); }
    KUKRI_DEVICE static bool HasMatrixUnit()
    {
        bool cube = Arch::Npu::kCoupled;
        if ASCEND_IS_AIC {
            cube = true;
        }
        return cube;
    }
    KUKRI_DEVICE static bool HasVectorUnit() { return Arch::Npu::kCoupled || !HasMatrixUnit(); }
    KUKRI_DEVICE static int64_t VectorIndex() { return AscendC::GetBlockIdx(); }
    KUKRI_DEVICE static int64_t VectorCount() { return Count() * Ratio(); }
    KUKRI_DEVICE static void Abort(const char* reason)
    {
        AscendC::printf("Kukri: %s\n", reason);
        AscendC::Trap();
    }

    /// Clears the modes that an earlier kernel may have left on.
    KUKRI_DEVICE static void Start() { Arch::Npu::kCoupled ? AscendC::SetAtomicNone() : AscendC::InitSocState(); }

private:
    KUKRI_DEVICE static int64_t Ratio() { return Arch::Npu::kCoupled ? 1 : AscendC::GetTaskRatio(); }
};

template <class Kernel>
__global__ __cube__ void CubeKernelEntry(typename Kernel::Params params)
{
    ThisCore<Arch::Npu>::Start();
    Kernel{}(params);
}

template <class Kernel>
__global__ __vector__ void VectorKernelEntry(typename Kernel::Params params)
{
    ThisCore<Arch::Npu>::Start();
    Kernel{}(params);
}

template <class Kernel>
__global__ __mix__(1, 2) void MixedKernelEntry(typename Kernel::Params params)
{
    ThisCore<Arch::Npu>::Start();
    Kernel{}(params);
}

template <>
struct Runtime<Arch::Npu> {
    /// The vendor's name for the chip, or null if there is no device.
    static const char* Name() { return UseDevice().Ok() ? aclrtGetSocName() : nullptr; }

    static int CoreCount()
    {
        const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
        return platform == nullptr ? 0 : static_cast<int>(platform->GetCoreNumAic());
    }

    static int VectorCoreCount()
    {
        const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
        return platform == nullptr ? 0 : static_cast<int>(platform->GetCoreNumAiv());
    }

    /// Queues `Kernel{}(params)` on each of `cores` blocks.
    template <class Kernel, Cores kCores = Cores::Cube>
    static Status Launch(int cores, Stream stream, const typename Kernel::Params& params)
    {
        KUKRI_TRY(UseDevice());
        aclrtGetLastError(ACL_RT_THREAD_LEVEL);    // an older error is not this launch's
#if defined(KUKRI_SIM) && !defined(KUKRI_SIM_PASS) // an ordinary compiler has no <<<>>>
        const auto blocks = static_cast<uint32_t>(cores);
        if constexpr (kCores == Cores::Cube)
            sim::Launch({sim::kCubeKernel, blocks, stream, KUKRI_ARCH}, CubeKernelEntry<Kernel>, params);
        if constexpr (kCores == Cores::Vector)
            sim::Launch({sim::kVectorKernel, blocks, stream, KUKRI_ARCH}, VectorKernelEntry<Kernel>, params);
        if constexpr (kCores == Cores::Mixed)
            sim::Launch({sim::kMixedKernel, blocks, stream, KUKRI_ARCH}, MixedKernelEntry<Kernel>, params);
#else
        if constexpr (kCores == Cores::Cube) CubeKernelEntry<Kernel><<<cores, nullptr, stream>>>(params);
        if constexpr (kCores == Cores::Vector) VectorKernelEntry<Kernel><<<cores, nullptr, stream>>>(params);
        if constexpr (kCores == Cores::Mixed) MixedKernelEntry<Kernel><<<cores, nullptr, stream>>>(params);
#endif
        return Check(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
    }

    static Status Synchronize(Stream stream = nullptr)
    {
        KUKRI_TRY(UseDevice());
        return Check(aclrtSynchronizeStream(stream));
    }

    static Status Allocate(void** memory, size_t bytes)
    {
        KUKRI_TRY(UseDevice());
        return Check(aclrtMalloc(memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    static void Free(void* memory) { aclrtFree(memory); }

    static Status Upload(void* dst, const void* src, size_t bytes)
    {
        return Check(aclrtMemcpy(dst, bytes, src, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    static Status Download(void* dst, const void* src, size_t bytes)
    {
        return Check(aclrtMemcpy(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    }

private:
    static Status Check(aclError code)
    {
        if (code == ACL_SUCCESS) return {};
        const char* message = aclGetRecentErrMsg();
        return Status::Error("ACL error ", code, ": ", message != nullptr ? message : "no message");
    }

    /// A thread that has chosen no device gets the first.
    static Status UseDevice()
    {
        int32_t device = 0;
        return aclrtGetDevice(&device) == ACL_SUCCESS ? Status{} : Check(aclrtSetDevice(0));
    }
};

} // namespace kukri
