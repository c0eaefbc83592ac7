// Starts a kernel on the virtual NPU from plain C++: what `kernel<<<blocks, 0, stream>>>(args...)` does.
#pragma once

#include <cstdint>

namespace kukri::sim {

/// The cores that run each block.
struct KernelType {
    int cubeCores, vectorCores;
};

inline constexpr KernelType kCubeKernel{1, 0};
inline constexpr KernelType kVectorKernel{0, 1};
inline constexpr KernelType kMixedKernel{1, 2};

struct LaunchConfig {
    KernelType type;
    uint32_t blocks;
    void* stream = nullptr;
    int arch = 0; ///< that the kernel was built for, if the launch is to be refused on another
};

/// Runs `entry(arguments)` on every core. A fault is printed, and returned by the stream's next synchronisation.
void LaunchEntry(const LaunchConfig& config, void (*entry)(const void* arguments), const void* arguments);

template <class Kernel, class... Args>
void Launch(const LaunchConfig& config, Kernel kernel, Args... args)
{
    const auto call = [=] { kernel(args...); };
    const auto entry = [](const void* arguments) { (*static_cast<decltype(&call)>(arguments))(); };
    LaunchEntry(config, entry, &call);
}

} // namespace kukri::sim
