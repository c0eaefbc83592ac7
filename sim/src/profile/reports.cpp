// A kernel's profile as JSON, as a trace for Perfetto, and as the data of the page in report.html.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <utility>

#include "json.hpp"
#include "kukri/sim/profile.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

using json::Array;
using json::Object;

constexpr std::string_view kPage[] = {
#include "report.inc"
};

Object ToJson(const LineProfile& line)
{
    return Object()
        .Add("call", line.call)
        .Add("pipe", line.pipe)
        .Add("count", line.count)
        .Add("busy_us", line.busyUs)
        .Add("stall_us", line.stallUs)
        .Add("stack", json::Places(line.stack));
}

Object ToJson(const Advice& advice, const KernelProfile& kernel)
{
    Object object;
    object.Add("kind", advice.kind).Add("message", advice.text);
    return json::AddPlace(object, advice.line < 0 ? std::vector<SourceLine>() : kernel.lines[advice.line].stack);
}

Object ToJson(const KernelProfile& kernel)
{
    Object pipes, buffers, cores, object;
    for (const PipeProfile& pipe : kernel.pipes)
        pipes.Add(pipe.name, Object().Add("busy_us", pipe.busyUs).Add("stall_us", pipe.stallUs));
    for (const BufferUse& buffer : kernel.buffers)
        buffers.Add(buffer.name, Object().Add("peak_bytes", buffer.peakBytes).Add("capacity", buffer.capacity));
    cores.Add("used", kernel.coresUsed).Add("available", kernel.coresAvailable).Add("fastest_us", kernel.fastestCoreUs);
    cores.Add("mean_us", kernel.meanCoreUs).Add("slowest_us", kernel.slowestCoreUs);
    object.Add("name", kernel.name).Add("time_us", kernel.timeUs).Add("pipes", pipes).Add("chip", kernel.chip);
    object.Add("blocks", kernel.blocks).Add("cores", cores).Add("buffers", buffers);
    object.Add("flops", kernel.flops)
        .Add("cube_share", kernel.CubeShare())
        .Add("vector_operations", kernel.vectorOperations);
    object.Add("gm_bytes", kernel.gmBytes)
        .Add("hbm_bytes", kernel.hbmBytes)
        .Add("bandwidth_share", kernel.BandwidthShare());
    object.Add("l2_hit_rate", kernel.l2HitRate).Add("depends_on_data", kernel.dependsOnData);
    object.Add("advice", Array(kernel.advice, [&](const Advice& advice) { return ToJson(advice, kernel); }));
    return object.Add("lines", Array(kernel.lines, [](const LineProfile& line) { return ToJson(line); }));
}

/// The Trace Event format. A core is a process and a pipe is a thread; the kernels themselves are process 0.
class TraceWriter {
public:
    TraceWriter(const KernelProfile& kernel, double startUs) : kernel_(kernel), startUs_(startUs) {}

    std::string Write()
    {
        Name("process_name", {0, 0}, "kernels (modelled for the " + kernel_.chip + ')');
        Slice({0, 0}, kernel_.name, "kernel", 0, kernel_.timeUs, Object().Add("blocks", kernel_.blocks));
        for (const Lane& lane : kernel_.timeline) WriteLane(lane);
        return std::move(events_);
    }

private:
    using Track = std::pair<int, int>;

    /// The same in every kernel.
    static Track TrackOf(const Lane& lane)
    {
        const int process = (lane.core[0] == 'c' ? 1 : 1001) + std::stoi(lane.core.substr(lane.core.find(' ')));
        return {process,
                process * 100 +
                    static_cast<int>(std::string_view(" S MTE2 MTE1 M V FIX MTE3 ").find(' ' + lane.pipe + ' '))};
    }

    void WriteLane(const Lane& lane)
    {
        const Track track = TrackOf(lane);
        Name("process_name", track, lane.core);
        Name("thread_name", track, lane.pipe);
        for (const Lane::Span& span : lane.spans) {
            const LineProfile* line = span.line < 0 ? nullptr : &kernel_.lines[span.line];
            Object details;
            if (line != nullptr && !line->stack.empty())
                details.Add("source", Concat(line->stack[0].file, ':', line->stack[0].line));
            const std::string call = line != nullptr ? line->call : (span.stall ? "exit" : "scalar code");
            Slice(track, span.stall ? "stall: " + call : call, span.stall ? "stall" : "busy", span.startUs, span.endUs,
                  details);
            if (span.heldBy >= 0) Arrow(kernel_.timeline[span.heldBy], track, span);
        }
        for (size_t i = 0; i < lane.occupancy.size(); ++i) {
            const double start = std::max(i * lane.binUs, lane.exactUntilUs);
            const double end = std::min((i + 1) * lane.binUs, kernel_.timeUs);
            if (start < end && lane.occupancy[i] > 0)
                Slice(track, Concat(std::lround(100 * lane.occupancy[i]), "% busy"), "summary", start, end, {});
        }
    }

