// The order of C's tiles. Core c of P takes tasks c, c + P, c + 2P, ...
//
// A scheduler is built from the problem and the tile, and has `Count()` and `operator[](task)`.
#pragma once

#include "kukri/core/shape.hpp"

namespace kukri {

enum class Bands : uint8_t {
    Rows,    ///< a band spans all columns
    Columns, ///< a band spans all rows
    Longer,  ///< bands of rows if M > N, else of columns; decided at run time
};

/// Snakes through the grid in bands `kThickness` tiles thick, so that the tiles in flight share operands in L2.
template <int kThickness = 3, Bands kBands = Bands::Longer>
class Swizzle {
    static_assert(kThickness >= 1, "Kukri: a band is at least one tile thick");

public:
    KUKRI_HOST_DEVICE Swizzle(const GemmShape& problem, const GemmShape& tile)
        : problem_(problem), tile_(tile), rows_(CeilDiv(problem.m, tile.m)), cols_(CeilDiv(problem.n, tile.n))
    {
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return rows_ * cols_; }

    KUKRI_HOST_DEVICE Region operator[](int64_t task) const
    {
        const bool ofRows = kBands == Bands::Rows || (kBands == Bands::Longer && problem_.m > problem_.n);
        const int64_t length = ofRows ? cols_ : rows_;
        const int64_t band = task / (kThickness * length);
        const int64_t within = task % (kThickness * length);
        const int64_t thickness = Min(kThickness, (ofRows ? rows_ : cols_) - band * kThickness);
        const int64_t across = band * kThickness + within % thickness;
        const int64_t along = band % 2 == 0 ? within / thickness : length - 1 - within / thickness;

        const int64_t row = (ofRows ? across : along) * tile_.m;
        const int64_t col = (ofRows ? along : across) * tile_.n;
        return {row, col, Min(tile_.m, problem_.m - row), Min(tile_.n, problem_.n - col)};
    }

private:
    GemmShape problem_, tile_;
    int64_t rows_, cols_;
};

} // namespace kukri
