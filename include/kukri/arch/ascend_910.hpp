// The first-generation Ascend 910. It runs GEMMs with their epilogues, and elementwise kernels.
#pragma once

#include "kukri/arch/atlas_a2.hpp"

namespace kukri::Arch {

struct Ascend910 : AtlasA2 {
    static constexpr int kArch = 1001;
    static constexpr const char* kName = "Ascend910";
    static constexpr ChipRates kUsualRates{32, 1000, 32 << 20, 4, 1.04, 0.55, kArch};

    static constexpr bool kCoupled = true;
    static constexpr int kEventIds = 3; ///< of four: `Order` has the last
    static constexpr int kHeldEventIds = 0;
    static constexpr int64_t kTileRows = 256;

    template <class T>
    static constexpr bool kMultiplies = kIsOneOf<T, half, int8_t>;
    template <class T>
    static constexpr bool kTransposes = sizeof(T) == 2;

    KUKRI_HOST_DEVICE static constexpr int64_t Capacity(Memory memory)
    {
        switch (memory) {
            case Memory::L1: return 1024 * kKiB;
            case Memory::L0C: return 256 * kKiB;
            case Memory::BiasTable: return 0;
            case Memory::UB: return 202 * kKiB; // above it lies the scratch of tile/ascend_910/
            default: return AtlasA2::Capacity(memory);
        }
    }
};

} // namespace kukri::Arch
