#include "runtime/chip_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "generations/generation.hpp"
#include "kukri/sim/decoded.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

constexpr int kVersion = 1;

struct Setting {
    std::string section, key, value, source, place;
    bool read = false;
};

template <class... Parts>
[[noreturn]] void Refuse(const std::string& place, const Parts&... parts)
{
    throw std::invalid_argument(Concat(place, ": ", parts...));
}

std::string_view Trim(std::string_view text)
{
    const size_t first = text.find_first_not_of(" \t");
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::vector<Setting> Split(std::string_view text, const std::string& path)
{
    std::vector<Setting> settings;
    std::string section;
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(text.size(), whole.size() + (text.substr(whole.size(), 2) == "\r\n" ? 2 : 1)));
        const size_t hash = whole.find('#');
        const std::string_view line = Trim(whole.substr(0, hash));
        const std::string place = Concat(path, ':', number);
        if (line.empty()) continue;
        if (line.front() == '[' && line.back() == ']') {
            section = Trim(line.substr(1, line.size() - 2));
            continue;
        }
        const size_t equals = line.find('=');
        if (equals == line.npos) Refuse(place, "a line must be [section] or key = value");
        Setting setting{section, std::string(Trim(line.substr(0, equals))), std::string(Trim(line.substr(equals + 1))),
                        hash == whole.npos ? "" : std::string(Trim(whole.substr(hash + 1))), place};
        if (const size_t dot = setting.key.find('.'); section.empty() && dot != setting.key.npos) {
            setting.section = setting.key.substr(0, dot);
            setting.key.erase(0, dot + 1);
        }
        for (const Setting& earlier : settings) {
            if (earlier.section == setting.section && earlier.key == setting.key)
                Refuse(place, setting.key, " is already set at ", earlier.place);
        }
        settings.push_back(std::move(setting));
    }
    return settings;
}

double ToNumber(const Setting& setting, std::string_view text, double low, double high)
{
    std::string digits(Trim(text));
    digits.erase(std::remove(digits.begin(), digits.end(), '_'), digits.end());
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || end != digits.data() + digits.size())
        Refuse(setting.place, setting.key, " must be a number, not ", setting.value);
    if (!(value >= low && value <= high))
        Refuse(setting.place, setting.key, " is ", text, "; its range is ", low, " to ", high);
    return value;
}

std::string ToText(const Setting& setting)
{
    const std::string& value = setting.value;
    if (value.size() < 3 || (value[0] != '"' && value[0] != '\'') || value.find(value[0], 1) != value.size() - 1)
        Refuse(setting.place, setting.key, " must be text in quotes");
    return value.substr(1, value.size() - 2);
}

class Settings {
public:
    Settings(std::vector<Setting> settings, std::string path) : all_(std::move(settings)), path_(std::move(path)) {}

    Setting* Find(std::string_view section, std::string_view key)
    {
        const auto found = std::find_if(all_.begin(), all_.end(), [&](const Setting& setting) {
            return setting.section == section && setting.key == key;
        });
        return found == all_.end() ? nullptr : &*found;
    }

    const Setting& Take(std::string_view section, std::string_view key)
    {
        Setting* setting = Find(section, key);
        if (setting == nullptr)
            Refuse(path_, section, section.empty() ? "" : ".", key,
                   " is missing; set it, or start from a chip with base = \"910B1\"");
        setting->read = true;
        return *setting;
    }

    double Number(std::string_view section, std::string_view key, double low, double high = 1e6)
    {
        const Setting& setting = Take(section, key);
        return ToNumber(setting, setting.value, low, high);
    }

    uint32_t Count(std::string_view section, std::string_view key, double low, double high)
    {
        const double value = Number(section, key, low, high);
        if (value != std::floor(value)) Refuse(Take(section, key).place, key, " must be a whole number");
        return static_cast<uint32_t>(value);
    }

