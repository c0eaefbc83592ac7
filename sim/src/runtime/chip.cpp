#include "kukri/sim/chip.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

namespace kukri::sim {
namespace {

constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;

thread_local const Chip* scoped = nullptr;

} // namespace

const std::vector<Chip>& Chips()
{
    static const std::vector<Chip> chips{
        {"910B1", "Ascend910B1", 2201, 24, 48, 192 * kMiB, 64 * kGiB},
        {"910B2", "Ascend910B2", 2201, 24, 48, 192 * kMiB, 64 * kGiB},
        {"910B3", "Ascend910B3", 2201, 20, 40, 192 * kMiB, 64 * kGiB},
        {"910B4", "Ascend910B4", 2201, 20, 40, 96 * kMiB, 32 * kGiB},
        {"A3", "Ascend910_9391", 2201, 24, 48, 192 * kMiB, 64 * kGiB},
    };
    return chips;
}

const Chip& FindChip(std::string_view name)
{
    std::string key(name);
    std::transform(key.begin(), key.end(), key.begin(), [](unsigned char c) { return std::toupper(c); });
    if (key.rfind("ASCEND", 0) == 0) key.erase(0, 6);
    if (key == "910_93" || key == "910_9391" || key == "910_9392" || key == "910_9381" || key == "910_9382") key = "A3";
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
