// The calls of the vendor's CPU-mode test drivers, for `kukri cc`.
#pragma once

#include "kernel_operator.h"
#include "kukri/sim/compiled_kernel.hpp"

enum class KernelMode : uint8_t { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode; // NOLINT(misc-unused-using-decls)

/// Device memory that the host reads and writes directly.
void* GmAlloc(size_t bytes);
void GmFree(void* pointer);
/// The type of the kernels that this thread launches from now on, unless they state their own.
void SetKernelMode(KernelMode mode);

} // namespace AscendC

namespace kukri::sim {
void SetTilingKey(uint64_t key);
void RunStaged(int64_t blocks);
} // namespace kukri::sim

#define ICPU_SET_TILING_KEY(key) ::kukri::sim::SetTilingKey(key)
#define ICPU_RUN_KF(kernel, blocks, ...) (kernel(__VA_ARGS__), ::kukri::sim::RunStaged(blocks))
