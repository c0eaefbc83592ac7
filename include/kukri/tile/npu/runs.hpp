// What a copy between GM and UB moves: runs of any length and pitch, exact to the byte in GM.
#pragma once

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

/// At most 4095 runs. Pitches count elements, and the one in UB is whole blocks.
struct Runs {
    int64_t count, length, ubPitch, gmPitch;

    KUKRI_DEVICE bool operator==(const Runs& other) const
    {
        return count == other.count && length == other.length && ubPitch == other.ubPitch && gmPitch == other.gmPitch;
    }
};

} // namespace kukri::detail
