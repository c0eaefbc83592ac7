// Cuts an array of any shape into the tiles of a vector core.
#pragma once

#include "kukri/epilogue/arrays.hpp"

namespace kukri::detail {

struct TileGrid {
    Extents shape;
    int64_t tileRows, tileCols;

    /// Tiles of at most `elements`, no wider than `widest`, and small enough that each of `cores` has one.
    template <class Unit>
    KUKRI_HOST_DEVICE static TileGrid Cut(const Extents& shape, const VectorNeeds& needs, int64_t elements,
                                          int64_t widest, int64_t cores)
    {
        const int64_t cols = Max(Min(shape.at[Extents::kCols], Min(elements, widest)), 1);
        const int64_t fitting = Min(elements / Unit::PitchOf(cols, needs), Unit::kMaxRows);
        const int64_t share = CeilDiv(shape.Product() / cols, cores);
        return {shape, Max(Min(Min(fitting, share), shape.at[Extents::kRows]), 1), cols};
    }

    KUKRI_HOST_DEVICE int64_t Count() const
    {
        int64_t count = 1;
        for (int place = 0; place < Extents::kMaxRank; ++place) count *= Steps(place);
        return count;
    }

    KUKRI_HOST_DEVICE int64_t Steps(int place) const
    {
        return place < Extents::kRows ? shape.at[place]
                                      : CeilDiv(shape.at[place], place == Extents::kRows ? tileRows : tileCols);
    }
};

/// One core's share of a grid: neighbouring tiles, so that it reads memory in order.
class TileWalk {
public:
    KUKRI_DEVICE TileWalk(const TileGrid& grid, int64_t core, int64_t cores) : grid_(grid)
    {
        const int64_t count = grid.Count();
        int64_t first = count / cores * core + Min(core, count % cores);
        left_ = count / cores + (core < count % cores ? 1 : 0);
        for (int place = Extents::kCols; place >= 0 && first > 0; --place) {
            const int64_t index = first % grid.Steps(place);
            first /= grid.Steps(place);
            if (place == Extents::kCols) at_.region.col = index * grid.tileCols;
            if (place == Extents::kRows) at_.region.row = index * grid.tileRows;
            if (place < Extents::kRows) at_.outer[place] = index;
        }
        Clip();
    }

    KUKRI_DEVICE bool Done() const { return left_ == 0; }
    KUKRI_DEVICE const Position& Here() const { return at_; }

    KUKRI_DEVICE void Advance()
    {
        --left_;
        bool carry = Step(at_.region.col, grid_.tileCols, Extents::kCols) &&
                     Step(at_.region.row, grid_.tileRows, Extents::kRows);
        for (int place = Extents::kRows - 1; carry && place >= 0; --place) carry = Step(at_.outer[place], 1, place);
        Clip();
    }

private:
    KUKRI_DEVICE bool Step(int64_t& index, int64_t step, int place) const
    {
        index = index + step < grid_.shape.at[place] ? index + step : 0;
        return index == 0;
    }

    KUKRI_DEVICE void Clip()
    {
        at_.region.rows = Min(grid_.tileRows, grid_.shape.at[Extents::kRows] - at_.region.row);
        at_.region.cols = Min(grid_.tileCols, grid_.shape.at[Extents::kCols] - at_.region.col);
    }

    TileGrid grid_;
    Position at_{};
    int64_t left_;
};

} // namespace kukri::detail
