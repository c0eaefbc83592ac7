// What a scheduler hands to a block.
#pragma once

#include "kukri/core/extents.hpp"

namespace kukri {

/// One tile of one product, over a range of K. A task with no rows ends a core's work.
struct Task {
    /// Elements from each argument's pointer to this product's matrix.
    struct Offsets {
        int64_t a = 0, b = 0, c = 0, bias = 0;
    };

    Region tile{};
    int64_t k = 0, depth = 0;
    Offsets offsets{};
    int64_t outer[Extents::kRows] = {}; ///< the product's place in a batch, or its group, for the epilogue's arrays
    int64_t slot = -1;                  ///< of the workspace, if the sums are only a part of the tile's
    bool blank = false;                 ///< the rows belong to no group, and C is 0

    KUKRI_HOST_DEVICE explicit operator bool() const { return tile.rows > 0; }

    /// The same for a region that is counted from the tile's corner.
    KUKRI_HOST_DEVICE Task Part(const Region& region) const
    {
        Task part = *this;
        part.tile = {tile.row + region.row, tile.col + region.col, region.rows, region.cols};
        return part;
    }

    /// The same tile of a second product, whose B lies `cols` further right.
    KUKRI_HOST_DEVICE Task Shifted(int64_t cols) const { return Part({0, cols, tile.rows, tile.cols}); }
};

/// What a scheduler is told.
struct Dealing {
    GemmShape tile;
    int64_t core, cores;
    int64_t products = 1; ///< that the epilogue reads
    bool inRuns = false;  ///< a core should get neighbouring tiles, because it keeps their A
};

namespace detail {

/// A task's K, cut into what one buffer of L1 holds. Successive turns start a golden section of K apart, and wrap
/// round, so that any few neighbours are spread evenly and each is the first to ask for only a part.
class Steps {
public:
    struct Step {
        int64_t k, depth;
        bool first, last; ///< in the sum
    };

    KUKRI_HOST_DEVICE Steps(const Task& task, int64_t depth, int64_t turn)
        : k_(task.k),
          end_(task.k + task.depth),
          depth_(depth),
          count_(task.depth <= depth ? 1 : CeilDiv(task.depth, depth)),
          shift_((turn * 40503 & 0xFFFF) * count_ >> 16)
    {
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return count_; }

    KUKRI_HOST_DEVICE Step operator[](int64_t index) const
    {
        const int64_t k = k_ + (index + shift_ < count_ ? index + shift_ : index + shift_ - count_) * depth_;
        return {k, Min(depth_, end_ - k), index == 0, index + 1 == count_};
    }

private:
    int64_t k_, end_, depth_, count_, shift_;
};

using Step = Steps::Step;

} // namespace detail
} // namespace kukri
