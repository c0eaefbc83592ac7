#include "kukri/sim/chip.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "runtime/buffers.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::sim {
namespace {

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;

thread_local const Chip* scoped = nullptr;

} // namespace

const std::vector<Chip>& Chips()
{
    static const std::vector<Chip> chips{
        {"910B1", 2201, 24, 48, 192 * kMiB, 64 * kGiB}, {"910B2", 2201, 24, 48, 192 * kMiB, 64 * kGiB},
        {"910B3", 2201, 20, 40, 192 * kMiB, 64 * kGiB}, {"910B4", 2201, 20, 40, 96 * kMiB, 32 * kGiB},
        {"A3", 2201, 24, 48, 192 * kMiB, 64 * kGiB},
    };
    return chips;
}

const Chip& FindChip(std::string_view name)
{
    std::string key(name);
    std::transform(key.begin(), key.end(), key.begin(), [](unsigned char c) { return std::toupper(c); });
    if (key.rfind("ASCEND", 0) == 0) key.erase(0, 6);
    if (key == "910_93" || key == "910_9391" || key == "910_9392") key = "A3";
    std::string names;
    for (const Chip& chip : Chips()) {
        if (key == chip.name) return chip;
        names += (names.empty() ? "" : ", ") + std::string(chip.name);
    }
    throw std::invalid_argument("the virtual NPU has no chip '" + std::string(name) + "'; it has " + names);
}

const Chip& CurrentChip()
{
    if (scoped != nullptr) return *scoped;
    const char* name = std::getenv("KUKRI_CHIP");
    return name != nullptr && *name != '\0' ? FindChip(name) : Chips().front();
}

ChipScope::ChipScope(const Chip& chip) : outer_(std::exchange(scoped, &chip)) {}
ChipScope::~ChipScope() { scoped = outer_; }

} // namespace kukri::sim

namespace platform_ascendc {

using kukri::sim::CurrentChip;

uint32_t PlatformAscendC::GetCoreNumAic() const { return CurrentChip().cubeCores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return CurrentChip().vectorCores; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    using kukri::sim::CapacityOf;
    using kukri::sim::Memory;
    constexpr uint64_t kMessageArea = 256;
    switch (memory) {
        case CoreMemType::L0_A: bytes = CapacityOf(Memory::L0A); break;
        case CoreMemType::L0_B: bytes = CapacityOf(Memory::L0B); break;
        case CoreMemType::L0_C: bytes = CapacityOf(Memory::L0C); break;
        case CoreMemType::L1: bytes = CapacityOf(Memory::L1) - kMessageArea; break;
        case CoreMemType::UB: bytes = CapacityOf(Memory::UB) - kMessageArea; break;
        case CoreMemType::FB: bytes = CapacityOf(Memory::FB); break;
        case CoreMemType::BT: bytes = CapacityOf(Memory::BT); break;
        case CoreMemType::L2: bytes = CurrentChip().l2Bytes; break;
        case CoreMemType::HBM: bytes = CurrentChip().hbmBytes; break;
    }
}

PlatformAscendC* PlatformAscendCManager::GetInstance()
{
    static PlatformAscendC platform;
    return &platform;
}

} // namespace platform_ascendc
