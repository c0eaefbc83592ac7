// What host code may ask about the chip.
#pragma once

#include <cstdint>

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };

class PlatformAscendC {
public:
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
};

class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance();
};

} // namespace platform_ascendc
