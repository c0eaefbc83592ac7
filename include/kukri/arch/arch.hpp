// The architectures. A description names one, and everything else follows from it.
#pragma once

#include "kukri/arch/ascend_910.hpp"
#include "kukri/arch/ascend_950.hpp"
#include "kukri/arch/atlas_a2.hpp"

namespace kukri {
namespace Arch {

/// Native SIMD and threads.
struct Cpu {
    static constexpr bool kCoupled = false;
    template <class T>
    static constexpr bool kMultiplies = true;
};

/// `Target` is the architecture that this source file is built for. `Npu` is the same, or in a build for the CPU the
/// chip that plans are made for.
#ifndef KUKRI_ARCH
using Target = Cpu;
using Npu = AtlasA2;
#else
using Target = std::conditional_t<KUKRI_ARCH == Ascend950::kArch, Ascend950,
                                  std::conditional_t<KUKRI_ARCH == Ascend910::kArch, Ascend910, AtlasA2>>;
using Npu = Target;
#endif

/// Calls `visit(Chip{})` with the tag whose __NPU_ARCH__ is `arch`, for a host that plans for any chip.
template <class Visitor>
constexpr auto Visit(int arch, const Visitor& visit)
{
    if (arch == Ascend950::kArch) return visit(Ascend950{});
    return arch == Ascend910::kArch ? visit(Ascend910{}) : visit(AtlasA2{});
}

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
