// What all cores share: L2, and the channels of HBM. Each serves requests in their order of arrival, at its own rate.
#pragma once

#include "kukri/sim/chip.hpp"
#include "timing/l2_cache.hpp"
#include "timing/trace.hpp"

namespace kukri::sim::timing {

/// A few requests that one pipe makes together. Each lies within a line.
struct Batch {
    static constexpr int kCapacity = 16;

    std::array<uint64_t, kCapacity> addresses;
    std::array<uint32_t, kCapacity> sizes;
    int count = 0;
    int64_t bytes = 0;
};

struct Traffic {
    double bytes = 0, readBytes = 0, hitBytes = 0, hbmBytes = 0;
};

class MemorySystem {
public:
    MemorySystem(const Chip& chip, L2Cache& l2);

    /// Returns when the last request is answered. The core's own path has delivered them by `delivered`.
    double Serve(double now, double delivered, const Batch& batch, const Transfer& transfer, uint32_t core, Line& line);

    Traffic traffic;

private:
    /// The last request for a line.
    struct Recent {
        uint64_t line = UINT64_MAX;
        double time = 0, arrives = 0;
        uint32_t core = 0;
    };

    static constexpr int kRecentBits = 15;

    Recent& RecentOf(uint64_t line) { return recent_[line * 0x9E3779B97F4A7C15U >> (64 - kRecentBits)]; }

    /// Returns when the line's channel has done `cycles` of the whole HBM's work.
    double UseChannel(uint64_t line, double now, double cycles);

    L2Cache& l2_;
    int lineBits_;
    // In cycles; the first three for each byte.
    double l2Byte_, readByte_, writeByte_, hit_, miss_, window_, l2Collision_, hbmCollision_;
    double lineBytes_, burstBytes_;
    double l2Free_ = 0;
    std::vector<double> channelFree_;
    std::vector<Recent> recent_;
};

} // namespace kukri::sim::timing
