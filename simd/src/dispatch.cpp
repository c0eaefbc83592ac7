// Finds out what the processor can run, and keeps the choice.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <stdexcept>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include "kernel_set.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::simd {
namespace {

struct Isa {
    const char* name;
    const KernelSet *float32, *float16, *bfloat16, *int8;
    const ElementwiseKernels* elementwise;
    const QuantizedKernels* quantized;
    bool preferred = true;
};

Isa Base(const char* name, const IsaKernels& kernels)
{
    return {name,          &kernels.float32,     &kernels.float16,  &kernels.bfloat16,
            &kernels.int8, &kernels.elementwise, &kernels.quantized};
}

[[maybe_unused]] Isa WithInt8(const char* name, Isa isa, const KernelSet& int8)
{
    isa.name = name;
    isa.int8 = &int8;
    return isa;
}

#if defined(__x86_64__)
struct Cpuid {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    Cpuid(unsigned leaf, unsigned subleaf) { __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx); }
};

void AddNative(std::vector<Isa>& isas)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || (Cpuid(1, 0).ecx & bit_F16C) == 0) return;
    isas.push_back(Base("avx2", kAvx2));
    if ((Cpuid(7, 1).eax & bit_AVXVNNI) != 0) isas.push_back(WithInt8("avx2-vnni", isas.back(), kAvx2VnniInt8));

    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("bmi2")) {
        return;
    }
    isas.push_back(Base("avx512", kAvx512));
    if (!__builtin_cpu_supports("avx512vnni")) return;
    isas.push_back(WithInt8("avx512-vnni", isas.back(), kAvx512VnniInt8));
    if (!__builtin_cpu_supports("avx512bf16")) return;
    Isa bf16 = WithInt8("avx512-bf16", isas.back(), kAvx512InPlaceInt8);
    bf16.bfloat16 = &kAvx512Bf16;
    // On Intel's cores the bfloat16 dot product is slower than two float multiply-adds.
    bf16.preferred = !__builtin_cpu_is("intel");
    isas.push_back(bf16);
}
#elif defined(__aarch64__)
void AddNative(std::vector<Isa>& isas)
{
    isas.push_back(Base("neon", kNeon));
    if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) isas.push_back(WithInt8("neon-dot", isas.back(), kNeonDotInt8));
}
#else
void AddNative(std::vector<Isa>& /*isas*/) {}
#endif

const std::vector<Isa>& Available()
{
    static const std::vector<Isa> isas = [] {
        std::vector<Isa> found{Base("portable", kPortable)};
        AddNative(found);
        return found;
    }();
    return isas;
}

const Isa& Find(std::string_view name, const char* origin)
{
    std::string names;
    for (const Isa& isa : Available()) {
        if (name == isa.name) return isa;
        names += (names.empty() ? "" : ", ") + std::string(isa.name);
    }
    throw std::invalid_argument(origin + std::string(name) + " is not available; this machine has " + names);
}

std::atomic<const Isa*> chosen{nullptr};

const Isa& Active()
{
    if (const Isa* isa = chosen.load(std::memory_order_acquire)) return *isa;
    static const Isa& initial = []() -> const Isa& {
        const char* name = std::getenv("KUKRI_ISA");
        if (name != nullptr && *name != '\0') return Find(name, "KUKRI_ISA=");
        return *std::find_if(Available().rbegin(), Available().rend(), [](const Isa& isa) { return isa.preferred; });
    }();
    return initial;
}

} // namespace

std::vector<std::string> AvailableIsas()
{
    std::vector<std::string> names;
    for (const Isa& isa : Available()) names.emplace_back(isa.name);
    return names;
}

std::string ActiveIsa() { return Active().name; }

void SetIsa(std::string_view name) { chosen.store(&Find(name, "instruction set "), std::memory_order_release); }

const KernelSet& ActiveKernels(DType input)
{
    const Isa& isa = Active();
    switch (input) {
        case DType::Float32: return *isa.float32;
        case DType::Float16: return *isa.float16;
        case DType::BFloat16: return *isa.bfloat16;
        default: return *isa.int8;
    }
}

const ElementwiseKernels& ActiveElementwise() { return *Active().elementwise; }

const QuantizedKernels& ActiveQuantized() { return *Active().quantized; }

double MeasurePeak(DType type, int threads)
{
    using Clock = std::chrono::steady_clock;
    constexpr int kTrials = 40;          // outlasts a moment in which a shared machine takes a core away
    constexpr int64_t kRounds = 1 << 21; // some milliseconds
    const KernelSet& kernels = ActiveKernels(type);
    double best = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
        std::atomic<int64_t> operations{0};
        const Clock::time_point start = Clock::now();
        Parallel(threads, [&](int /*worker*/) { operations += kernels.spin(kRounds); });
        const std::chrono::duration<double> elapsed = Clock::now() - start;
        best = std::max(best, static_cast<double>(operations) / elapsed.count());
    }
    return best;
}

} // namespace kukri::simd
