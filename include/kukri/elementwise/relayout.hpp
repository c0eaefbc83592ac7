// Copies matrices from one layout to another, bit for bit:
//
//     kukri::Relayout<Arch>{}(Matrices(out, zN<half>::Dense(m, n)), Matrices(in, RowMajor::Dense(m, n)));
//
// A transposition is a copy from ColumnMajor to RowMajor, and an NCHW image is a ColumnMajor matrix of pixels by
// channels, so one kernel serves every conversion.
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/core/span.hpp"
#include "kukri/epilogue/tile_grid.hpp"
#include "kukri/tile/cpu/mover.hpp"
#ifdef KUKRI_ARCH
#include "kukri/tile/npu/mover.hpp"
#endif

namespace kukri {

/// `count` matrices of one layout, `stride` elements apart.
template <class T, class Layout>
struct MatrixBatch {
    Tensor<T, Layout> first;
    int64_t count, stride;

    KUKRI_HOST_DEVICE Tensor<T, Layout> operator[](int64_t index) const
    {
        return {first.address + index * stride, first.layout};
    }
};

template <class T, class Layout>
MatrixBatch<T, Layout> Matrices(T* data, const Layout& layout, int64_t count = 1, int64_t stride = 0)
{
    return {{{(__gm__ T*)data}, layout}, count, stride};
}

template <class ArchTag, class T, class To, class From>
struct RelayoutKernel {
    using Mover = detail::TileMover<ArchTag, T>;

    struct Params {
        MatrixBatch<T, To> dst;
        MatrixBatch<const T, From> src;
    };

    KUKRI_DEVICE void operator()(const Params& params) const
    {
        using Core = ThisCore<ArchTag>;
        if (!Core::HasVectorUnit()) return;
        const Extents shape{params.dst.count, params.dst.first.Rows(), params.dst.first.Cols()};
        Mover mover(shape.Product() * int64_t{sizeof(T)});
        for (detail::TileWalk walk(Cut(shape), Core::VectorIndex(), Core::VectorCount()); !walk.Done();
             walk.Advance()) {
            const Region& tile = walk.Here().region;
            const int64_t index = walk.Here().outer[Extents::kRows - 1];
            const Region filled{tile.row, tile.col, Min(tile.rows, params.src.first.Rows() - tile.row),
                                Min(tile.cols, params.src.first.Cols() - tile.col)};
            mover(params.dst[index], params.src[index], tile, filled);
        }
    }

private:
    /// Near to square, so that both sides move long runs, unless both are plain rows or the matrix is thin.
    KUKRI_DEVICE static detail::TileGrid Cut(const Extents& shape)
    {
        constexpr int64_t kLongest = 1024;
        constexpr bool kPlain = std::is_same_v<To, RowMajor> && std::is_same_v<From, RowMajor>;
        const int64_t widest =
            kPlain
                ? Mover::kElements
                : Min(kLongest, Max(Mover::kSide, Mover::kElements / RoundUp(shape.at[Extents::kRows], 16) / 16 * 16));
        const int64_t cols = Min(RoundUp(shape.at[Extents::kCols], 16), widest);
        const int64_t rows = Min(kLongest, Mover::kElements / cols);
        return {shape, kPlain ? rows : rows / 16 * 16, cols};
    }
};

/// The device layer. On an NPU a call only queues the work.
template <class ArchTag>
struct Relayout {
    static_assert(!ArchTag::kCoupled, "Kukri: the Ascend 910 has no Relayout: it stores only whole blocks");
    Stream stream = nullptr;
    int cores = 0; ///< the most that a call may use; 0 for all

