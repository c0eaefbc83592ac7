// Flags between pipes and between cores.
#pragma once

#include "kukri/sim/ascendc/language.hpp"

namespace AscendC {

/// Each is named source_destination.
enum class HardEvent : uint8_t {
    MTE2_MTE1,
    MTE1_MTE2,
    MTE1_M,
    M_MTE1,
    MTE2_V,
    V_MTE2,
    MTE3_V,
    V_MTE3,
    M_V,
    V_M,
    V_V,
    MTE3_MTE1,
    MTE1_MTE3,
    MTE1_V,
    MTE2_M,
    M_MTE2,
    V_MTE1,
    M_FIX,
    FIX_M,
    MTE3_MTE2,
    MTE2_MTE3,
    S_V,
    V_S,
    S_MTE2,
    MTE2_S,
    S_MTE3,
    MTE3_S,
    MTE2_FIX,
    FIX_MTE2,
    FIX_S,
    M_S,
    FIX_MTE3,
    MTE1_FIX,
    FIX_MTE1,
    FIX_FIX,
    MAX,
};

} // namespace AscendC

namespace kukri::sim {
KUKRI_SIM_ENTRY void SetFlag(AscendC::HardEvent event, int32_t id);
KUKRI_SIM_ENTRY void WaitFlag(AscendC::HardEvent event, int32_t id);
KUKRI_SIM_ENTRY void PipeBarrier(pipe_t pipe);
KUKRI_SIM_ENTRY void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id);
KUKRI_SIM_ENTRY void CrossCoreWaitFlag(uint16_t id);
} // namespace kukri::sim

namespace AscendC {

template <HardEvent event>
KUKRI_SIM_CALL void SetFlag(int32_t id)
{
    kukri::sim::SetFlag(event, id);
}

template <HardEvent event>
KUKRI_SIM_CALL void WaitFlag(int32_t id)
{
    kukri::sim::WaitFlag(event, id);
}

template <pipe_t pipe>
KUKRI_SIM_CALL void PipeBarrier()
{
    kukri::sim::PipeBarrier(pipe);
}

template <uint8_t mode, pipe_t pipe>
KUKRI_SIM_CALL void CrossCoreSetFlag(uint16_t id)
{
    kukri::sim::CrossCoreSetFlag(mode, pipe, id);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
KUKRI_SIM_CALL void CrossCoreWaitFlag(uint16_t id)
{
    kukri::sim::CrossCoreWaitFlag(id);
}

} // namespace AscendC
