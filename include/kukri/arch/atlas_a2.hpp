// Ascend 910B1 to 910B4, and A3. The other chips say how they differ from this one.
#pragma once

#include "kukri/core/tensor.hpp"

namespace kukri {

/// What differs between chips of one architecture, as far as planning goes. The defaults are the 910B1's.
struct ChipRates {
    int64_t cores = 24; ///< cube cores
    double clockMhz = 1850;
    double l2Bytes = 192 << 20;
    double l2TbS = 6, hbmReadTbS = 1.56, hbmWriteTbS = 0.826;
    int arch = 2201;
};

namespace Arch {

struct AtlasA2 {
    static constexpr int kArch = 2201;
    static constexpr const char* kName = "AtlasA2";
    static constexpr ChipRates kUsualRates{};

    static constexpr bool kCoupled = false;     ///< whether one core has both the cube and the vector unit
    static constexpr bool kSumsReachUb = false; ///< whether a cube core can store into its vector cores' UB
    static constexpr int kEventIds = 8;         ///< for each ordered pair of pipes
    static constexpr int kHeldEventIds = 3;     ///< by a live TPipe
    static constexpr int kHandOffStages = 3;    ///< in a ring between a cube core and its vector cores
    static constexpr int64_t kMaxMmadExtent = 4095;
    static constexpr int64_t kTileRows = 128, kTileCols = 256;  ///< of the default tile, which fills L0C
    static constexpr int64_t kFloatMacs = 1024, kL0bRate = 128; ///< in a cycle; the latter in bytes

    template <class T>
    using OrderOfL0A = zZ<T>;
    template <class T>
    static constexpr bool kMultiplies = kIsOneOf<T, half, bfloat16_t, float, int8_t, Int4x2>;
    /// Whether the load from L1 can transpose T.
    template <class T>
    static constexpr bool kTransposes = true;

    KUKRI_HOST_DEVICE static constexpr int64_t Capacity(Memory memory)
    {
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

protected:
    static constexpr int64_t kKiB = 1024;
};

} // namespace Arch
} // namespace kukri
