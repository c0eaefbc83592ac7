// The history of one pipe, in bounded memory: its first spans exactly, and its occupancy in bins that widen as needed.
#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace kukri::sim::timing {

class LaneHistory {
public:
    struct Span {
        double start, end;
        int32_t line, heldBy;
        bool stall;
    };

    explicit LaneHistory(size_t room) : room_(room) {}

    void Add(const Span& span)
    {
        if (span.end <= span.start) return;
        spans.size() < room_ ? spans.push_back(span) : void(exactUntil = std::min(exactUntil, span.start));
        if (span.stall) return;
        for (; span.end >= binCycles * bins.size(); binCycles *= 2) {
            for (size_t i = 0; i < bins.size(); ++i) bins[i] = 2 * i < bins.size() ? bins[2 * i] + bins[2 * i + 1] : 0;
        }
        for (auto bin = static_cast<size_t>(span.start / binCycles); bin * binCycles < span.end; ++bin) {
            bins[bin] += std::min(span.end, (bin + 1) * binCycles) - std::max(span.start, bin * binCycles);
        }
    }

    std::vector<Span> spans;
    double exactUntil = INFINITY;
    std::array<double, 512> bins{}; ///< busy cycles
    double binCycles = 16;

private:
    size_t room_;
};

} // namespace kukri::sim::timing
