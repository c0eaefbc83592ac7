// A thread as a vector core. Its tiles are strips that stay in the cache, and floats are read where they lie.
#pragma once

#include <memory>

#include "kukri/tile/cpu/vector.hpp"

namespace kukri {

template <class Neighbour>
class VectorUnit<Arch::Cpu, Neighbour> {
public:
    using Tile = VectorTile<Arch::Cpu>;
    static constexpr int64_t kMaxRows = 256;
    static constexpr int64_t kElementsPerCore = 16384; ///< fewer do not pay for waking a thread

    static constexpr int64_t MostElements(const VectorNeeds& needs) { return needs.temporaries <= 4 ? 4096 : 1024; }
    /// A row that spills to L2 is still quicker to keep than to compute again.
    static constexpr int64_t RowElements(const VectorNeeds& needs, int64_t pitch)
    {
        return needs.reservedTiles > 0 && pitch <= 65536 ? Max(pitch, 2048) : 2048;
    }
    static constexpr int64_t LeastRun(const VectorNeeds& /*needs*/) { return 1; }
    static constexpr int64_t PitchOf(int64_t cols, const VectorNeeds& /*needs*/) { return cols; }
    /// Offset by a cache line, so that tiles do not share their sets.
    static constexpr int64_t StrideOf(int64_t elements) { return RoundUp(elements, 16) + 16; }

    VectorUnit(const VectorNeeds& needs, int64_t elements)
        : stride_(StrideOf(elements)),
          tiles_(1 + needs.temporaries),
          lines_(new Line[(tiles_ + needs.reservedTiles) * stride_ / 16 + CeilDiv(needs.reservedBytes, sizeof(Line))])
    {
    }
    ~VectorUnit()
    {
        if (streaming_) simd::FinishStreaming();
    }

    /// Says how many bytes the whole launch stores.
    void ExpectToStore(int64_t bytes) { streaming_ = simd::IsWorthStreaming(bytes); }

    Tile Result(int64_t rows, int64_t cols) const { return {reinterpret_cast<float*>(lines_.get()), rows, cols, cols}; }

    template <int kCount>
    Temporaries<Arch::Cpu, kCount> Spare(int64_t rows, int64_t cols) const
    {
        return {Result(rows, cols).Shifted(stride_), stride_};
    }

    float* Reserved(int64_t offset, int64_t /*floats*/) const
    {
        return Result(0, 0).address + tiles_ * stride_ + offset;
    }

    template <class T>
    Tile Load(const Tile& into, const Strided<const T>& src) const
    {
        const bool spread = src.colStride == 0;
        if constexpr (std::is_same_v<T, float>) {
            if (spread || src.colStride == 1) return {(float*)src.data, into.rows, into.cols, src.rowStride, spread};
        }
        const int64_t cols = spread ? 1 : into.cols;
        simd::Load({into.address, src.rowStride == 0 ? 1 : into.rows, cols, cols},
                   {(void*)src.data, DTypeOf<T>(), src.rowStride, src.colStride});
        return {into.address, into.rows, into.cols, src.rowStride == 0 && into.rows > 1 ? 0 : cols, spread};
    }

    Tile LoadScaled(const Tile& into, const Strided<const float>& src, float factor) const
    {
        if (factor == 1) return Load(into, src);
        detail::Binary<BinaryOp::Mul>(into, Load(into, src), factor);
        return into;
    }

    void LoadBits(const Tile& condition, const __gm__ uint8_t* bits, int64_t bytesPerRow) const
    {
        detail::Fill(condition, 1);
        simd::KeepWhere(detail::Native(condition), detail::Native(condition), (const uint8_t*)bits, bytesPerRow);
    }

    template <class T>
    void Prefetch(const Tile& /*shape*/, const Strided<const T>& /*src*/) const
    {
    }

    /// For each row, the element of `src` in the column that `columns` names, or else in the nearest one.
    template <class T>
    Tile Gather(const Tile& into, const Strided<const T>& src, const Strided<const int32_t>& columns,
                int64_t last) const
    {
        for (int64_t row = 0; row < into.rows; ++row) {
            const int64_t col = Min(Max(columns.data[row * columns.rowStride], 0), last);
            into.address[row] = static_cast<float>(src.data[row * src.rowStride + col * src.colStride]);
        }
        return {into.address, into.rows, into.cols, 1, true};
    }

    template <class T>
    void Store(const Strided<T>& dst, const Tile& value) const
    {
        simd::Store({(void*)dst.data, DTypeOf<T>(), dst.rowStride, 1}, detail::Native(value), Streams(dst, value));
    }

    /// A line that is streamed in parts costs more than one that is fetched.
    template <class T>
    bool Streams(const Strided<T>& dst, const Tile& shape) const
    {
        return streaming_ && (shape.cols >= 256 || dst.rowStride == shape.cols);
    }

private:
    struct alignas(64) Line {
        float values[16];
    };

    int64_t stride_, tiles_;
    std::unique_ptr<Line[]> lines_;
    bool streaming_ = false;
};

} // namespace kukri
