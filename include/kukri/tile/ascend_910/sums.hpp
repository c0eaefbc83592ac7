// A GEMM's sums as its epilogue finds them on the 910: still in L0C, and without their bias, as there is no table for
// it.
#pragma once

#include "kukri/tile/ascend_910/scratch.hpp"
#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

template <class SumType, class BiasElement>
struct SumsInL0C {
    using Sum = SumType;
    static constexpr bool kOnChip = true;

    Tensor<Sum, Sums<false>, Memory::L0C> tile;
    const __gm__ BiasElement* bias; ///< of the first column, or null
    int64_t row = 0;

    /// `col` is a multiple of 16.
    KUKRI_DEVICE SumsInL0C From(int64_t rows, int64_t col) const
    {
        return {tile.Tile({0, col, tile.Rows(), tile.Cols() - col}), bias == nullptr ? bias : bias + col, row + rows};
    }

    /// Copies them into the tile's buffer, in their own type. They come as whole fractals, so they stop in the scratch.
    template <class Unit>
    KUKRI_DEVICE Address<Sum, Memory::UB> Total([[maybe_unused]] Unit& unit, const UbTile& into) const
    {
        const auto total = As<Sum>(into.address), staged = ScratchOfSums::At<Sum>();
        const int64_t skipped = row % 16, height = RoundUp(skipped + into.rows, 16);
        const int64_t widest = ScratchOfSums::kBytes / int64_t{sizeof(Sum)} / height / 16 * 16;
        AscendC::DataCopyEnhancedParams fractals;
        fractals.blockMode = AscendC::BlockMode::BLOCK_MODE_MATRIX;
        for (int64_t first = 0; first < into.cols; first += widest) {
            AscendC::DataCopyParams groups;
            groups.blockCount = CeilDiv(Min(widest, into.cols - first), 16);
            groups.blockLen = height / 16;
            groups.srcStride = (tile.layout.pitch - height) / 16;
            AscendC::DataCopy(Native(staged), Native(tile.address + tile.layout.Offset(row - skipped, first)), groups,
                              fractals);
            AwaitVectorUnit();
            for (int64_t group = 0; group < groups.blockCount; ++group)
                CopyRows(total + (first + 16 * group), into.pitch, staged + 16 * (group * height + skipped), 16,
                         into.rows, 16);
            AwaitVectorUnit();
        }
        if constexpr (kIsElement<BiasElement>) {
            if (bias != nullptr) unit.AddRow(into, staged, bias);
        }
        return total;
    }
};

} // namespace kukri::detail
