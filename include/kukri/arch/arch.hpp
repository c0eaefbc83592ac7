// The architectures. A description names one, and everything else follows from it.
#pragma once

#include "kukri/core/tensor.hpp"

namespace kukri {
namespace Arch {

/// Native SIMD and threads.
struct Cpu {};

/// Ascend 910B1 to 910B4, and A3: on a card or on the virtual NPU.
struct AtlasA2 {
    static constexpr int kEventIds = 8;      ///< for each ordered pair of pipes
    static constexpr int kHandOffStages = 3; ///< in a ring between a cube core and its vector cores
    static constexpr int64_t kMaxMmadExtent = 4095;

    KUKRI_HOST_DEVICE static constexpr int64_t Capacity(Memory memory)
    {
        constexpr int64_t kKiB = 1024;
        switch (memory) {
            case Memory::L1: return 512 * kKiB - 256; // the toolchain keeps the top for messages between cores
            case Memory::L0A:
            case Memory::L0B: return 64 * kKiB;
            case Memory::L0C: return 128 * kKiB;
            case Memory::BiasTable: return kKiB;
            case Memory::UB: return 184 * kKiB - 256; // likewise, and Select uses the 8 KiB above as scratch
            default: return 0;
        }
    }

    KUKRI_HOST_DEVICE static constexpr int64_t Alignment(Memory memory)
    {
        switch (memory) {
            case Memory::L0A:
            case Memory::L0B: return 512;
            case Memory::L0C: return 1024;
            case Memory::BiasTable: return 128;
            default: return 32;
        }
    }
};

/// The architecture that this source file is built for.
#ifdef KUKRI_ARCH
using Target = AtlasA2;
#else
using Target = Cpu;
#endif

} // namespace Arch

/// An ACL stream; null is the default one. The CPU has none, and its calls return when they are done.
using Stream = void*;

/// The cores that a kernel runs on. A block of a mixed kernel is one cube core and two vector cores.
enum class Cores : uint8_t { Cube, Vector, Mixed };

/// What a kernel can ask about the core that runs it: `HasMatrixUnit()` and `HasVectorUnit()`, its block's `Index()` of
/// `Count()`, and a vector core's `VectorIndex()` of `VectorCount()`. `Abort(reason)` fails the launch.
template <class ArchTag>
struct ThisCore;

/// The host's side of an architecture: memory, launching and waiting.
template <class ArchTag>
struct Runtime;

} // namespace kukri