    /// These settings take the places of the base's.
    void Inherit(const Chip& base)
    {
        std::vector<Setting> inherited = Split(base.description, base.name);
        inherited.erase(std::remove_if(inherited.begin(), inherited.end(),
                                       [](const Setting& setting) { return setting.key == "aliases"; }),
                        inherited.end());
        for (Setting& own : std::exchange(all_, std::move(inherited))) {
            Setting* same = Find(own.section, own.key);
            if (own.section.empty() && own.key == "base") continue;
            same != nullptr ? void(*same = std::move(own)) : all_.push_back(std::move(own));
        }
    }

    template <class Visitor>
    void TakeEach(std::string_view section, const Visitor& visit)
    {
        for (const Setting& setting : all_) {
            if (setting.section == section) visit(Take(section, setting.key));
        }
    }

    /// Also refuses what nothing has taken.
    std::string Describe() const
    {
        std::vector<std::string> sections;
        std::map<std::string, std::string> lines;
        for (const Setting& setting : all_) {
            if (!setting.read)
                Refuse(setting.place, "there is no constant ", setting.section, setting.section.empty() ? "" : ".",
                       setting.key, "; `kukri chips 910B1` lists them");
            if (lines.count(setting.section) == 0)
                sections.insert(setting.section.empty() ? sections.begin() : sections.end(), setting.section);
            lines[setting.section] +=
                Concat(setting.key, " = ", setting.value, setting.source.empty() ? "" : "  # ", setting.source, '\n');
        }
        std::string text;
        for (const std::string& section : sections)
            text += (section.empty() ? "" : "\n[" + section + "]\n") + lines[section];
        return text;
    }

private:
    std::vector<Setting> all_;
    std::string path_;
};

void ReadVectorCalls(Settings& settings, ChipTiming& timing)
{
    settings.TakeEach("repeat", [&](const Setting& setting) {
        const std::string_view pair = setting.value;
        const size_t comma = pair.find(',');
        if (comma == pair.npos || pair.front() != '[' || pair.back() != ']')
            Refuse(setting.place, setting.key, " must be a pair, such as [4, 2]");
        timing.repeatCycles[setting.key] = {
            ToNumber(setting, pair.substr(1, comma - 1), 0.01, 1e4),
            ToNumber(setting, pair.substr(comma + 1, pair.size() - comma - 2), 0.01, 1e4)};
    });
    settings.Take("recipe", "default");
    settings.TakeEach("recipe", [&](const Setting& setting) {
        std::vector<std::string>& calls = timing.recipes[setting.key];
        std::istringstream words(ToText(setting));
        for (std::string word; words >> word;) {
            const size_t star = word.find('*');
            calls.insert(calls.end(),
                         star == word.npos ? 1 : static_cast<size_t>(ToNumber(setting, word.substr(star + 1), 1, 1000)),
                         word.substr(0, star));
        }
    });
}

