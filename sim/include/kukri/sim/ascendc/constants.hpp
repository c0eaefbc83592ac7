// Sizes that kernels borrow, and integer helpers.
#pragma once

#include "kukri/sim/ascendc/language.hpp"

namespace AscendC {

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

constexpr uint16_t ONE_BLK_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8, DEFAULT_C0_SIZE = 32;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8, HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512;
constexpr uint32_t TOTAL_UB_SIZE = KUKRI_SIM_ARCH == 2201 ? 196608 : (KUKRI_SIM_ARCH == 3510 ? 253952 : 262144);
constexpr uint32_t TMP_UB_OFFSET = KUKRI_SIM_ARCH == 2201 ? 188416 : 253952;
constexpr uint32_t TOTAL_L1_SIZE = KUKRI_SIM_ARCH == 2201 ? 524160 : (KUKRI_SIM_ARCH == 3510 ? 524288 : 1048576);
constexpr uint32_t TOTAL_L0C_SIZE = KUKRI_SIM_ARCH == 2201 ? 131072 : 262144;

KUKRI_SIM_CALL constexpr int16_t GetDataBlockSizeInBytes() { return 32; }

KUKRI_SIM_CALL constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
KUKRI_SIM_CALL constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
KUKRI_SIM_CALL constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
KUKRI_SIM_CALL constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
KUKRI_SIM_CALL constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }

} // namespace AscendC

constexpr uint32_t ASC_UB_SIZE = KUKRI_SIM_ARCH == 2201 ? 196352 : AscendC::TOTAL_UB_SIZE;
constexpr uint32_t ASC_L1_SIZE = KUKRI_SIM_ARCH == 2201 ? 524032 : AscendC::TOTAL_L1_SIZE;
constexpr uint32_t ASC_L0A_SIZE = 65536, ASC_L0B_SIZE = 65536, ASC_L0C_SIZE = AscendC::TOTAL_L0C_SIZE;
constexpr uint32_t ASC_BT_SIZE = KUKRI_SIM_ARCH == 2201 ? 1024 : (KUKRI_SIM_ARCH == 3510 ? 4096 : 0);

namespace AscendC {
using ::ASC_UB_SIZE, ::ASC_L1_SIZE, ::ASC_L0A_SIZE, ::ASC_L0B_SIZE, ::ASC_L0C_SIZE,
    ::ASC_BT_SIZE; // NOLINT(misc-unused-using-decls)
}
