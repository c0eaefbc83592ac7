// What the chips of one architecture have and lack. Each file beside this one describes an architecture; the counts and
// rates of a single chip are in sim/chips/.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "execute/types.hpp"

namespace kukri::sim {

constexpr int kMemoryCount = static_cast<int>(Memory::None);
constexpr int64_t kKiB = 1024;

/// The most that any chip has of a memory.
constexpr int64_t LargestOf(Memory memory)
{
    constexpr int64_t kSizes[] = {0, 256, 1024, 64, 64, 256, 4, 4, 0};
    return kSizes[static_cast<int>(memory)] * kKiB;
}

/// What tells forms of one call apart. A whole call that a chip lacks is in `Generation::calls`.
enum class Feature : uint8_t {
    CoupledCore,      ///< one core has the cube and the vector unit, and no FIX pipe
    FractalCopies,    ///< DataCopy between rows and fractals
    WideCopies,       ///< from columns too, with wider pitches; DataCopyPad into L1 and in compact mode
    GlobalToL0,       ///< LoadData from GM into L0A and L0B
    RectangleLoads,   ///< LoadData2DParamsV2, on which the older parameters are mapped
    WindowLoads,      ///< LoadData3DParamsV2, in place of V1
    ColumnsInL0A,     ///< L0A's fractals are in zN order, not zZ
    MmadModes,        ///< unit flags, the bias table and kDirectionAlign
    SumsToUb,         ///< FixpipeParamsArch3510 and its modes
    BlockScales,      ///< the MX formats
    SelectModes,      ///< those in which each repeat has its own bits
    StaticTensors,    ///< a LocalTensor from a position and an address
    PipesWaitAlone,   ///< a cross-core wait blocks only the pipe that it names, and mode 4 exists
    FlushesSubnormals ///< in Exp, Ln, Sqrt, Rsqrt, Reciprocal and Div
};

/// A route of DataCopy.
struct Path {
    Memory from, to;
    pipe_t pipe;
    bool cube;
    int64_t unit = 32; ///< bytes in a unit of blockLen and of dstGap
};

struct Conversion {
    // Sets of RoundMode.
    static constexpr unsigned kNone = 1, kRint = 2, kFive = 0x3E, kOdd = 0x40;

    Type from, to;
    unsigned modes;
};

struct Generation {
    bool Has(Feature feature) const { return (features >> static_cast<int>(feature) & 1U) != 0; }
    int64_t Capacity(Memory memory) const { return capacities[static_cast<int>(memory)]; }

    template <class... Features>
    static constexpr uint32_t Having(Features... all)
    {
        return (0U | ... | (1U << static_cast<int>(all)));
    }

    int arch;
    const char* name;
    uint32_t features;
    std::array<int64_t, kMemoryCount + 1> capacities;
    int64_t keptOfUb, keptOfL1; ///< by the toolchain, at the top
    int64_t scratchInUb;        ///< the address from which some calls overwrite UB
    int64_t blocksInBankRow;    ///< after so many, UB's addresses move on to the next bank of each group
    int eventIds;
    TypeSet cubeTypes, atomicTypes;
    std::vector<Memory> fillable;
    std::vector<Path> paths;
    std::vector<Conversion> conversions;
    /// The calls that take fewer types than on Atlas A2, with those that they take. With none, the chip lacks the call.
    std::map<std::string_view, TypeSet> calls;
};

const Generation& Ascend910();
const Generation& AtlasA2();
const Generation& Ascend950();

inline std::array<const Generation*, 3> Generations() { return {&Ascend910(), &AtlasA2(), &Ascend950()}; }

/// Null if there is none.
inline const Generation* FindGeneration(int arch)
{
    for (const Generation* generation : Generations()) {
        if (generation->arch == arch) return generation;
    }
    return nullptr;
}

} // namespace kukri::sim
