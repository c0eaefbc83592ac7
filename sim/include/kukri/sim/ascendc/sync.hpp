// Flags between pipes and between cores.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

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
KUKRI_SIM_CALL void SetFlag(AscendC::HardEvent event, int32_t id);
KUKRI_SIM_CALL void WaitFlag(AscendC::HardEvent event, int32_t id);
KUKRI_SIM_CALL void PipeBarrier(pipe_t pipe);
KUKRI_SIM_CALL void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id);
KUKRI_SIM_CALL void CrossCoreWaitFlag(uint16_t id, int mode = 0, pipe_t pipe = PIPE_S);
KUKRI_SIM_CALL AscendC::HardEvent EventBetween(pipe_t from, pipe_t to);
KUKRI_SIM_CALL void SyncAll(bool vectorsOnly);
KUKRI_SIM_CALL void SyncThroughMemory(const Operand& gm, const Operand& ub, int32_t cores, bool vectorsOnly);
KUKRI_SIM_CALL void PassBaton(const Operand& gm, const Operand& ub, int32_t block, int32_t event, bool vectorsOnly,
                              bool set);
KUKRI_SIM_CALL void InitTurns(const Operand& gm, const Operand& ub);
KUKRI_SIM_CALL void TakeTurn(const Operand& gm, const Operand& ub, bool begin);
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

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    KUKRI_SIM_CALL void SetFlag(int32_t id) { kukri::sim::SetFlag(kukri::sim::EventBetween(from, to), id); }
    KUKRI_SIM_CALL void WaitFlag(int32_t id) { kukri::sim::WaitFlag(kukri::sim::EventBetween(from, to), id); }
};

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
    kukri::sim::CrossCoreWaitFlag(id, mode, pipe);
}

/// The virtual NPU's flags need no address.
KUKRI_SIM_CALL inline void SetSyncBaseAddr(uint64_t /*address*/) {}

template <bool isAIVOnly = true>
KUKRI_SIM_CALL void SyncAll()
{
    kukri::sim::SyncAll(isAIVOnly);
}

template <bool isAIVOnly = true>
KUKRI_SIM_CALL void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t usedCores = 0)
{
    kukri::sim::SyncThroughMemory(gm, ub, usedCores, isAIVOnly);
}

template <bool isAIVOnly = true>
KUKRI_SIM_CALL void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block, int32_t event)
{
    kukri::sim::PassBaton(gm, ub, block, event, isAIVOnly, true);
}

template <bool isAIVOnly = true>
KUKRI_SIM_CALL void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block,
                           int32_t event)
{
    kukri::sim::PassBaton(gm, ub, block, event, isAIVOnly, false);
}

KUKRI_SIM_CALL inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gm,
                                                         const LocalTensor<int32_t>& ub)
{
    kukri::sim::InitTurns(gm, ub);
}

KUKRI_SIM_CALL inline void WaitPreBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub)
{
    kukri::sim::TakeTurn(gm, ub, true);
}

KUKRI_SIM_CALL inline void NotifyNextBlock(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub)
{
    kukri::sim::TakeTurn(gm, ub, false);
}

} // namespace AscendC
