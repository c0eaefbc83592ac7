// Ascend 950PR and 950DT, which the vendor also calls A5.
#pragma once

#include "kukri/arch/atlas_a2.hpp"

namespace kukri::Arch {

struct Ascend950 : AtlasA2 {
    static constexpr int kArch = 3510;
    static constexpr const char* kName = "Ascend950";
    static constexpr ChipRates kUsualRates{32, 1650, 128 << 20, 4.5, 1.66, 1.15, kArch};

    static constexpr bool kSumsReachUb = true;
    static constexpr int64_t kTileRows = 256;
    static constexpr int64_t kFloatMacs = 256, kL0bRate = 256;

    template <class T>
    using OrderOfL0A = zN<T>;
    template <class T>
    static constexpr bool kMultiplies = kIsOneOf<T, half, bfloat16_t, float, int8_t> || kIsSmallFloat<T>;

    KUKRI_HOST_DEVICE static constexpr int64_t Capacity(Memory memory)
    {
        switch (memory) {
            case Memory::L1: return 512 * kKiB;
            case Memory::L0C: return 256 * kKiB;
            case Memory::BiasTable: return 4 * kKiB;
            case Memory::UB: return 248 * kKiB; // the vector calls use the rest as scratch
            default: return AtlasA2::Capacity(memory);
        }
    }
};

} // namespace kukri::Arch
