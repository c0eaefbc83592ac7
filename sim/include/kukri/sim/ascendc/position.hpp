// Logical positions, and the memories behind them.
#pragma once

#include "kukri/sim/operand.hpp"

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

} // namespace AscendC

namespace kukri::sim {

/// On a `coupled` core, results and biases pass through UB.
KUKRI_SIM_CALL constexpr Memory MemoryOf(AscendC::TPosition position, bool coupled)
{
    using P = AscendC::TPosition;
    if (coupled && (position == P::CO2 || position == P::C1)) return Memory::UB;
    if (coupled && position == P::C2) return Memory::L0C;
    switch (position) {
        case P::GM:
        case P::CO2: return Memory::GM;
        case P::VECIN:
        case P::VECOUT:
        case P::VECCALC: return Memory::UB;
        case P::A1:
        case P::B1:
        case P::C1:
        case P::SPM:
        case P::TSCM: return Memory::L1;
        case P::A2: return Memory::L0A;
        case P::B2: return Memory::L0B;
        case P::CO1: return Memory::L0C;
        case P::C2: return Memory::BT;
        case P::C2PIPE2GM: return Memory::FB;
        default: return Memory::None;
    }
}

} // namespace kukri::sim
