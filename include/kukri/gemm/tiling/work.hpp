// What the tiling generator is asked, and what it answers. All of it is for the host.
#pragma once

#include <cstddef>

#include "kukri/arch/arch.hpp"
#include "kukri/gemm/tiling/tiling.hpp"

namespace kukri {

/// Names the options of a kernel that reads a generated tiling.
enum class GemmKey : uint8_t {
    WholeTiles, ///< RuntimeTiles, RuntimeLoop and Schedule<RuntimeSwizzle>, or that order in a batch or in groups
    Split,      ///< RuntimeTiles, RuntimeLoop, Schedule<RuntimeSplit<RuntimeSwizzle>> and Prologue<Repack>
    SmallShape, ///< RuntimeTiles and Schedule<SmallShape>
    Gemv,       ///< Schedule<Gemv>
};

/// A call, as far as it bears on speed.
struct GemmWork {
    enum Order : uint8_t { AlongK, AcrossK, Fractals };
    struct Operand {
        Order order;
        int64_t pitch = 0; ///< in elements; 0 if dense
    };
    enum Many : uint8_t { Batch, GroupsOfM, GroupsOfK };

    GemmShape shape;
    int64_t inputBytes = 2, outputBytes = 2;
    Operand a{AlongK}, b{AcrossK};
    bool bias = false;     ///< the description has the option
    bool epilogue = false; ///< one that the cube's store cannot do
    bool masked = false;
    int64_t products = 1; ///< 2 with a gate
    Many many = Batch;
    int64_t count = 1;        ///< of the batch or the groups
    int64_t weightBits = 0;   ///< with Dequantize
    int64_t firstDepth = -1;  ///< with BackToBack
    bool blockScales = false; ///< of an Mx type
    /// A bit for each key that has a kernel.
    unsigned keys = 1;

    static constexpr unsigned Bit(GemmKey key) { return 1U << static_cast<int>(key); }
    bool Has(GemmKey key) const { return (keys & Bit(key)) != 0; }
    /// Of the tiles' sides.
    int64_t Unit() const { return blockScales ? 64 : (inputBytes == 1 ? 32 : 16); }

    /// Columns go to a vector core in runs that fill a burst of B, or a block of the sums.
    int64_t GemvRun() const { return b.order == AlongK ? 8 : 256 / inputBytes; }

    Lines LinesOfA() const { return LinesFor(a, shape.m); }
    Lines LinesOfB() const { return LinesFor(b, products * shape.n); }

private:
    Lines LinesFor(const Operand& operand, int64_t side) const
    {
        const int64_t length = operand.order == AlongK ? shape.k : side;
        return {operand.order == AlongK ? side : shape.k, length, operand.pitch > 0 ? operand.pitch : length};
    }
};

struct GemmChoice {
    GemmKey key = GemmKey::WholeTiles;
    Tiling tiling{};
    int cores = 0;
    size_t workspaceBytes = 0;
};

} // namespace kukri
