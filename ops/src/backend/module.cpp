// The entry point of a kernel module. Compiled once for each architecture.
#include "backend/launchers.hpp"
#include "kukri/arch/runtime.hpp"

namespace kukri::ops {

namespace {

const std::pair<std::string_view, Launcher*> kKernels[] = {{"attention", LaunchAttention},
                                                           {"convolution", LaunchConvolution},
                                                           {"matmul", LaunchMatmul},
                                                           {"linear", LaunchLinear},
                                                           {"linear_swiglu", LaunchSwiGlu},
                                                           {"masked_matmul", LaunchMaskedMatmul},
                                                           {"elementwise", LaunchElementwise},
                                                           {"rotary", LaunchRotary},
                                                           {"rowwise", LaunchRowwise},
                                                           {"relayout", LaunchRelayout},
                                                           {"grouped_matmul", LaunchGroupedMatmul},
                                                           {"matmul_nz", LaunchMatmulNz},
                                                           {"linear_chain", LaunchLinearChain},
                                                           {"quant_matmul", LaunchQuantizedProduct},
                                                           {"quantize_rows", LaunchQuantizeRows},
                                                           {"small_float_matmul", LaunchSmallFloatProduct}};

class TargetBackend : public Backend {
    using Device = Runtime<Arch::Target>;

#ifdef KUKRI_ARCH
    int Architecture() const override { return KUKRI_ARCH; }
    const char* DeviceName() const override { return Device::Name(); }
#else
    int Architecture() const override { return 0; }
    const char* DeviceName() const override { return nullptr; }
#endif
    int CoreCount() const override { return Device::CoreCount(); }
    Status Allocate(void** memory, size_t bytes) const override { return Device::Allocate(memory, bytes); }
    void Free(void* memory) const override { Device::Free(memory); }
    Status Upload(void* dst, const void* src, size_t bytes) const override { return Device::Upload(dst, src, bytes); }
    Status Download(void* dst, const void* src, size_t bytes) const override
    {
        return Device::Download(dst, src, bytes);
    }

    Status Launch(std::string_view op, const KernelCall& call) const override
    {
        for (const auto& [name, launch] : kKernels) {
            if (name == op && launch != nullptr) return launch(call);
        }
        return Status::Error("this target was built without the kernel ", op);
    }
    Status Synchronize(Stream stream) const override { return Device::Synchronize(stream); }
};

} // namespace

extern "C" __attribute__((visibility("default"))) const Backend* KukriBackend()
{
    static const TargetBackend backend;
    return &backend;
}

} // namespace kukri::ops
