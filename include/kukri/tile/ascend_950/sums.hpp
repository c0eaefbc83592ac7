// A GEMM's sums as its epilogue finds them on the 950: in rows, in its own UB.
#pragma once

#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

template <class SumType>
struct SumsInUb {
    using Sum = SumType;
    static constexpr bool kOnChip = true;

    Address<Sum, Memory::UB> corner;
    int64_t pitch;

    KUKRI_DEVICE SumsInUb From(int64_t row, int64_t col) const { return {corner + (row * pitch + col), pitch}; }

    /// Copies them into the tile's buffer, in their own type.
    template <class Unit>
    KUKRI_DEVICE Address<Sum, Memory::UB> Total(Unit& /*unit*/, const UbTile& into) const
    {
        CopyRows(As<Sum>(into.address), into.pitch, corner, pitch, into.rows, into.cols);
        AwaitVectorUnit();
        return As<Sum>(into.address);
    }
};

} // namespace kukri::detail
