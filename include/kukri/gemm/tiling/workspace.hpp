// The parts of a GEMM's workspace on an NPU, for the kernel and the tiling generator alike.
#pragma once

#include "kukri/arch/arch.hpp"

namespace kukri::detail {

constexpr int kHandOffStages = Arch::Npu::kHandOffStages;
/// Tiles that one word of a mask's map describes.
constexpr int64_t kTilesInWord = 16;

/// Where each part starts, in bytes. The rings of sums come first.
struct WorkspacePlaces {
    int64_t slots, map, prologue;

    KUKRI_HOST_DEVICE WorkspacePlaces(const GemmShape& problem, const GemmShape& tile, int64_t products, int64_t rings,
                                      int64_t slotCount, bool masked)
        : slots(rings * kHandOffStages * products * tile.m * tile.n * 4),
          map(slots + slotCount * products * tile.m * tile.n * 4),
          prologue(map)
    {
        if (masked)
            prologue += RoundUp(2 * CeilDiv(problem.m, tile.m) * CeilDiv(problem.n, kTilesInWord * tile.n), 512);
    }
};

/// The rings of Prologue<Dequantize>.
KUKRI_HOST_DEVICE constexpr int64_t WidenedBytes(const GemmShape& tile, int64_t elementBytes, int64_t cores)
{
    return cores * kHandOffStages * tile.n * tile.k * elementBytes;
}

/// In elements. A line then lies in as few of L2's 512-byte lines as it can.
KUKRI_HOST_DEVICE constexpr int64_t RepackedPitch(const Lines& lines, int64_t elementBytes)
{
    const int64_t bytes = lines.length * elementBytes;
    return RoundUp(bytes, bytes > 256 ? 512 : 128) / elementBytes;
}

/// An operand's copy under Prologue<Repack>: none if its pitch is a multiple of 128 bytes.
KUKRI_HOST_DEVICE constexpr int64_t RepackedBytes(const Lines& lines, int64_t elementBytes)
{
    if (lines.count <= 1 || lines.pitch * elementBytes % 128 == 0) return 0;
    return RoundUp(lines.count * RepackedPitch(lines, elementBytes) * elementBytes, 512);
}

} // namespace kukri::detail
