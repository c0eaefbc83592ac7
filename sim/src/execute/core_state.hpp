// What instructions leave behind for later ones: flags, registers and the TPipe's books.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/tensor.hpp"
#include "runtime/buffers.hpp"

namespace kukri::sim {

constexpr int kEventCount = static_cast<int>(AscendC::HardEvent::MAX);
constexpr int kEventIds = 8;
constexpr int kCrossCoreIds = 16;

/// A cross-core flag that several cores raise together: round k is complete after the k-th set of each.
class Rendezvous {
public:
    void Arrive(int64_t round, int64_t participants)
    {
        if (round - completed_ == static_cast<int64_t>(arrivals_.size())) arrivals_.push_back(0);
        ++arrivals_[round - completed_];
        if (arrivals_.front() < participants) return;
        arrivals_.erase(arrivals_.begin());
        ++completed_;
    }

    int64_t Completed() const { return completed_; }

private:
    int64_t completed_ = 0;
    std::vector<int64_t> arrivals_; // of the rounds still open
};

using CrossCoreFlags = std::array<Rendezvous, kCrossCoreIds>;

struct BlockSignals {
    CrossCoreFlags amongVectors, toVectors, toCube;
};

struct GridSignals {
    CrossCoreFlags amongCubes, amongVectors;
};

/// The geometry register of the 3D load.
struct ImageRegister {
    int64_t height = 0, width = 0;
    int64_t left = 0, right = 0, top = 0, bottom = 0;
};

struct PipeState {
    struct Slot {
        AscendC::TBuffAddr address;
        bool allocated = false;
        int8_t forwardId = -1, releaseId = -1; // events that are set and not yet awaited
    };
    struct Queue {
        AscendC::HardEvent forward, release;
        int32_t depth;
        std::vector<Slot> slots;
        size_t next = 0;
        std::vector<Slot*> queued;
    };

    bool open = false;
    int blocks = 0;
    std::array<int64_t, kMemoryCount> cursors{};
    std::array<std::bitset<kEventIds>, kEventCount> claimedIds{};
    std::vector<Queue> queues;
};

struct CoreState {
    std::array<std::bitset<kEventIds>, kEventCount> flags{};
    std::array<std::array<int64_t, kCrossCoreIds>, 3> crossCoreSets{}; // by mode
    std::array<int64_t, kCrossCoreIds> crossCoreWaits{};
    /// One for each 16 x 16 fractal of L0C: set when it is ready to be stored.
    std::bitset<CapacityOf(Memory::L0C) / 1024> unitFlags;
    std::array<ImageRegister, 2> images{};
    uint64_t loadPadding = 0;
    PipeState pipe;
};

} // namespace kukri::sim
