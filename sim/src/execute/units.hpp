// The sizes in which the chip counts.
#pragma once

#include <cstdint>

#include "kukri/sim/operand.hpp"

namespace kukri::sim {

constexpr int64_t kBlock = 32;        // bytes
constexpr int64_t kLines = 16;        // blocks in a fractal
constexpr int64_t kFractal = 512;     // bytes
constexpr int64_t kSumRow = 64;       // bytes in a row of an L0C fractal
constexpr int64_t kSumFractal = 1024; // bytes

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

constexpr int64_t WidthOf(const Operand& operand)
{
    return HasFourBits(operand.type) ? 4 : 8 * operand.elementBytes;
} // bits

/// C0: the elements in a block.
constexpr int64_t PerBlock(const Operand& operand)
{
    return HasFourBits(operand.type) ? 2 * kBlock : kBlock / operand.elementBytes;
}

/// What the start of an operand must be aligned to, unless an instruction says otherwise.
constexpr uint32_t AlignmentOf(Memory memory)
{
    constexpr uint32_t kAlignments[] = {1, 32, 32, 512, 512, 64, 64, 128, 1};
    return kAlignments[static_cast<int>(memory)];
}

} // namespace kukri::sim
