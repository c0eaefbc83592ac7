// Reads and formats the tuning cache. `kukri tune` writes it.
#include <algorithm>
#include <charconv>
#include <fstream>
#include <iostream>

#include "kukri/core/status.hpp"
#include "kukri/ops/tuning.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/decoded.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/simd/isa.hpp"

namespace kukri::ops {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "kukri-tuning ", kLastLine = "end";
constexpr int64_t kVersion = 1;

std::optional<int64_t> WholeNumber(std::string_view text)
{
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Such as "cores=24 slices=2".
std::optional<Settings> ParseSettings(const std::string& text)
{
    Settings settings;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        const size_t sign = word.find('=');
        const std::optional<int64_t> value = sign == word.npos ? std::nullopt : WholeNumber(word.substr(sign + 1));
        if (!value || !settings.emplace(word.substr(0, sign), *value).second) return std::nullopt;
    }
    return settings.empty() ? std::nullopt : std::optional(settings);
}

std::string ProcessorName()
{
    std::ifstream info("/proc/cpuinfo");
    std::string name;
    for (std::string line; std::getline(info, line) && !line.empty();) {
        for (const char* field : {"model name\t", "cpu family\t", "model\t", "CPU implementer\t", "CPU part\t"}) {
            if (line.rfind(field, 0) == 0) name += line.substr(line.find(':') + 1);
        }
    }
    return "cpu" + name;
}

} // namespace

std::optional<fs::path> CacheRoot()
{
    constexpr std::pair<const char*, const char*> kPlaces[] = {
        {"KUKRI_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "kukri"}, {"HOME", ".cache/kukri"}};
    for (const auto& [variable, below] : kPlaces) {
        const char* root = std::getenv(variable);
        if (root != nullptr && *root != '\0') return absolute(fs::path(root)) / below;
    }
    return std::nullopt;
}

std::optional<fs::path> TuningCache::Path()
{
    const std::optional<fs::path> root = CacheRoot();
    return root ? std::optional(*root / "tuning.txt") : std::nullopt;
}

TuningCache TuningCache::Read(const fs::path& path)
{
    const auto refuse = [&](const auto&... reason) {
        return std::runtime_error(Concat("the tuning cache ", path.string(), ' ', reason...));
    };
    TuningCache cache;
    std::error_code unknown;
    if (!exists(path, unknown)) return cache;
    std::ifstream file;
    if (is_regular_file(path, unknown)) file.open(path);
    if (!file.is_open()) throw refuse("cannot be read");

    std::optional<int64_t> version;
    bool ended = false;
    int number = 0;
    std::istringstream lines(sim::Decoded(Concat(file.rdbuf())));
    for (std::string line; std::getline(lines, line);) {
        ++number;
        line.erase(line.find_last_not_of(" \t\r") + 1);
        if (line.empty() || line[0] == '#') continue;

        if (!version) {
            version = line.rfind(kMagic, 0) == 0 ? WholeNumber(line.substr(kMagic.size())).value_or(0) : 0;
            if (*version > kVersion) throw refuse("has version ", *version, ", and this Kukri reads up to ", kVersion);
            if (*version < 1) throw refuse("is damaged: it does not start with '", kMagic, kVersion, "'");
        } else if (line == kLastLine && !ended) {
            ended = true;
        } else {
            const size_t tab = line.rfind('\t');
            const std::optional<Settings> settings = ParseSettings(line.substr(tab + 1));
            if (ended || !settings || std::count(line.begin(), line.end(), '\t') != 2)
                throw refuse("is damaged at line ", number);
            cache.Set(line.substr(0, tab), *settings);
        }
    }
    if (!ended) throw refuse("is damaged: it is cut short");
    return cache;
}

const TuningCache& TuningCache::OfProcess()
{
    static const TuningCache cache = [] {
        try {
            if (const std::optional<fs::path> path = Path()) return Read(*path);
        } catch (const std::runtime_error& error) {
            std::cerr << "kukri: warning: " << sim::Printable(error.what()) << "; calls are untuned\n";
        }
        return TuningCache{};
    }();
    return cache;
}

const Settings* TuningCache::Find(const std::string& key) const
{
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : &found->second;
}

std::string TuningCache::Text() const
{
    std::string text = Concat(kMagic, kVersion, '\n');
    for (const auto& [key, settings] : entries_) {
        std::string words;
        for (const auto& [name, value] : settings) words += Concat(words.empty() ? "" : " ", name, '=', value);
        text += Concat(key, '\t', words, '\n');
    }
    return Concat(text, kLastLine, '\n');
}

std::string TuningCache::Key(const Platform& platform, const Choices& choices)
{
    static const std::string processor = ProcessorName();
    std::string device = processor + ", " + simd::ActiveIsa() + ", threads " + std::to_string(platform.cores);
    if (platform.chip != nullptr) device = "chip " + platform.chip->name;
    if (platform.card != nullptr) device = "card " + platform.card->name;
    std::replace_if(
        device.begin(), device.end(), [](unsigned char c) { return c < ' '; }, ' ');
    return device + '\t' + choices.Problem();
}

} // namespace kukri::ops
