// CATLASS's names for the chip, shapes and layouts.
#pragma once

// 220 is the design template's spelling.
#if defined(CATLASS_ARCH) && CATLASS_ARCH != 2201 && CATLASS_ARCH != 220
#error "Kukri takes CATLASS_ARCH=2201, for Atlas A2 and A3"
#endif

#include "kukri/gemm/gemm.hpp"

#define CATLASS_DEVICE KUKRI_DEVICE
#define CATLASS_HOST_DEVICE KUKRI_HOST_DEVICE
#define CATLASS_GLOBAL __global__ __aicore__

namespace Catlass {

constexpr uint32_t BYTE_PER_BLK = 32, BYTE_PER_C0 = 32, C0_NUM_PER_FRACTAL = 16, BYTE_PER_FRACTAL = 512;

enum class Status { kSuccess, kInvalid };

template <uint32_t kM = 1, uint32_t kN = 1, uint32_t kK = 1>
struct GemmShape {
    static constexpr uint32_t M = kM, N = kN, K = kK;
};

template <uint32_t kRows = 1, uint32_t kColumns = 1>
struct MatrixShape {
    static constexpr uint32_t ROW = kRows, COLUMN = kColumns, COUNT = kRows * kColumns;
};

struct GemmCoord {
    KUKRI_HOST_DEVICE GemmCoord(uint32_t m = 0, uint32_t n = 0, uint32_t k = 0) : sides{m, n, k} {}
    KUKRI_HOST_DEVICE uint32_t m() const { return sides.m; }
    KUKRI_HOST_DEVICE uint32_t n() const { return sides.n; }
    KUKRI_HOST_DEVICE uint32_t k() const { return sides.k; }

    kukri::GemmShape sides;
};

namespace Arch {
using AtlasA2 = kukri::Arch::AtlasA2;
} // namespace Arch

namespace layout {
namespace detail {

/// Ours is `Self::Native<T>`.
template <class Self>
struct Matrix {
    static constexpr int64_t kDense = kukri::MatrixArgument<char>::kDense;

    KUKRI_HOST_DEVICE Matrix(uint32_t height = 0, uint32_t width = 0, int64_t leadingDimension = kDense)
        : rows(height), columns(width), ld(leadingDimension)
    {
    }

    template <class Element>
    KUKRI_HOST_DEVICE static Self MakeLayout(uint32_t height, uint32_t width)
    {
        return {height, width, Self::template PitchOf<Element>(height, width)};
    }

    template <class Element>
    KUKRI_HOST_DEVICE static int64_t PitchOf(uint32_t /*height*/, uint32_t /*width*/)
    {
        return kDense;
    }

    KUKRI_HOST_DEVICE uint32_t shape(int axis) const { return axis == 0 ? rows : columns; }

    uint32_t rows, columns;
    int64_t ld;
};

} // namespace detail

struct RowMajor : detail::Matrix<RowMajor> {
    using Matrix::Matrix;
    template <class T>
    using Native = kukri::RowMajor;
};

struct ColumnMajor : detail::Matrix<ColumnMajor> {
    using Matrix::Matrix;
    template <class T>
    using Native = kukri::ColumnMajor;
};

// NZ rounds the lines to 16. Our own dense form rounds those of int8 to 32.

struct zN : detail::Matrix<zN> {
    using Matrix::Matrix;
    template <class T>
    using Native = kukri::zN<T>;

    template <class Element>
    KUKRI_HOST_DEVICE static int64_t PitchOf(uint32_t height, uint32_t /*width*/)
    {
        return kukri::RoundUp(height, C0_NUM_PER_FRACTAL);
    }
};

struct nZ : detail::Matrix<nZ> {
    using Matrix::Matrix;
    template <class T>
    using Native = kukri::nZ<T>;

    template <class Element>
    KUKRI_HOST_DEVICE static int64_t PitchOf(uint32_t /*height*/, uint32_t width)
    {
        return kukri::RoundUp(width, C0_NUM_PER_FRACTAL);
    }
};

struct VectorLayout {
    KUKRI_HOST_DEVICE VectorLayout(uint32_t size = 0) : length(size) {}
    KUKRI_HOST_DEVICE uint32_t shape(int /*axis*/) const { return length; }

    uint32_t length;
};

} // namespace layout
} // namespace Catlass
