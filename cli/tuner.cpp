#include "tuner.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "files.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/profile.hpp"
#include "measure.hpp"

namespace kukri::cli {
namespace {

using ops::Settings;

class Search {
    using Clock = std::chrono::steady_clock;

public:
    Search(const ops::Call& call, const ops::Choices& choices, double seconds,
           const std::function<void(double)>& progress)
        : call_(call),
          choices_(choices),
          seconds_(seconds),
          progress_(progress),
          data_(call),
          execution_(call, data_.inputs, data_.outputs)
    {
    }

    TuningResult Run()
    {
        const std::vector<Settings> seeds = choices_.Seeds();
        for (const Settings& seed : seeds) {
            if (tried_.empty() || Spent() < 0.4) Try(seed);
        }
        for (const Settings* from = Unexplored(); from != nullptr && Spent() < 1; from = Unexplored()) Explore(*from);

        TuningResult result{ranked_.begin()->second, tried_.at(seeds[0]), ranked_.begin()->first, tried_.size()};
        if (!IsModelled()) result = Rematch(seeds[0]);
        Verify(result.settings);
        return result;
    }

private:
    /// The search goes on from this many of the best.
    static constexpr size_t kFront = 4;

    bool IsModelled() const { return call_.GetPlatform().chip != nullptr; }
    double Spent() const
    {
        return std::chrono::duration<double>(Clock::now() - start_).count() / std::max(seconds_, 1e-9);
    }

    void Configure(ops::Execution& execution, const Settings& settings)
    {
        choices_.Apply(settings, tiling_);
        execution.Retile(tiling_);
    }

    void Try(const Settings& settings)
    {
        if (tried_.count(settings) > 0) return;
        Configure(execution_, settings);
        const double microseconds = IsModelled() ? Model() : 1e6 * TimeInterleaved({[&] { execution_.Run(); }}, 0)[0];
        tried_.emplace(settings, microseconds);
        ranked_.emplace(microseconds, settings);
        progress_(std::min(Spent(), 1.0));
    }

    double Model()
    {
        if (!needsData_) {
            const sim::ProfileScope scope({/*timingOnly=*/true});
            execution_.Run();
            const auto& kernels = scope.Kernels();
            needsData_ = std::any_of(kernels.begin(), kernels.end(), std::mem_fn(&sim::KernelProfile::dependsOnData));
            if (!needsData_) return scope.TimeUs();
        }
        const sim::ProfileScope scope;
        execution_.Run();
        return scope.TimeUs();
    }

    const Settings* Unexplored() const
    {
        auto entry = ranked_.begin();
        for (size_t place = 0; place < kFront && entry != ranked_.end(); ++place, ++entry) {
            if (explored_.count(entry->second) == 0) return &entry->second;
        }
        return nullptr;
    }

    /// A new best ends this early, as its own neighbours are the better bet.
    void Explore(const Settings& from)
    {
        const double best = ranked_.begin()->first;
        for (const Settings& near : choices_.Near(from)) {
            if (Spent() >= 1 || ranked_.begin()->first < 0.99 * best) return;
            Try(near);
        }
        explored_.insert(from);
    }

    /// The best of many noisy times flatters. So the front runs again, in turns with the untuned one, and must beat it
    /// clearly.
    TuningResult Rematch(const Settings& untuned)
    {
        constexpr double kClearly = 0.97;
        std::vector<const Settings*> finalists{&untuned};
        for (auto entry = ranked_.begin(); entry != ranked_.end() && finalists.size() <= kFront; ++entry) {
            if (entry->second != untuned) finalists.push_back(&entry->second);
        }
        std::vector<ops::Tiling> tilings(finalists.size(), tiling_);
        std::vector<std::function<void()>> contenders;
        for (size_t i = 0; i < finalists.size(); ++i) {
            choices_.Apply(*finalists[i], tilings[i]);
            contenders.emplace_back([&, i] {
                execution_.Retile(tilings[i]);
                execution_.Run();
            });
        }
        const std::vector<double> times = TimeInterleaved(contenders, std::min(0.2, seconds_ / 50));
        size_t winner = std::min_element(times.begin(), times.end()) - times.begin();
        if (times[winner] > kClearly * times[0]) winner = 0;
        return {*finalists[winner], 1e6 * times[0], 1e6 * times[winner], tried_.size()};
    }

    /// In memory of its own, where no earlier result lies.
    void Verify(const Settings& settings)
    {
        data_.Spoil();
        ops::Execution execution(call_, data_.inputs, data_.outputs);
        Configure(execution, settings);
        execution.Run();
        execution.Fetch();
        data_.Verify("the tuned " + call_.Op().name);
    }

    const Clock::time_point start_ = Clock::now();
    const ops::Call& call_;
    const ops::Choices& choices_;
    double seconds_;
    const std::function<void(double)>& progress_;
    BenchmarkData data_;
    ops::Execution execution_;
    ops::Tiling tiling_ = call_.GetTiling();
    bool needsData_ = false;
    std::map<Settings, double> tried_;
    std::multimap<double, Settings> ranked_;
    std::set<Settings> explored_;
};

/// The system lets go of it when its process dies.
class FileLock {
public:
    explicit FileLock(const std::string& path) : descriptor_(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666))
    {
        if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0) return;
        const std::string reason = std::strerror(errno);
        if (descriptor_ >= 0) close(descriptor_);
        throw std::runtime_error(Concat("cannot lock ", path, ": ", reason));
    }
    ~FileLock() { close(descriptor_); }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

private:
    int descriptor_;
};

} // namespace

TuningResult Tune(const ops::Call& call, const ops::Choices& choices, double seconds,
                  const std::function<void(double)>& progress)
{
    return Search(call, choices, seconds, progress).Run();
}

void StoreTuning(const std::filesystem::path& path, const std::string& key, const Settings& settings)
{
    const FileLock lock(path.string() + ".lock");
    ops::TuningCache cache = ops::TuningCache::Read(path);
    cache.Set(key, settings);
    const std::string text = cache.Text();
    OutputFile file(path);
    file.Write(text.data(), text.size());
    file.Commit();
}

} // namespace kukri::cli
