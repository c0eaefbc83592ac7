#include "profile/digest.hpp"

#include <map>

#include "text.hpp"

namespace kukri::sim {
namespace {

using timing::CoreTimes;
using timing::kPipeCount;

// In the order in which data passes through them.
constexpr pipe_t kPipes[] = {PIPE_S, PIPE_MTE2, PIPE_MTE1, PIPE_M, PIPE_V, PIPE_FIX, PIPE_MTE3};

const char* KindOf(bool cube) { return cube ? "cube" : "vector"; }
std::string NameOf(bool cube, pipe_t pipe) { return Concat(KindOf(cube), '.', sim::NameOf(pipe)); }

class Digester {
public:
    Digester(const timing::Trace& trace, const timing::Replayed& replayed, const Chip& chip)
        : trace_(trace), replayed_(replayed), chip_(chip)
    {
        for (const CoreTimes& core : replayed.cores) ++coresOfKind_[core.cube ? 1 : 0];
    }

    KernelProfile Run()
    {
        kernel_.chip = chip_.Label();
        kernel_.timeUs = chip_.Microseconds(replayed_.cycles);
        kernel_.dependsOnData = trace_.dependsOnData;
        AddRates();
        AddCores();
        for (int i = 1; i < kMemoryCount; ++i) {
            const auto memory = static_cast<Memory>(i);
            if (trace_.peakBytes[i] > 0)
                kernel_.buffers.push_back(
                    {Concat(memory), trace_.peakBytes[i], FindGeneration(chip_.arch)->Capacity(memory)});
        }
        AddLines();
        AddTimeline();
        kernel_.advice = Advise(kernel_, totals_, chip_);
        return std::move(kernel_);
    }

private:
    double MeanUs(double cycles, bool cube) const { return chip_.Microseconds(cycles) / coresOfKind_[cube ? 1 : 0]; }

    void AddRates()
    {
        constexpr double kLanes = 128; // of 16 bits
        const double hertz = chip_.clockMhz * 1e6;
        const timing::Traffic& traffic = replayed_.traffic;
        kernel_.flops = replayed_.flops;
        kernel_.cubePeakFlops =
            (replayed_.flops > 0 ? replayed_.flops / replayed_.cubeCycles : 2 * chip_.timing.cube.fp16Macs) *
            chip_.cubeCores * hertz;
        kernel_.vectorOperations = replayed_.vectorOperations;
        kernel_.vectorPeakOperations = kLanes * chip_.vectorCores * hertz;
        kernel_.gmBytes = traffic.bytes;
        kernel_.hbmBytes = traffic.hbmBytes;
        kernel_.hbmPeakBytesPerSecond = chip_.timing.memory.hbmPeakTbS * 1e12;
        kernel_.l2PeakBytesPerSecond = chip_.timing.memory.l2TbS * 1e12;
        kernel_.l2HitRate = traffic.readBytes > 0 ? traffic.hitBytes / traffic.readBytes : 0;
    }

    void AddCores()
    {
        const bool leads = coresOfKind_[1] > 0;
        kernel_.coresUsed = coresOfKind_[leads ? 1 : 0];
        kernel_.coresAvailable = leads ? chip_.cubeCores : chip_.vectorCores;
        kernel_.fastestCoreUs = kernel_.timeUs;
        for (const CoreTimes& core : replayed_.cores) {
            if (core.cube != leads) continue;
            kernel_.fastestCoreUs = std::min(kernel_.fastestCoreUs, chip_.Microseconds(core.active));
            kernel_.slowestCoreUs = std::max(kernel_.slowestCoreUs, chip_.Microseconds(core.active));
            kernel_.meanCoreUs += MeanUs(core.active, leads);
        }
        for (const bool cube : {true, false}) {
            for (const pipe_t pipe : kPipes) {
                PipeProfile times{NameOf(cube, pipe)};
                for (const CoreTimes& core : replayed_.cores) {
                    if (core.cube != cube) continue;
                    times.busyUs += MeanUs(core.busy[pipe], cube);
                    times.stallUs += MeanUs(core.stall[pipe], cube);
                }
                if (times.busyUs > 0) kernel_.pipes.push_back(times);
            }
        }
    }

    /// The compiler may have made several sites of one call.
    void AddLines()
    {
        std::map<std::string, int> known;
        for (const timing::Line& line : trace_.lines) {
            if (line.site == kNoSite) {
                indexOfLine_.push_back(-1);
                continue;
            }
            const LineProfile fresh{Resolve(trace_.sites.Describe(line.site, "").stack), trace_.sites.CallAt(line.site),
                                    NameOf(line.cube, line.pipe)};
            std::string key = fresh.call + fresh.pipe;
            for (const SourceLine& place : fresh.stack) key += place.file + ':' + std::to_string(place.line);
            const auto [found, added] = known.try_emplace(key, kernel_.lines.size());
            if (added) kernel_.lines.push_back(fresh);
            added ? totals_.push_back(line) : totals_[found->second].Add(line);
            LineProfile& merged = kernel_.lines[indexOfLine_.emplace_back(found->second)];
            merged.count += line.count;
            merged.busyUs += MeanUs(line.busy, line.cube);
            merged.stallUs += MeanUs(line.stall, line.cube);
        }
    }

    void AddTimeline()
    {
        std::vector<int> indexOfLane(replayed_.cores.size() * kPipeCount, -1);
        for (size_t i = 0; i < replayed_.cores.size(); ++i) {
            const CoreTimes& core = replayed_.cores[i];
            for (const pipe_t pipe : kPipes) {
                if (core.lanes.empty() || core.busy[pipe] == 0) continue;
                indexOfLane[i * kPipeCount + pipe] = kernel_.timeline.size();
                kernel_.timeline.push_back(LaneOf(core, pipe));
            }
        }
        for (Lane& lane : kernel_.timeline) {
            for (Lane::Span& span : lane.spans) span.heldBy = span.heldBy < 0 ? -1 : indexOfLane[span.heldBy];
        }
    }

    Lane LaneOf(const CoreTimes& core, pipe_t pipe) const
    {
        const timing::LaneHistory& history = core.lanes[pipe];
        Lane lane;
        lane.core = Concat(KindOf(core.cube), ' ', core.number);
        lane.pipe = sim::NameOf(pipe);
        for (const auto& [start, end, line, heldBy, stall] : history.spans)
            lane.spans.push_back({chip_.Microseconds(start), chip_.Microseconds(end),
                                  line < 0 ? -1 : indexOfLine_[line], heldBy, stall});
        lane.exactUntilUs = chip_.Microseconds(std::min(history.exactUntil, replayed_.cycles));
        lane.binUs = chip_.Microseconds(history.binCycles);
        for (size_t i = 0; i < history.bins.size() && i * history.binCycles < replayed_.cycles; ++i)
            lane.occupancy.push_back(history.bins[i] / history.binCycles);
        return lane;
    }

    const timing::Trace& trace_;
    const timing::Replayed& replayed_;
    const Chip& chip_;
    std::array<int, 2> coresOfKind_{}; // vector, cube
    KernelProfile kernel_;
    std::vector<int> indexOfLine_;
    std::vector<timing::Line> totals_;
};

} // namespace

KernelProfile Digest(const timing::Trace& trace, const timing::Replayed& replayed, const Chip& chip)
{
    return Digester(trace, replayed, chip).Run();
}

} // namespace kukri::sim
