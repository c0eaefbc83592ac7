// The host's forms of the tiling structs: the same bytes, behind accessors.
#pragma once

#include "kukri/sim/high_level/tiling_structs.hpp"
#include "register/tilingdata_base.h"

namespace optiling {
#define KUKRI_SIM_TILING_CLASS(Name, Fields) \
    BEGIN_TILING_DATA_DEF(Name) Fields(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
KUKRI_SIM_TILINGS(KUKRI_SIM_TILING_CLASS)
} // namespace optiling

namespace kukri::sim {

/// Sets a tiling in either of its forms.
template <class Tiling, class Plain>
void Assign(Tiling& tiling, const Plain& plain)
{
    static_assert(sizeof(Tiling) - sizeof(Plain) < 8, "this is another call's tiling");
    std::memcpy(static_cast<void*>(&tiling), &plain, sizeof plain);
}

} // namespace kukri::sim
