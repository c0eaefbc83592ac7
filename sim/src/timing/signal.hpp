// An event for which any pipe of any core can wait. The run finds who waits for whom, and the replay finds when.
#pragma once

#include <cstdint>
#include <vector>

namespace kukri::sim::timing {

struct Signal {
    Signal* joint = nullptr; ///< the signal that this one has become a part of
    int senders = 1;         ///< that have yet to raise it
    int lane = -1;           ///< of the last one
    double time = 0;
    std::vector<uint32_t> waiters;
};

/// The signal that is complete when both are. Either may be null.
inline Signal* Join(Signal* whole, Signal* part)
{
    if (whole == nullptr || part == nullptr) return part;
    part->joint = whole;
    ++whole->senders;
    return whole;
}

} // namespace kukri::sim::timing
