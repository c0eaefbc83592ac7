#include "execute/units.hpp"
#include "generations/generation.hpp"
#include "kukri/sim/chip.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {

using kukri::sim::CurrentChip;

uint32_t PlatformAscendC::GetCoreNumAic() const { return CurrentChip().cubeCores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return CurrentChip().vectorCores; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    using kukri::sim::Memory;
    const kukri::sim::Generation& chip = *kukri::sim::FindGeneration(CurrentChip().arch);
    switch (memory) {
        case CoreMemType::L0_A: bytes = chip.Capacity(Memory::L0A); break;
        case CoreMemType::L0_B: bytes = chip.Capacity(Memory::L0B); break;
        case CoreMemType::L0_C: bytes = chip.Capacity(Memory::L0C); break;
        case CoreMemType::L1: bytes = chip.Capacity(Memory::L1) - chip.keptOfL1; break;
        case CoreMemType::UB: bytes = chip.Capacity(Memory::UB) - chip.keptOfUb - reserved_; break;
        case CoreMemType::FB: bytes = chip.Capacity(Memory::FB); break;
        case CoreMemType::BT: bytes = chip.Capacity(Memory::BT); break;
        case CoreMemType::L2: bytes = CurrentChip().l2Bytes; break;
        case CoreMemType::HBM: bytes = CurrentChip().hbmBytes; break;
    }
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bandwidth) const
{
    bandwidth = memory == CoreMemType::L2 ? 110 : (memory == CoreMemType::HBM ? 32 : 0);
}

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
{
    if (cubeCores == 0 || cubeCores > vectorCores) return slices;
    const uint32_t ratio = vectorCores / cubeCores;
    const uint32_t blocks = kukri::sim::CeilDiv(slices, ratio);
    return ratio == 2 && blocks > cubeCores ? 0 : blocks;
}

SocVersion PlatformAscendC::GetSocVersion() const
{
    if (GetCurNpuArch() == NpuArch::DAV_1001) return SocVersion::ASCEND910;
    return GetCurNpuArch() == NpuArch::DAV_3510 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(CurrentChip().arch); }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*soc*/)
{
    static PlatformAscendC platform(nullptr);
    return &platform;
}

} // namespace platform_ascendc
