// What host code may ask about the chip.
#pragma once

#include <cstdint>

enum class NpuArch : uint32_t { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

namespace fe {
class PlatFormInfos {};
} // namespace fe

namespace kukri::sim {
/// What a tiling function is given. There is one chip at a time, so it holds nothing.
inline fe::PlatFormInfos* PlatformInfo()
{
    static fe::PlatFormInfos info;
    return &info;
}
} // namespace kukri::sim

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_93 };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* /*info*/) {}

    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumVector() const { return 0; }
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
    /// Bytes for each core and cycle, of L2 and HBM; 0 for the others.
    void GetCoreMemBw(const CoreMemType& memory, uint64_t& bandwidth) const;
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192U << static_cast<int>(size); }

    uint32_t GetLibApiWorkSpaceSize() const { return 16U << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1U << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1U << 20; }

    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const;
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

    /// A3 answers as A2 does.
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;

private:
    uint32_t reserved_ = 0;
};

class PlatformAscendCManager {
public:
    /// It describes the chip that kernels run on, whichever name is given.
    static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

} // namespace platform_ascendc