    /// From the last work of the lane that ended the stall. Each end of an arrow must lie within a slice.
    void Arrow(const Lane& from, Track to, const Lane::Span& stall)
    {
        const auto after = std::partition_point(from.spans.begin(), from.spans.end(), [&](const Lane::Span& span) {
            return span.startUs < stall.endUs - kInset;
        });
        if (after == from.spans.begin() || stall.endUs > from.exactUntilUs) return;
        const std::string id = Concat(json::Of(startUs_), '/', ++arrows_);
        const double arrives = std::max(stall.startUs, stall.endUs - kInset);
        const double leaves = std::max(after[-1].startUs, std::min(after[-1].endUs - kInset, arrives - kInset));
        Append(Event("s", TrackOf(from), "flag", leaves).Add("cat", "flag").Add("id", id));
        Append(Event("f", to, "flag", arrives).Add("cat", "flag").Add("id", id).Add("bp", "e"));
    }

    /// Viewers count in whole nanoseconds, and slices that touch must not come to overlap.
    double Stamp(double us) const { return std::round((startUs_ + us) * 1e3) / 1e3; }

    Object Event(const char* phase, Track track, const std::string& name, double us) const
    {
        return Object()
            .Add("ph", phase)
            .Add("pid", track.first)
            .Add("tid", track.second)
            .Add("name", name)
            .Add("ts", Stamp(us));
    }

    void Name(const char* what, Track track, const std::string& name)
    {
        Append(Event("M", track, what, 0).Add("args", Object().Add("name", name)));
    }

    void Slice(Track track, const std::string& name, const char* category, double start, double end,
               const Object& details)
    {
        Append(Event("X", track, name, start)
                   .Add("dur", std::round((Stamp(end) - Stamp(start)) * 1e3) / 1e3)
                   .Add("cat", category)
                   .Add("args", details));
    }

    void Append(const Object& event) { events_.append(events_.empty() ? "" : ",").append(event.text); }

    static constexpr double kInset = 0.001;

    const KernelProfile& kernel_;
    const double startUs_;
    std::string events_;
    int arrows_ = 0;
};

/// Spans are flat, in nanoseconds: gap since the last, length, line, and -2 for work or else the lane that held it.
Object ToJson(const Lane& lane)
{
    std::vector<int64_t> spans;
    int64_t last = 0;
    for (const Lane::Span& span : lane.spans) {
        const int64_t start = std::llround(span.startUs * 1e3);
        const int64_t end = std::llround(span.endUs * 1e3);
        spans.insert(spans.end(),
                     {start - std::exchange(last, end), end - start, span.line, span.stall ? span.heldBy : -2});
    }
    Object object;
    object.Add("core", lane.core)
        .Add("pipe", lane.pipe)
        .Add("exact_until_us", lane.exactUntilUs)
        .Add("bin_us", lane.binUs);
    object.Add("spans", Array(spans, [](int64_t value) { return value; }));
    return object.Add("occupancy", Array(lane.occupancy, [](float share) { return std::lround(100 * share); }));
}

json::Raw SourceOf(const std::string& path)
{
    constexpr size_t kMostLines = 20000, kLongestLine = 400;
    std::ifstream file(path);
    std::vector<std::string> lines;
    for (std::string line; lines.size() < kMostLines && std::getline(file, line);) {
        if (!line.empty() && line.back() == '\r') line.pop_back();
        for (size_t tab = 0; (tab = line.find('\t', tab)) != line.npos;) line.replace(tab, 1, "    ");
        lines.push_back(line.substr(0, kLongestLine));
    }
    return Array(lines, [](const std::string& line) { return line; });
}

std::string PageData(const KernelProfile& kernel)
{
    std::set<std::string> files;
    for (const LineProfile& line : kernel.lines) {
        for (const SourceLine& place : line.stack) files.insert(place.file);
    }
    Object peaks;
    peaks.Add("cube", kernel.cubePeakFlops)
        .Add("vector", kernel.vectorPeakOperations)
        .Add("hbm", kernel.hbmPeakBytesPerSecond)
        .Add("l2", kernel.l2PeakBytesPerSecond);
    Object data = ToJson(kernel);
    data.Add("peaks", peaks).Add("sources", Array(files, [](const std::string& path) {
                                     return Object().Add("file", path).Add("text", SourceOf(path));
                                 }));
    return data.Add("timeline", Array(kernel.timeline, [](const Lane& lane) { return ToJson(lane); })).text;
}

} // namespace

std::string ReportPart(ReportFormat format, const KernelProfile& kernel, double startUs)
{
    if (format == ReportFormat::Trace) return TraceWriter(kernel, startUs).Write();
    return format == ReportFormat::Html ? PageData(kernel) : ToJson(kernel).text;
}

std::string Report(ReportFormat format, const std::vector<std::string>& parts)
{
    std::string list;
    for (const std::string& part : parts) list.append(list.empty() ? "\n" : ",\n").append(part);
    if (format == ReportFormat::Json) return R"({"version": 1, "modelled": true, "kernels": [)" + list + "]}\n";
    if (format == ReportFormat::Trace) return R"({"displayTimeUnit": "ns", "traceEvents": [)" + list + "]}\n";
    const auto& [page, script] = kPage;
    return Concat(page, R"(<script id="data" type="application/json">[)", list, "]</script>\n<script>\n", script,
                  "</script>\n");
}

} // namespace kukri::sim
