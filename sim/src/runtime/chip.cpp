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

namespace kukri::sim {
namespace {

// The files of sim/chips/, each after its base.
constexpr std::string_view kBuiltIn[] = {
#include "chips.inc"
};

thread_local const Chip* scoped = nullptr;

const Chip& FindAmong(const std::vector<Chip>& chips, std::string_view name)
{
    std::string key(name);
    std::transform(key.begin(), key.end(), key.begin(), [](unsigned char c) { return std::toupper(c); });
    if (key.rfind("ASCEND", 0) == 0) key.erase(0, 6);
    if (key == "910_93" || key == "910_9391" || key == "910_9392" || key == "910_9381" || key == "910_9382") key = "A3";
    std::string names;
    for (const Chip& chip : chips) {
        if (key == chip.name) return chip;
        names += (names.empty() ? "" : ", ") + chip.name;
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

const Chip& CurrentChip()
{
    if (scoped != nullptr) return *scoped;
    const char* name = std::getenv("KUKRI_CHIP");
    return name != nullptr && *name != '\0' ? FindChip(name) : Chips().front();
}

ChipScope::ChipScope(const Chip& chip) : outer_(std::exchange(scoped, &chip)) {}
ChipScope::~ChipScope() { scoped = outer_; }

} // namespace kukri::sim
