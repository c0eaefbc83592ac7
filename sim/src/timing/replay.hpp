// The discrete-event model. The scalar unit feeds a short queue for each pipe, and a pipe works through its queue until
// a flag holds it. Only memory is shared, so a core runs ahead of the others as far as its next request to GM; those
// requests are the events, and are served in order of time.
#pragma once

#include <optional>

#include "kukri/sim/launch.hpp"
#include "timing/memory_system.hpp"
#include "timing/timeline.hpp"

namespace kukri::sim::timing {

/// One physical core, over all the blocks that it ran. Times are in cycles.
struct CoreTimes {
    bool cube;
    int number; ///< among those of its kind
    double active = 0;
    std::array<double, kPipeCount> busy{}, stall{};
    std::vector<LaneHistory> lanes = {}; ///< by pipe; empty without a timeline
};

struct Replayed {
    double cycles = 0;
    std::vector<CoreTimes> cores; ///< lane i is pipe i % kPipeCount of core i / kPipeCount
    Traffic traffic;
    double flops = 0, cubeCycles = 0, vectorOperations = 0;
};

/// Adds each line's times to the trace. With `spans`, keeps a timeline that has about so many.
Replayed Replay(Trace& trace, const LaunchConfig& config, const Chip& chip, L2Cache& l2, std::optional<size_t> spans);

} // namespace kukri::sim::timing
