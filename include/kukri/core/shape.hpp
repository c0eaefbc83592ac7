// Extents, and the integer arithmetic on them. All are 64-bit, so that no offset wraps.
#pragma once

#include <cstdint>

#include "kukri/core/config.hpp"

namespace kukri {

// Device code may not call the standard library.
KUKRI_HOST_DEVICE constexpr int64_t Min(int64_t a, int64_t b) { return a < b ? a : b; }
KUKRI_HOST_DEVICE constexpr int64_t Max(int64_t a, int64_t b) { return a < b ? b : a; }
KUKRI_HOST_DEVICE constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
KUKRI_HOST_DEVICE constexpr int64_t RoundUp(int64_t a, int64_t b) { return CeilDiv(a, b) * b; }

/// Removes the lowest digit of a number in mixed bases, and returns it.
KUKRI_HOST_DEVICE constexpr int64_t TakeDigit(int64_t& number, int64_t base)
{
    if (base == 1) return 0;
    const int64_t rest = number / base, digit = number - rest * base;
    number = rest;
    return digit;
}

/// An M x K matrix times a K x N matrix.
struct GemmShape {
    int64_t m = 0, n = 0, k = 0;
};

/// A rectangle within a matrix.
struct Region {
    int64_t row, col, rows, cols;
};

/// A tile of a row of tiles `cols` wide. If the last is narrower than `least`, the one before gives it that many
/// columns.
KUKRI_HOST_DEVICE constexpr Region WithoutSliver(Region tile, int64_t cols, int64_t least)
{
    const int64_t rest = cols - tile.col - tile.cols;
    if (rest > 0 && rest < least) return {tile.row, tile.col, tile.rows, tile.cols - least};
    if (rest == 0 && tile.col > 0 && tile.cols < least)
        return {tile.row, tile.col - least, tile.rows, tile.cols + least};
    return tile;
}

} // namespace kukri
