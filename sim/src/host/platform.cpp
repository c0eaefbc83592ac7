#include "execute/units.hpp"
#include "kukri/sim/chip.hpp"
#include "runtime/buffers.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {

using kukri::sim::CurrentChip;

uint32_t PlatformAscendC::GetCoreNumAic() const { return CurrentChip().cubeCores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return CurrentChip().vectorCores; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    using kukri::sim::CapacityOf;
    using kukri::sim::Memory;
    constexpr uint64_t kMessageArea = 256;
    switch (memory) {
        case CoreMemType::L0_A: bytes = CapacityOf(Memory::L0A); break;
        case CoreMemType::L0_B: bytes = CapacityOf(Memory::L0B); break;
        case CoreMemType::L0_C: bytes = CapacityOf(Memory::L0C); break;
        case CoreMemType::L1: bytes = CapacityOf(Memory::L1) - kMessageArea; break;
        case CoreMemType::UB: bytes = CapacityOf(Memory::UB) - kMessageArea - reserved_; break;
        case CoreMemType::FB: bytes = CapacityOf(Memory::FB); break;
        case CoreMemType::BT: bytes = CapacityOf(Memory::BT); break;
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

NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(CurrentChip().arch); }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* /*soc*/)
{
    static PlatformAscendC platform(nullptr);
    return &platform;
}

} // namespace platform_ascendc
