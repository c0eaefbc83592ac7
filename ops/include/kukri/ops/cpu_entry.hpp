// What a project's kernel entry is written with, for the CPU. `kukri build` puts this before its source.
#pragma once

#include <cstring>

#include "kukri/arch/cpu.hpp"
#include "kukri/core/types.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses,misc-unused-using-decls)
#define __global__
#define __aicore__
#define GM_ADDR uint8_t*
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#define REGISTER_TILING_DEFAULT(Struct) using KukriDefaultTiling [[maybe_unused]] = Struct
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(KukriDefaultTiling, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) \
    Struct name;                                           \
    std::memcpy(static_cast<void*>(&name), address, sizeof name)
#define TILING_KEY_IS(key) (::kukri::ops::tilingKeyOnCpu == (key))

using kukri::bfloat16_t;
using kukri::half;
// NOLINTEND(bugprone-macro-parentheses,misc-unused-using-decls)

namespace AscendC {
inline void InitSocState() {}
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
} // namespace AscendC

namespace kukri::ops {

inline thread_local uint64_t tilingKeyOnCpu = 0;

/// Calls `entry()` on each of `cores` threads.
template <class Entry>
void StartOnCpu(uint32_t cores, uint64_t key, const Entry& entry)
{
    struct Kernel {
        using Params = std::pair<uint64_t, const Entry&>;
        void operator()(const Params& params) const
        {
            tilingKeyOnCpu = params.first;
            params.second();
        }
    };
    Runtime<Arch::Cpu>::Launch<Kernel>(static_cast<int>(cores), nullptr, {key, entry}).ThrowIfFailed();
}

} // namespace kukri::ops
