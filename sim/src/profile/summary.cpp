// A kernel's profile, for a terminal.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "kukri/sim/printable.hpp"
#include "kukri/sim/profile.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

template <class... Values>
std::string Printed(const char* format, Values... values)
{
    char text[256];
    std::snprintf(text, sizeof text, format, values...);
    return text;
}

std::string Place(const SourceLine& line) { return Concat(Printable(line.file), ':', line.line); }

/// A wait deep in a helper is known by its outermost callers too.
std::string Places(const LineProfile& line)
{
    std::string text = line.stack.empty() ? "(build with -g to see the line)" : Place(line.stack[0]);
    const auto elsewhere = std::find_if(line.stack.begin(), line.stack.end(),
                                        [&](const SourceLine& caller) { return caller.file != line.stack[0].file; });
    if (line.stack.size() > 1) text += ", from " + Place(elsewhere != line.stack.end() ? *elsewhere : line.stack[1]);
    return text;
}

std::string Totals(const KernelProfile& kernel)
{
    const double seconds = kernel.timeUs * 1e-6;
    std::string text =
        Printed("  cube     %.1f%% of peak, %.1f TFLOP/s\n", 100 * kernel.CubeShare(), kernel.flops / seconds / 1e12);
    if (kernel.flops == 0) text.clear();
    text += Printed("  memory   %.1f%% of HBM's peak bandwidth; the cores move %.3f TB/s, and %.0f%% of reads hit L2\n",
                    100 * kernel.BandwidthShare(), kernel.gmBytes / seconds / 1e12, 100 * kernel.l2HitRate);
    text += Printed("  cores    %d of %d; fastest %.2f us, mean %.2f, slowest %.2f\n", kernel.coresUsed,
                    kernel.coresAvailable, kernel.fastestCoreUs, kernel.meanCoreUs, kernel.slowestCoreUs);
    for (const BufferUse& buffer : kernel.buffers) {
        text += Printed("%s%s %.4g of %.4g KiB%s", &buffer == &kernel.buffers.front() ? "  buffers  " : "",
                        buffer.name.c_str(), buffer.peakBytes / 1024.0, buffer.capacity / 1024.0,
                        &buffer == &kernel.buffers.back() ? "\n" : ", ");
    }
    return text;
}

std::string Pipes(const KernelProfile& kernel)
{
    constexpr int kBar = 30;
    const auto busiest = std::max_element(kernel.pipes.begin(), kernel.pipes.end(),
                                          [](auto& a, auto& b) { return a.busyUs < b.busyUs; });
    std::string text = Printed("  %-12s %12s %12s\n", "pipe", "busy us", "stalled us");
    for (const PipeProfile& pipe : kernel.pipes) {
        const double share = pipe.busyUs / kernel.timeUs;
        text += Printed("  %-12s %12.2f %12.2f  %-*s %3.0f%%%s\n", pipe.name.c_str(), pipe.busyUs, pipe.stallUs, kBar,
                        std::string(std::lround(share * kBar), '#').c_str(), 100 * share,
                        &pipe == &*busiest ? "  busiest" : "");
    }
    return text;
}

std::string Stalls(const KernelProfile& kernel)
{
    constexpr size_t kShown = 4;
    std::vector<const LineProfile*> lines;
    for (const LineProfile& line : kernel.lines) {
        if (line.stallUs > 0.01 * kernel.timeUs) lines.push_back(&line);
    }
    std::stable_sort(lines.begin(), lines.end(), [](auto* a, auto* b) { return a->stallUs > b->stallUs; });
    lines.resize(std::min(lines.size(), kShown));
    std::string text = lines.empty() ? "" : "  longest stalls\n";
    for (const LineProfile* line : lines)
        text += Concat(Printed("  %-12s %25.2f  ", line->pipe.c_str(), line->stallUs), line->call, " at ",
                       Places(*line), '\n');
    return text;
}

} // namespace

std::string Summary(const KernelProfile& kernel)
{
    std::string text =
        Concat(Printable(kernel.name), "<<<", kernel.blocks, ">>>: ", Printed("%.2f", kernel.timeUs),
               " us, modelled for the ", Printable(kernel.chip), '\n', Totals(kernel), Pipes(kernel), Stalls(kernel));
    for (const Advice& advice : kernel.advice) {
        const bool placed = advice.line >= 0 && !kernel.lines[advice.line].stack.empty();
        text += Concat("  advice   ", placed ? Place(kernel.lines[advice.line].stack[0]) + ": " : "", advice.kind, ": ",
                       advice.text, '\n');
    }
    if (kernel.dependsOnData)
        text += "  warning  the kernel read data that --timing-only does not compute, so this time may be wrong\n";
    return text;
}

} // namespace kukri::sim
