// Cuts a copy into the requests that memory sees: one for each line of each burst, or smaller ones for a burst that
// starts off the 32-byte grid.
#pragma once

#include <utility>

#include "execute/units.hpp"
#include "timing/memory_system.hpp"

namespace kukri::sim::timing {

class Requests {
public:
    void Start(const Transfer& transfer, uint64_t address)
    {
        footprint_ = transfer.footprints.data();
        end_ = footprint_ + transfer.footprints.size();
        address_ = address;
        index_ = {};
        next_ = stop_ = 0;
    }

    /// Leaves `batch` empty after the last one.
    void Take(Batch& batch, int most, uint64_t lineBytes, uint64_t splitBytes, Line& line)
    {
        batch.count = 0;
        batch.bytes = 0;
        for (; batch.count < most; ++batch.count) {
            if (next_ == stop_) {
                if (footprint_ == end_) return;
                StartBurst();
                const bool offGrid = next_ % kBlock != 0;
                const uint64_t lead = next_ & (lineBytes - 1);
                grain_ = offGrid ? splitBytes : lineBytes;
                ++line.bursts;
                line.offGridBursts += offGrid ? 1 : 0;
                line.straddlingBursts += lead + ((stop_ - next_ - 1) & (lineBytes - 1)) >= lineBytes ? 1 : 0;
            }
            const uint64_t from = std::exchange(next_, std::min(stop_, (next_ | (grain_ - 1)) + 1));
            batch.addresses[batch.count] = from;
            batch.bytes += batch.sizes[batch.count] = next_ - from;
        }
    }

private:
    void StartBurst()
    {
        const auto& loops = footprint_->loops;
        next_ = address_ + footprint_->offset + index_[0] * loops[0].stride + index_[1] * loops[1].stride +
                index_[2] * loops[2].stride;
        stop_ = next_ + footprint_->bytes;
        for (size_t i = 0; i < index_.size(); ++i) {
            if (++index_[i] < loops[i].count) return;
            index_[i] = 0;
        }
        ++footprint_;
    }

    const Footprint *footprint_ = nullptr, *end_ = nullptr;
    std::array<int64_t, 3> index_{};
    uint64_t address_ = 0, next_ = 0, stop_ = 0, grain_ = 0;
};

} // namespace kukri::sim::timing
