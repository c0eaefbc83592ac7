// Layouts: where element (row, col) of a matrix lies.
//
// A layout has `rows`, `cols` and `Offset(row, col)` in elements. A part of a matrix keeps the pitch of the whole.
// For `Relayout`, a layout also says in what pieces it is row-major: see `Pieces`.
#pragma once

#include "kukri/core/shape.hpp"

namespace kukri {

/// Within each aligned piece of kRows x kCols elements, a row is contiguous and rows are evenly spaced. 0 is no limit.
template <int64_t kPieceRows, int64_t kPieceCols>
struct Pieces {
    static constexpr int64_t kRows = kPieceRows, kCols = kPieceCols;
};

struct ColumnMajor;

struct RowMajor {
    using Transposed = ColumnMajor;
    using RowMajorIn = Pieces<0, 0>;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr RowMajor Dense(int64_t height, int64_t width) { return {height, width, width}; }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const { return row * pitch + col; }
};

struct ColumnMajor {
    using Transposed = RowMajor;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr ColumnMajor Dense(int64_t height, int64_t width)
    {
        return {height, width, height};
    }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const { return col * pitch + row; }
};

/// The cube works on fractals: 16 lines of 32 bytes.
template <class T>
struct Fractal {
    static constexpr int64_t kLines = 16;
    static constexpr int64_t kWidth = 32 / sizeof(T); ///< elements in a line, which the vendor calls C0
    static constexpr int64_t kElements = kLines * kWidth;
    /// The side of the smallest square of whole fractals: the unit of tiles, padding and transposition.
    static constexpr int64_t kSide = Max(kLines, kWidth);
};

// In the names of fractal layouts, z is row-major and n column-major. The small letter is the order within a
// fractal, the capital that of the fractals.

template <class T>
struct nZ;

/// Columns in groups of one line's width; `pitch` is the rows of a group.
template <class T>
struct zN {
    using Transposed = nZ<T>;
    using RowMajorIn = Pieces<0, Fractal<T>::kWidth>;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr zN Dense(int64_t height, int64_t width)
    {
        return {height, width, RoundUp(height, Fractal<T>::kSide)};
    }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const
    {
        constexpr int64_t kWidth = Fractal<T>::kWidth;
        return (col / kWidth * pitch + row) * kWidth + col % kWidth;
    }
};

/// The transpose of zN, and the order of L0B.
template <class T>
struct nZ {
    using Transposed = zN<T>;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr nZ Dense(int64_t height, int64_t width)
    {
        return {height, width, RoundUp(width, Fractal<T>::kSide)};
    }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const
    {
        return Transposed{cols, rows, pitch}.Offset(col, row);
    }
};

/// The order of L0A before the 950; `pitch` is the columns of a row of fractals.
template <class T>
struct zZ {
    using RowMajorIn = Pieces<Fractal<T>::kLines, Fractal<T>::kWidth>;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr zZ Dense(int64_t height, int64_t width)
    {
        return {height, width, RoundUp(width, Fractal<T>::kSide)};
    }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const
    {
        using F = Fractal<T>;
        return row / F::kLines * F::kLines * pitch + col / F::kWidth * F::kElements + row % F::kLines * F::kWidth +
               col % F::kWidth;
    }
};

/// A matrix as memory sees it: `count` runs of `length` elements, `pitch` apart.
struct Lines {
    int64_t count, length, pitch;

    KUKRI_HOST_DEVICE constexpr int64_t Size() const { return count * pitch; }
};

KUKRI_HOST_DEVICE constexpr Lines LinesOf(const RowMajor& layout) { return {layout.rows, layout.cols, layout.pitch}; }
KUKRI_HOST_DEVICE constexpr Lines LinesOf(const ColumnMajor& layout)
{
    return {layout.cols, layout.rows, layout.pitch};
}
template <class T>
KUKRI_HOST_DEVICE constexpr Lines LinesOf(const zN<T>& layout)
{
    constexpr int64_t kWidth = Fractal<T>::kWidth;
    return {CeilDiv(layout.cols, kWidth), layout.rows * kWidth, layout.pitch * kWidth};
}
template <class T>
KUKRI_HOST_DEVICE constexpr Lines LinesOf(const nZ<T>& layout)
{
    return LinesOf(zN<T>{layout.cols, layout.rows, layout.pitch});
}

/// In the UBs of both vector cores of a block: the first has the upper half of the rows, rounded up.
struct HalvedRows {
    int64_t rows, cols, pitch;
};

/// The order of L0C: zN with 16 x 16 fractals. With kFlagged, unit flags hand it from the multiply to the store.
template <bool kFlagged, int64_t kRowUnit = 16>
struct Sums {
    static constexpr bool kUnitFlag = kFlagged;
    int64_t rows, cols, pitch;

    KUKRI_HOST_DEVICE static constexpr Sums Dense(int64_t height, int64_t width)
    {
        return {height, width, RoundUp(height, kRowUnit)};
    }
    KUKRI_HOST_DEVICE constexpr int64_t Offset(int64_t row, int64_t col) const
    {
        return (col / 16 * pitch + row) * 16 + col % 16;
    }
};

} // namespace kukri
