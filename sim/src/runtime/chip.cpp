#include "kukri/sim/chip.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "runtime/chip_file.hpp"
#include "text.hpp"

extern "C" __attribute__((weak)) const int kukriProgramArch;

namespace kukri::sim {
namespace {

// The files of sim/chips/, each after its base.
constexpr std::string_view kBuiltIn[] = {
#include "chips.inc"
};

thread_local const Chip* scoped = nullptr;

const Chip& FindAmong(const std::vector<Chip>& chips, std::string_view name)
{
    const auto keyOf = [](std::string_view text) {
        std::string key(text);
        std::transform(key.begin(), key.end(), key.begin(), [](unsigned char c) { return std::toupper(c); });
        return key.erase(0, key.rfind("ASCEND", 0) == 0 ? 6 : 0);
    };
    const std::string key = keyOf(name);
    // The 950's names end in a model number, which tells nothing that we model.
    const auto matches = [&](const std::string& known) {
        return key == keyOf(known) ||
               (known.back() == '*' && key.rfind(keyOf(known).c_str(), 0, keyOf(known).size() - 1) == 0);
    };
    std::string names;
    for (const Chip& chip : chips) {
        if (matches(chip.name) || matches(chip.soc) || std::any_of(chip.aliases.begin(), chip.aliases.end(), matches))
            return chip;
        names += (names.empty() ? "" : ", ") + chip.name;
    }
    if (key == "910B") {
        throw std::invalid_argument(
            "'910B' may mean two generations; name 910B1 to 910B4 for Atlas A2, or 910 for the first");
    }
    throw std::invalid_argument(Concat("the virtual NPU has no chip '", name, "'; it has ", names));
}

Chip Parse(std::string_view text, const std::string& path, const std::vector<Chip>& bases)
{
    return ParseChip(text, path, [&](std::string_view base) -> const Chip& { return FindAmong(bases, base); });
}

const Chip& LoadChip(const std::string& path)
{
    constexpr size_t kLargest = 64 * 1024;
    static std::mutex mutex;
    static auto& loaded = *new std::map<std::string, Chip>; // outlives the program's static destructors
    const std::lock_guard lock(mutex);
    if (const auto found = loaded.find(path); found != loaded.end()) return found->second;
    std::ifstream file(path, std::ios::binary);
    std::string text(kLargest + 1, '\0');
    text.resize(file.read(text.data(), text.size()).gcount());
    if (!file.is_open() || file.bad())
        throw std::invalid_argument(Concat("cannot read the chip file ", path, ": ", std::strerror(errno)));
    if (text.size() > kLargest)
        throw std::invalid_argument(Concat(path, ": a chip file has at most ", kLargest, " bytes"));
    return loaded.emplace(path, Parse(text, path, Chips())).first->second;
}

} // namespace

const std::vector<Chip>& Chips()
{
    static const std::vector<Chip>& chips = *[] {
        auto* parsed = new std::vector<Chip>; // outlives the program's static destructors
        for (const std::string_view text : kBuiltIn) parsed->push_back(Parse(text, "a built-in chip", *parsed));
        return parsed;
    }();
    return chips;
}

const Chip& FindChip(std::string_view name)
{
    return IsChipFile(name) ? LoadChip(std::string(name)) : FindAmong(Chips(), name);
}

const Chip& ChipOfArch(int arch)
{
    for (const Chip& chip : Chips()) {
        if (chip.arch == arch) return chip;
    }
    throw std::invalid_argument(Concat("there is no arch ", arch,
                                       "; it must be 2201 (Atlas A2 and A3), 3510 (Ascend 950) or 1001 (Ascend 910)"));
}

const Chip& CurrentChip()
{
    if (scoped != nullptr) return *scoped;
    const char* name = std::getenv("KUKRI_CHIP");
    if (name != nullptr && *name != '\0') return FindChip(name);
    return &kukriProgramArch != nullptr ? ChipOfArch(kukriProgramArch) : Chips().front();
}

ChipScope::ChipScope(const Chip& chip) : outer_(std::exchange(scoped, &chip)) {}
ChipScope::~ChipScope() { scoped = outer_; }

} // namespace kukri::sim
