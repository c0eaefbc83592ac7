// Runs an instruction whose lanes are independent. It packs the active lanes of several repeats into plain arrays,
// unless they are already, so that an instruction is only a loop over arrays.
#pragma once

#include "execute/vector/lanes.hpp"

namespace kukri::sim::vec {

/// No batch has more lanes, unless a single repeat does.
constexpr int64_t kBatch = 2048;

struct Elementwise {
    /// `dst` holds its old values if the instruction reads them. It may be the same array as a source.
    using Loop = std::function<void(char* dst, const char* src0, const char* src1, int64_t count)>;

    void Run(Core& core, const Loop& loop) const;

    const Lanes& lanes;
    Stream dst;
    std::optional<Stream> src0 = {}, src1 = {};
    bool readsDst = false;
    bool computes = true; ///< as opposed to moving values
    bool chains = false;  ///< it may accumulate through src1
    bool bitwise = false; ///< each byte of the result depends only on the same byte of the sources
};

} // namespace kukri::sim::vec
