// Which core this is, its control registers, and its workspace.
#pragma once

#include "kukri/sim/ascendc/constants.hpp"

namespace kukri::sim {

enum class Switch : uint8_t { SaturateFloats, SaturateCasts };

KUKRI_SIM_CALL bool OnCubeCore();
KUKRI_SIM_CALL void SetSwitch(Switch which, bool on);
KUKRI_SIM_CALL bool GetSwitch(Switch which);
KUKRI_SIM_CALL uint64_t SystemWorkspace();
KUKRI_SIM_CALL uint64_t UserWorkspace(uint64_t fallback);
KUKRI_SIM_CALL void SetSystemWorkspace(uint64_t address, bool replace);

} // namespace kukri::sim

namespace AscendC {

KUKRI_SIM_CALL int64_t GetBlockIdx();
KUKRI_SIM_CALL int64_t GetBlockNum();
KUKRI_SIM_CALL int64_t GetSubBlockIdx();
KUKRI_SIM_CALL int64_t GetSubBlockNum();
KUKRI_SIM_CALL inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
KUKRI_SIM_CALL inline int64_t GetTaskRation() { return GetSubBlockNum(); }
KUKRI_SIM_CALL void InitSocState();

/// Goes up by one with each call of it. It is no measure of time.
KUKRI_SIM_CALL int64_t GetSystemCycle();
KUKRI_SIM_CALL int64_t GetProgramCounter();
KUKRI_SIM_CALL void GetArchVersion(uint32_t& version);

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

template <SaturationMode mode>
KUKRI_SIM_CALL void SetSaturationFlag(bool on)
{
    static_assert(mode == SaturationMode::FLOAT || mode == SaturationMode::CAST, "this chip has FLOAT and CAST only");
    using kukri::sim::Switch;
    kukri::sim::SetSwitch(mode == SaturationMode::FLOAT ? Switch::SaturateFloats : Switch::SaturateCasts, on);
}

template <SaturationMode mode>
KUKRI_SIM_CALL bool GetSaturationFlag()
{
    using kukri::sim::Switch;
    return kukri::sim::GetSwitch(mode == SaturationMode::FLOAT ? Switch::SaturateFloats : Switch::SaturateCasts);
}

template <int8_t firstBit, int8_t lastBit>
KUKRI_SIM_CALL void SetCtrlSpr(int64_t value)
{
    static_assert(firstBit == 48 && lastBit == 48, "this chip exposes control bit 48 only");
    SetSaturationFlag<SaturationMode::FLOAT>(value == 0);
}

template <int8_t firstBit, int8_t lastBit>
KUKRI_SIM_CALL int64_t GetCtrlSpr()
{
    static_assert(firstBit == 48 && lastBit == 48, "this chip exposes control bit 48 only");
    return GetSaturationFlag<SaturationMode::FLOAT>() ? 0 : 1;
}

KUKRI_SIM_CALL inline void SetSysWorkspace(GM_ADDR workspace)
{
    kukri::sim::SetSystemWorkspace(reinterpret_cast<uint64_t>(workspace), false);
}

KUKRI_SIM_CALL inline void SetSysWorkspaceForce(GM_ADDR workspace)
{
    kukri::sim::SetSystemWorkspace(reinterpret_cast<uint64_t>(workspace), true);
}

KUKRI_SIM_CALL inline GM_ADDR GetUserWorkspace(GM_ADDR workspace)
{
    return reinterpret_cast<GM_ADDR>(kukri::sim::UserWorkspace(reinterpret_cast<uint64_t>(workspace)));
}

} // namespace AscendC

KUKRI_SIM_CALL inline GM_ADDR GetSysWorkSpacePtr() { return reinterpret_cast<GM_ADDR>(kukri::sim::SystemWorkspace()); }

// Written after `if`, with no parentheses. Only `kukri cc` compiles a kernel once for each kind of core.
#ifdef KUKRI_SIM_PASS
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#else
#define ASCEND_IS_AIC (::kukri::sim::OnCubeCore())
#define ASCEND_IS_AIV (!::kukri::sim::OnCubeCore())
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#endif