    /// The destination gives the extents, and is zero wherever the source ends before it.
    template <class T, class To, class U, class From>
    Status operator()(const MatrixBatch<T, To>& dst, const MatrixBatch<U, From>& src) const
    {
        static_assert(std::is_same_v<T, std::remove_const_t<U>> && (sizeof(T) == 2 || sizeof(T) == 4),
                      "Kukri: Relayout keeps the element type, which has 2 or 4 bytes");
        static_assert(IsMovable<T, To>() && IsMovable<T, From>(),
                      "Kukri: a layout needs `rows`, `cols`, `Offset(row, col)` and `using RowMajorIn = Pieces<rows, "
                      "cols>`, where a "
                      "piece is a multiple of 32 bytes wide");
        KUKRI_TRY(detail::CheckCores(cores));
        if (dst.count != src.count)
            return Status::Error("there are ", src.count, " matrices to copy, and room for ", dst.count);
        KUKRI_TRY(Check("the destination", dst));
        KUKRI_TRY(Check("the source", src));
        const int64_t elements = dst.count * dst.first.Rows() * dst.first.Cols();
        if (elements == 0) return {};
        if (dst.count > 1 && dst.stride < SizeOf(dst.first))
            return Status::Error("the destination's matrices are ", dst.stride, " elements apart, but each spans ",
                                 SizeOf(dst.first));
        KUKRI_TRY(SpanOf("the destination", dst).Check());
        KUKRI_TRY(SpanOf("the source", src).CheckAgainst(SpanOf("the destination", dst)));
        using Kernel = RelayoutKernel<ArchTag, T, To, From>;
        return detail::LaunchOnVectorCores<ArchTag, Kernel>(
            CeilDiv(elements, Kernel::Mover::kElementsPerCore), cores, stream,
            {dst, {{{src.first.address.pointer}, src.first.layout}, src.count, src.stride}});
    }

private:
    template <class T, class Layout>
    static constexpr bool IsMovable()
    {
        if constexpr (detail::kHasPieces<Layout>) return Layout::RowMajorIn::kCols % Fractal<T>::kWidth == 0;
        return kIsOneOf<Layout, ColumnMajor, nZ<T>>;
    }

    template <class T, class Layout>
    static Status Check(const char* name, const MatrixBatch<T, Layout>& batch)
    {
        const int64_t rows = batch.first.Rows(), cols = batch.first.Cols();
        if (Min(Min(rows, cols), Min(batch.count, batch.stride)) < 0)
            return Status::Error(name, " has a negative size or stride");
        if (static_cast<double>(rows) * static_cast<double>(cols) * static_cast<double>(batch.count) >
            detail::Span::kMaxElements)
            return Status::Error(name, " spans more than 2^56 elements");
        if constexpr (kIsOneOf<Layout, RowMajor, ColumnMajor>) {
            if (batch.count > 0) return detail::Span(name, batch.first).Check();
        }
        return {};
    }

    /// Up to the last element, which a layout is taken to put last.
    template <class T, class Layout>
    static int64_t SizeOf(const Tensor<T, Layout>& matrix)
    {
        return matrix.Rows() == 0 || matrix.Cols() == 0
                   ? 0
                   : matrix.layout.Offset(matrix.Rows() - 1, matrix.Cols() - 1) + 1;
    }

    template <class T, class Layout>
    static detail::Span SpanOf(const char* name, const MatrixBatch<T, Layout>& batch)
    {
        const int64_t size = SizeOf(batch.first);
        return {name, reinterpret_cast<uintptr_t>(batch.first.address.pointer), sizeof(T),
                1,    size == 0 ? 0 : (batch.count - 1) * batch.stride + size,  0};
    }
};

/// Dense matrices of rows x cols, seen as their transposes.
template <class T>
auto TransposeOf(T* data, int64_t rows, int64_t cols, int64_t count = 1)
{
    return Matrices(data, ColumnMajor::Dense(cols, rows), count, rows * cols);
}

/// NZ is zN, padded with zeros to whole fractals: (ceil(cols / C0), ceil(rows / 16), 16, C0), where C0 fills 32 bytes.
template <class T>
auto InNz(T* data, int64_t rows, int64_t cols, int64_t count = 1)
{
    const auto padded = zN<std::remove_const_t<T>>::Dense(RoundUp(rows, 16), RoundUp(cols, Fractal<T>::kWidth));
    return Matrices(data, padded, count, padded.rows * padded.cols);
}

template <class T>
auto InNd(T* data, int64_t rows, int64_t cols, int64_t count = 1)
{
    return Matrices(data, RowMajor::Dense(rows, cols), count, rows * cols);
}

/// Images as matrices with a row for each pixel.
template <class T>
auto InNchw(T* data, int64_t images, int64_t channels, int64_t pixels)
{
    return Matrices(data, ColumnMajor::Dense(pixels, channels), images, channels * pixels);
}

/// The channels are padded with zeros to a multiple of C0, which fills 32 bytes.
template <class T>
auto InNc1hwc0(T* data, int64_t images, int64_t channels, int64_t pixels)
{
    const int64_t padded = RoundUp(channels, Fractal<T>::kWidth);
    return Matrices(data, zN<std::remove_const_t<T>>{pixels, padded, pixels}, images, padded * pixels);
}

} // namespace kukri
