// The entry point of a kernel module. Compiled once for each architecture.
#include "attention/attention.hpp"
#include "backend/backend.hpp"
#include "chained/chained.hpp"
#include "conv/conv.hpp"
#include "elementwise/elementwise.hpp"
#include "kukri/arch/runtime.hpp"
#include "linear/linear.hpp"
#include "matmul/matmul.hpp"
#include "quantized/quantized.hpp"
#include "relayout/relayout.hpp"
#include "rotary/rotary.hpp"
#include "rowwise/rowwise.hpp"

namespace kukri::ops {
namespace {

constexpr std::pair<std::string_view, Status (*)(const KernelCall&)> kKernels[] = {
    {"attention", LaunchAttention},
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
    {"quantize_rows", LaunchQuantizeRows}};

class TargetBackend : public Backend {
    using Device = Runtime<Arch::Target>;

    int CoreCount() const override { return Device::CoreCount(); }
    Status Allocate(void** memory, size_t bytes) const override { return Device::Allocate(memory, bytes); }
    void Free(void* memory) const override { Device::Free(memory); }
    Status Upload(void* dst, const void* src, size_t bytes) const override { return Device::Upload(dst, src, bytes); }
    Status Download(void* dst, const void* src, size_t bytes) const override
    {
        return Device::Download(dst, src, bytes);
    }

    Status Run(std::string_view op, const KernelCall& call) const override
    {
        for (const auto& [name, launch] : kKernels) {
            if (name != op) continue;
            KUKRI_TRY(launch(call));
            return Device::Synchronize();
        }
        return Status::Error("this target has no kernel for ", op);
    }
};

} // namespace

extern "C" __attribute__((visibility("default"))) const Backend* KukriBackend()
{
    static const TargetBackend backend;
    return &backend;
}

} // namespace kukri::ops
