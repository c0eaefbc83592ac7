// kukri tune: finds each case's quickest configuration, and keeps it for later calls.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "cases.hpp"
#include "commands.hpp"
#include "files.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/simd/isa.hpp"
#include "tuner.hpp"

namespace kukri::cli {
namespace {

struct Request {
    Cases cases;
    double seconds = 20;
};

/// On a terminal only.
class ProgressBar {
public:
    explicit ProgressBar(size_t cases) : cases_(cases) {}
    ~ProgressBar() { Erase(); }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// `share` is of the current case.
    void Draw(double share) const
    {
        constexpr size_t kWidth = 40;
        const double done = (static_cast<double>(finished_) + share) / static_cast<double>(cases_);
        std::string bar(static_cast<size_t>(done * kWidth), '#');
        bar.resize(kWidth, '.');
        if (shown_)
            std::fprintf(stderr, "\r[%s] %3.0f%%, case %zu of %zu", bar.c_str(), 100 * done, finished_ + 1, cases_);
    }

    void FinishCase()
    {
        ++finished_;
        Erase();
    }

private:
    void Erase() const
    {
        if (shown_) std::fputs("\r\033[K", stderr);
    }

    bool shown_ = isatty(STDERR_FILENO) != 0;
    size_t cases_, finished_ = 0;
};

/// Throws now what storing a result would throw after the search.
std::filesystem::path UsableCache()
{
    const std::optional<std::filesystem::path> path = ops::TuningCache::Path();
    if (!path) throw std::runtime_error("there is no place for the tuning cache; set KUKRI_CACHE_DIR");
    try {
        ops::TuningCache::Read(*path);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(Concat(error.what(), "; it is left as it is, so mend it or move it away"));
    }
    std::error_code reportedBelow;
    create_directories(path->parent_path(), reportedBelow);
    const OutputFile neverCommitted(*path);
    return *path;
}

void PrintTitle(const Cases& cases)
{
    const ops::Call call = cases.CallFor(cases.shapes[0], cases.types[0]);
    call.GetChoices();
    const ops::Platform& platform = call.GetPlatform();
    const std::string where =
        platform.chip != nullptr
            ? Concat(sim::Printable(platform.chip->Label()), " (times are modelled, with L2 cold)")
            : (platform.card != nullptr ? platform.card->name
                                        : Concat(simd::ActiveIsa(), ", threads: ", platform.cores));
    std::printf("%s on %s, %s\n", cases.op->name.c_str(), cases.target.name.c_str(), where.c_str());
    Cases::PrintHeading();
    std::printf(" %13s %12s %7s %6s\n", "untuned (us)", "tuned (us)", "ratio", "tried");
    std::fflush(stdout);
}

void Run(Request& request)
{
    using Clock = std::chrono::steady_clock;
    const std::filesystem::path cache = UsableCache();
    Cases& cases = request.cases;
    cases.Resolve();
    PrintTitle(cases);

    const size_t count = cases.shapes.size() * cases.types.size();
    ProgressBar bar(count);
    double logSum = 0, largest = 1;
    for (const NamedSizes& shape : cases.shapes) {
        const Clock::time_point start = Clock::now();
        size_t typesLeft = cases.types.size();
        for (const ops::DType type : cases.types) {
            const double left = request.seconds - std::chrono::duration<double>(Clock::now() - start).count();
            const ops::Call call = cases.CallFor(shape, type);
            const std::unique_ptr<ops::Choices> choices = call.GetChoices();
            bar.Draw(0);
            const TuningResult result =
                Tune(call, *choices, left / static_cast<double>(typesLeft--), [&](double share) { bar.Draw(share); });
            StoreTuning(cache, ops::TuningCache::Key(call.GetPlatform(), *choices), result.settings);
            bar.FinishCase();

            const double ratio = result.tunedUs > 0 ? result.untunedUs / result.tunedUs : 1;
            logSum += std::log(ratio);
            largest = std::max(largest, ratio);
            cases.PrintRow(shape, type);
            std::printf(" %13.2f %12.2f %7.3f %6zu\n", result.untunedUs, result.tunedUs, ratio, result.tried);
            PrintIndented(choices->Source(result.settings));
            std::fflush(stdout);
        }
    }
    if (count > 1)
        std::printf("Untuned over tuned: %.3f in geometric mean, and at most %.3f.\n",
                    std::exp(logSum / static_cast<double>(count)), largest);
    std::printf("Verified, and stored in %s\n", sim::Printable(cache.string()).c_str());
}

} // namespace

void AddTuneCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command =
        *app.add_subcommand("tune", "Find an operator's quickest configuration, and keep it for later calls");
    request->cases.AddOptions(command);
    command
        .add_option("--seconds", request->seconds, "How long to search on each shape, for all its types (default: 20)")
        ->check(CLI::Range(0.0, 86400.0));
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
