#include "profile/profiler.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "json.hpp"
#include "kukri/sim/interrupt.hpp"
#include "profile/digest.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

/// $KUKRI_PROFILE_OPTIONS is a list of words.
bool Wants(const char* word)
{
    const char* words = std::getenv("KUKRI_PROFILE_OPTIONS");
    return words != nullptr && std::strstr(words, word) != nullptr;
}

/// A report that lacked a kernel would mislead.
void Append(const std::string& directory, const char* name, const std::string& line)
{
    const std::string path = Concat(directory, '/', name);
    FILE* file = std::fopen(path.c_str(), "a");
    const bool written = file != nullptr && std::fprintf(file, "%s\n", line.c_str()) >= 0;
    if (file != nullptr && std::fclose(file) == 0 && written) return;
    std::fprintf(stderr, "kukri: error: cannot write %s: %s\n", path.c_str(), std::strerror(errno));
    std::_Exit(2);
}

/// The one that the environment asks for outlives the program's static destructors, which may free device memory.
Profiler*& Current()
{
    static Profiler* profiler = [] {
        const char* directory = std::getenv("KUKRI_PROFILE");
        return directory == nullptr || *directory == '\0'
                   ? nullptr
                   : new Profiler({Wants("timing-only"), Wants("cold-l2"), Wants("trace") || Wants("html")}, directory);
    }();
    return profiler;
}

} // namespace

ProfileScope::ProfileScope(const ProfileOptions& options)
    : profiler_(std::make_unique<Profiler>(options, "")), outer_(std::exchange(Current(), profiler_.get()))
{
}
ProfileScope::~ProfileScope() { Current() = outer_; }
const std::vector<KernelProfile>& ProfileScope::Kernels() const { return profiler_->kernels; }
double ProfileScope::TimeUs() const { return profiler_->totalUs; }

Profiler::Lock::Lock() : profiler_(Current())
{
    if (profiler_ != nullptr) lock_ = std::unique_lock(profiler_->mutex_);
}

timing::Recording Profiler::Begin(const LaunchConfig& config)
{
    timing::Recording recording{CurrentChip(), options.timingOnly ? &known_ : nullptr};
    recording.trace.cores.resize(CoreId{config.blocks, true, 0}.Index());
    return recording;
}

void Profiler::Finish(timing::Recording& recording, const LaunchConfig& config, const Program& program)
{
    const Chip& chip = recording.chip;
    if (std::exchange(chip_, &chip) != &chip || options.coldCache)
        l2_.emplace(chip.l2Bytes / static_cast<uint64_t>(chip.timing.global.lineBytes));
    const std::optional<size_t> spans =
        options.timeline && timelinesLeft_ > 0 ? std::optional(spansLeft_ / 2) : std::nullopt;
    const auto replayed = Replay(recording.trace, config, chip, *l2_, spans);
    if (InterruptScope::Requested()) return;
    KernelProfile kernel = Digest(recording.trace, replayed, chip);
    kernel.name = program.name.empty() ? "kernel" : program.name;
    kernel.blocks = config.blocks;

    int64_t instructions = 0;
    for (const LineProfile& line : kernel.lines) instructions += line.count;
    const std::string work = Concat(kernel.name, ' ', config.blocks, ' ', instructions);
    const auto [first, last] = shown_.equal_range(work);
    const bool novel =
        std::none_of(first, last, [&](const auto& shown) { return std::abs(kernel.timeUs / shown.second - 1) < 0.01; });
    if (novel) shown_.emplace(work, kernel.timeUs);
    timelinesLeft_ -= spans ? 1 : 0;
    for (const Lane& lane : kernel.timeline) spansLeft_ -= std::min(spansLeft_, lane.spans.size());
    if (!directory_.empty()) Publish(kernel, novel);
    totalUs += kernel.timeUs;
    if (directory_.empty()) kernels.push_back(std::move(kernel));
}

/// A loop of launches is shown once.
void Profiler::Publish(const KernelProfile& kernel, bool novel) const
{
    std::fflush(stdout);
    if (novel) std::fputs(Summary(kernel).c_str(), stderr);
    for (const auto& [format, name] :
         {std::pair(ReportFormat::Json, "json"), {ReportFormat::Trace, "trace"}, {ReportFormat::Html, "html"}}) {
        if (!Wants(name) || (format == ReportFormat::Html && !novel)) continue;
        Append(directory_, name, ReportPart(format, kernel, totalUs));
    }
    Append(directory_, "times", json::Of(kernel.timeUs));
}

bool Profiler::OnTransfer(uint64_t dst, uint64_t src, uint64_t dstBytes, uint64_t srcBytes)
{
    const std::optional<Allocation> allocation = FindAllocation(dst);
    const bool moves = !options.timingOnly || (known_.Has(src, src + srcBytes) &&
                                               (dstBytes <= timing::KnownGlobal::kLargestUpload || !allocation));
    if (!allocation) return moves;
    known_.Set(dst, dst + dstBytes, moves);
    // The host's copies pass L2 by.
    if (l2_) {
        const auto lineBytes = static_cast<uint64_t>(chip_->timing.global.lineBytes);
        const uint64_t begin = dst - allocation->address + allocation->physical;
        for (uint64_t line = begin / lineBytes; line * lineBytes < begin + dstBytes; ++line) l2_->Drop(line);
    }
    return moves;
}

} // namespace kukri::sim
