// Walks a region of a matrix in the pieces in which its layout is row-major.
#pragma once

#include "kukri/core/tensor.hpp"

namespace kukri::detail {

template <class Layout, class = void>
inline constexpr bool kHasPieces = false;
template <class Layout>
inline constexpr bool kHasPieces<Layout, std::void_t<typename Layout::RowMajorIn>> = true;

/// A matrix whose layout has pieces: itself, or else its transpose.
template <class T, class Layout>
KUKRI_HOST_DEVICE auto InPieces(const Tensor<T, Layout>& matrix)
{
    if constexpr (kHasPieces<Layout>) {
        return matrix;
    } else {
        return Transposed(matrix);
    }
}

template <class Layout>
KUKRI_HOST_DEVICE Region InPieces(const Region& region)
{
    return kHasPieces<Layout> ? region : Region{region.col, region.row, region.cols, region.rows};
}

template <class Layout>
class PieceWalk {
public:
    KUKRI_HOST_DEVICE PieceWalk(const Layout& layout, const Region& region)
        : layout_(layout), region_(region), piece_(At(region.row, region.col))
    {
    }

    KUKRI_HOST_DEVICE bool Done() const { return piece_.rows <= 0 || piece_.cols <= 0; }
    KUKRI_HOST_DEVICE const Region& Here() const { return piece_; }
    KUKRI_HOST_DEVICE int64_t Offset() const { return layout_.Offset(piece_.row, piece_.col); }
    KUKRI_HOST_DEVICE int64_t Pitch() const
    {
        return piece_.rows > 1 ? layout_.Offset(piece_.row + 1, piece_.col) - Offset() : piece_.cols;
    }

    KUKRI_HOST_DEVICE void Advance()
    {
        const bool lastInRow = piece_.col + piece_.cols == region_.col + region_.cols;
        piece_ = lastInRow ? At(piece_.row + piece_.rows, region_.col) : At(piece_.row, piece_.col + piece_.cols);
    }

private:
    template <int64_t kSide>
    KUKRI_HOST_DEVICE static int64_t Extent(int64_t start, int64_t end)
    {
        if constexpr (kSide == 0) {
            return end - start;
        } else {
            return Min(end - start, kSide - start % kSide);
        }
    }

    KUKRI_HOST_DEVICE Region At(int64_t row, int64_t col) const
    {
        using Sides = typename Layout::RowMajorIn;
        return {row, col, Extent<Sides::kRows>(row, region_.row + region_.rows),
                Extent<Sides::kCols>(col, region_.col + region_.cols)};
    }

    Layout layout_;
    Region region_, piece_;
};

/// Moves tiles between layouts, bit for bit. `T` has 2 or 4 bytes.
template <class ArchTag, class T>
class TileMover;

} // namespace kukri::detail