ChipTiming ReadTiming(Settings& settings)
{
    const char* section = "";
    const auto time = [&](const char* key) { return settings.Number(section, key, 0); };
    const auto rate = [&](const char* key) { return settings.Number(section, key, 1e-3); };
    const auto count = [&](const char* key, double low) -> double { return settings.Count(section, key, low, 4096); };
    ChipTiming timing;
    section = "launch";
    timing.launch = {time("task_us"), time("block_start_us"), time("dispatch_us"), time("host_us")};
    section = "scalar";
    timing.scalar = {time("block_cycles"),       time("cold_block_cycles"), time("division_cycles"),
                     time("unseen_code_cycles"), time("issue_cycles"),      time("queue_call_cycles"),
                     time("ub_access_cycles"),   time("cache_hit_cycles"),  count("queue_depth", 1)};
    section = "sync";
    timing.sync = {time("flag_cycles"), time("cross_core_ns")};
    section = "cube";
    timing.cube = {rate("fp16_macs"), rate("int8_macs"),  rate("int4_macs"),     rate("hf32_macs"),
                   rate("fp32_macs"), time("gap_cycles"), time("latency_cycles")};
    section = "local";
    timing.local = {rate("l0a_rate"), rate("l0b_rate"),   rate("table_rate"),
                    rate("l0c_rate"), time("gap_cycles"), time("latency_cycles")};
    section = "global";
    timing.global = {
        rate("l1_rate"),      rate("ub_rate"),           rate("cube_store_rate"),     rate("vector_store_rate"),
        time("issue_cycles"), count("cube_requests", 1), count("vector_requests", 1), time("hit_ns"),
        time("miss_ns"),      count("line_bytes", 64),   count("split_bytes", 32)};
    for (const char* key : {"line_bytes", "split_bytes"}) {
        const uint32_t bytes = settings.Count(section, key, 32, timing.global.lineBytes);
        if ((bytes & (bytes - 1)) != 0) Refuse(settings.Take(section, key).place, key, " must be a power of two");
    }
    section = "memory";
    timing.memory = {
        rate("l2_tb_s"),          rate("hbm_peak_tb_s"),   rate("hbm_read_tb_s"),       rate("hbm_write_tb_s"),
        count("hbm_channels", 1), time("hbm_burst_bytes"), time("same_line_window_ns"), time("same_line_l2_ns"),
        time("same_line_hbm_ns")};
    section = "vector";
    timing.vector = {time("start_cycles"), time("write_conflict_cycles")};
    section = "matmul";
    timing.matmul = {time("constant_step_cycles"), time("runtime_step_cycles"), time("load_cycles"),
                     time("setup_cycles"), time("runtime_setup_cycles")};
    ReadVectorCalls(settings, timing);
    return timing;
}

} // namespace

Chip ParseChip(std::string_view text, const std::string& path,
               const std::function<const Chip&(std::string_view)>& findBase)
{
    Settings settings(Split(Decoded(text), path), path);
    if (const Setting* version = settings.Find("", "version");
        version != nullptr && ToNumber(*version, version->value, 1, 1e9) > kVersion) {
        Refuse(version->place, "the file has version ", version->value, ", and this Kukri reads version ", kVersion);
    }
    if (const Setting* base = settings.Find("", "base")) {
        const bool named = settings.Find("", "name") != nullptr;
        const std::string place = base->place, baseName = ToText(*base);
        try {
            settings.Inherit(findBase(baseName));
        } catch (const std::invalid_argument& unknown) {
            Refuse(place, unknown.what());
        }
        if (std::string& name = settings.Find("", "name")->value; !named) name.insert(1, "modified ");
    }
    settings.Take("", "version");

    Chip chip;
    chip.name = ToText(settings.Take("", "name"));
    chip.soc = ToText(settings.Take("", "soc"));
    if (settings.Find("", "aliases") != nullptr) {
        std::istringstream words(ToText(settings.Take("", "aliases")));
        for (std::string word; words >> word;) chip.aliases.push_back(word);
    }
    chip.arch = settings.Count("chip", "arch", 1, 1e6);
    const Generation* generation = FindGeneration(chip.arch);
    if (generation == nullptr)
        Refuse(settings.Take("chip", "arch").place, "arch is ", chip.arch, "; it must be 1001, 2201 or 3510");
    chip.calibrated = settings.Find("chip", "calibrated") == nullptr || settings.Count("chip", "calibrated", 0, 1) == 1;
    chip.cubeCores = settings.Count("chip", "cube_cores", 1, 128);
    chip.vectorCores = settings.Count("chip", "vector_cores", 1, 256);
    if (const bool coupled = generation->Has(Feature::CoupledCore);
        chip.vectorCores != (coupled ? 1 : 2) * chip.cubeCores) {
        Refuse(path, "vector_cores is ", chip.vectorCores, "; it must be ", coupled ? "equal to" : "twice",
               " cube_cores, which is ", chip.cubeCores);
    }
    chip.clockMhz = settings.Number("chip", "clock_mhz", 1);
    chip.l2Bytes = uint64_t{settings.Count("chip", "l2_mib", 1, 4096)} << 20;
    chip.hbmBytes = uint64_t{settings.Count("chip", "hbm_gib", 1, 1024)} << 30;
    chip.timing = ReadTiming(settings);
    chip.description = settings.Describe();
    return chip;
}

} // namespace kukri::sim
