// What a tuner may vary in a call, and the cache that keeps what it found.
#pragma once

#include <filesystem>

#include "kukri/ops/operator.hpp"

namespace kukri::ops {

/// One configuration, as numbers by name.
using Settings = std::map<std::string, int64_t, std::less<>>;

/// The configurations of one call. All compute the same, up to the order of additions.
class Choices {
public:
    virtual ~Choices() = default;

    /// Calls with the same text share what was tuned.
    virtual std::string Problem() const = 0;
    /// The untuned configuration, and then others worth trying, the most promising first.
    virtual std::vector<Settings> Seeds() const = 0;
    /// The legal ones that are a step away.
    virtual std::vector<Settings> Near(const Settings& settings) const = 0;
    /// Takes any settings. The functions below take only those that it allows.
    virtual bool Allows(const Settings& settings) const = 0;
    virtual void Apply(const Settings& settings, Tiling& tiling) const = 0;
    /// Lines that say what was chosen, and why.
    virtual std::string Explain(const Settings& settings) const = 0;
    /// The same configuration in C++.
    virtual std::string Source(const Settings& settings) const = 0;
};

/// The one choice of a kernel that shares its work evenly: how many vector cores it may use, from `usual` down.
std::unique_ptr<Choices> ChoicesOfCores(const std::string& op, const Problem& problem, const Platform& platform,
                                        int usual);

/// $KUKRI_CACHE_DIR, else $XDG_CACHE_HOME/kukri, else ~/.cache/kukri.
std::optional<std::filesystem::path> CacheRoot();

/// The settings that were tuned, by device and problem. docs/tuning.md describes the file.
class TuningCache {
public:
    static std::optional<std::filesystem::path> Path();
    /// Empty if there is no file. Throws std::runtime_error if it is damaged, unreadable or of a later version.
    static TuningCache Read(const std::filesystem::path& path);
    /// The file as it was at this process's first call. A bad one is reported once, and counts as empty.
    static const TuningCache& OfProcess();

    bool Empty() const { return entries_.empty(); }
    /// Or null.
    const Settings* Find(const std::string& key) const;
    void Set(const std::string& key, const Settings& settings) { entries_[key] = settings; }
    std::string Text() const;

    static std::string Key(const Platform& platform, const Choices& choices);

private:
    std::map<std::string, Settings, std::less<>> entries_;
};

} // namespace kukri::ops
