// The chips that the virtual NPU can be.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kukri::sim {

struct Chip {
    const char* name;
    const char* soc; ///< the vendor's name for it
    int arch;        ///< the value of __NPU_ARCH__
    uint32_t cubeCores, vectorCores;
    uint64_t l2Bytes, hbmBytes;
};

const std::vector<Chip>& Chips();

/// Takes our names and the vendor's (`Ascend910B1`), in any letter case. Throws std::invalid_argument.
const Chip& FindChip(std::string_view name);

/// The chip of this thread's launches: the innermost `ChipScope`, else $KUKRI_CHIP, else the 910B1.
const Chip& CurrentChip();

class ChipScope {
public:
    explicit ChipScope(const Chip& chip);
    ~ChipScope();
    ChipScope(const ChipScope&) = delete;
    ChipScope& operator=(const ChipScope&) = delete;

private:
    const Chip* outer_;
};

} // namespace kukri::sim
