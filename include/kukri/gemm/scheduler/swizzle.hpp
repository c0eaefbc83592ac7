// The orders of C's tiles. Core c of P takes tiles c, c + P, c + 2P, ...
//
// An order is built from the problem and the tile, and has `Count()` and `operator[](index)`.
#pragma once

#include <type_traits>

#include "kukri/gemm/tiling/tiling.hpp"

namespace kukri {
namespace detail {

class TilesOfC {
public:
    KUKRI_HOST_DEVICE TilesOfC(const GemmShape& problem, const GemmShape& tile)
        : problem_(problem), tile_(tile), rows_(CeilDiv(problem.m, tile.m)), cols_(CeilDiv(problem.n, tile.n))
    {
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return rows_ * cols_; }

protected:
    KUKRI_HOST_DEVICE Region InRows(int64_t index) const { return At(index / cols_, index % cols_); }

    KUKRI_HOST_DEVICE Region InBands(int64_t index, int64_t fullThickness, Bands bands) const
    {
        const bool ofRows = bands == Bands::Rows || (bands == Bands::Longer && problem_.m > problem_.n);
        const int64_t length = ofRows ? cols_ : rows_;
        const int64_t band = index / (fullThickness * length);
        const int64_t within = index % (fullThickness * length);
        const int64_t thickness = Min(fullThickness, (ofRows ? rows_ : cols_) - band * fullThickness);
        const int64_t across = band * fullThickness + within % thickness;
        const int64_t along = band % 2 == 0 ? within / thickness : length - 1 - within / thickness;
        return ofRows ? At(across, along) : At(along, across);
    }

private:
    KUKRI_HOST_DEVICE Region At(int64_t down, int64_t across) const
    {
        const int64_t row = down * tile_.m;
        const int64_t col = across * tile_.n;
        return {row, col, Min(tile_.m, problem_.m - row), Min(tile_.n, problem_.n - col)};
    }

    GemmShape problem_, tile_;
    int64_t rows_, cols_;
};

} // namespace detail

/// Row by row, which takes the least arithmetic.
struct RowOrder : detail::TilesOfC {
    KUKRI_HOST_DEVICE RowOrder(const GemmShape& problem, const GemmShape& tile) : TilesOfC(problem, tile) {}

    KUKRI_HOST_DEVICE Region operator[](int64_t index) const { return InRows(index); }
};

/// Snakes through the grid in bands `kThickness` tiles thick, so that the tiles in flight share operands in L2.
template <int kThickness = 3, Bands kBands = Bands::Longer>
struct Swizzle : detail::TilesOfC {
    static_assert(kThickness >= 1, "Kukri: a band is at least one tile thick");

    KUKRI_HOST_DEVICE Swizzle(const GemmShape& problem, const GemmShape& tile) : TilesOfC(problem, tile) {}

    KUKRI_HOST_DEVICE Region operator[](int64_t index) const { return InBands(index, kThickness, kBands); }
};

/// The same, with the bands of the arguments' tiling.
class RuntimeSwizzle : public detail::TilesOfC {
public:
    KUKRI_HOST_DEVICE RuntimeSwizzle(const GemmShape& problem, const GemmShape& tile, const Tiling& tiling)
        : TilesOfC(problem, tile), thickness_(tiling.thickness), bands_(tiling.bands)
    {
    }

    KUKRI_HOST_DEVICE Region operator[](int64_t index) const { return InBands(index, thickness_, bands_); }

private:
    int thickness_;
    Bands bands_;
};

namespace detail {

template <class Order>
KUKRI_HOST_DEVICE Order MakeOrder(const GemmShape& problem, const GemmShape& tile,
                                  [[maybe_unused]] const Tiling& tiling)
{
    if constexpr (std::is_same_v<Order, RuntimeSwizzle>) {
        return Order(problem, tile, tiling);
    } else {
        return Order(problem, tile);
    }
}

} // namespace detail
} // namespace kukri
