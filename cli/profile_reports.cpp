#include "profile_reports.hpp"

#include <CLI/CLI.hpp>
#include <fstream>

#include "kukri/sim/profile.hpp"

namespace kukri::cli {
namespace {

// In the order of sim::ReportFormat.
constexpr const char* kFormats[] = {"json", "trace", "html"};

/// A last line without its end was cut short.
std::vector<std::string> LinesOf(const driver::Path& path)
{
    std::vector<std::string> lines;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line) && !file.eof();) lines.push_back(std::move(line));
    return lines;
}

} // namespace

void ProfileRequest::AddOptions(CLI::App& app)
{
    app.add_option("--json", paths[0], "Write every kernel's figures to this file");
    app.add_option("--trace", paths[1], "Write a trace for Perfetto");
    app.add_option("--html", paths[2], "Write a page with the timeline, a roofline and the annotated source");
    app.add_flag("--timing-only", timingOnly, "Move no data: much faster, but the program's results are meaningless");
    app.add_flag("--cold-l2", coldCache, "Empty L2 before every launch, not only before the first");
}

ProfileReports::ProfileReports(const ProfileRequest& request, driver::Path directory)
    : request_(request), directory_(std::move(directory))
{
    std::string words = std::string(request.timingOnly ? "timing-only " : "") + (request.coldCache ? "cold-l2 " : "");
    for (size_t i = 0; i < files_.size(); ++i) {
        if (request.paths[i].empty()) continue;
        if (std::count(request.paths.begin(), request.paths.end(), request.paths[i]) > 1)
            throw std::invalid_argument("two reports would go to " + request.paths[i]);
        files_[i].emplace(request.paths[i]);
        words.append(kFormats[i]).append(" ");
    }
    create_directory(directory_);
    setenv("KUKRI_PROFILE", directory_.c_str(), 1);
    setenv("KUKRI_PROFILE_OPTIONS", words.c_str(), 1);
}

void ProfileReports::Commit(int programStatus)
{
    for (size_t i = 0; i < files_.size(); ++i) {
        if (!files_[i]) continue;
        const std::string text = sim::Report(static_cast<sim::ReportFormat>(i), LinesOf(directory_ / kFormats[i]));
        files_[i]->Write(text.data(), text.size());
        files_[i]->Commit();
    }
    const std::vector<std::string> times = LinesOf(directory_ / "times");
    double total = 0;
    for (const std::string& time : times) total += std::stod(time);
    if (times.empty()) std::fputs("kukri: note: no kernel ran to its end, so there is nothing to profile\n", stderr);
    if (times.size() > 1) std::fprintf(stderr, "%zu launches: %.2f us in all, modelled\n", times.size(), total);
    if (request_.timingOnly && programStatus != 0)
        std::fputs(
            "kukri: note: with --timing-only no result is computed, so a program that checks its results fails\n",
            stderr);
}

} // namespace kukri::cli
