// Copies a part of the matrix of a convolution's windows out of the image, with zeros for the padding.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Isa>
class Unfolder {
    using Words = typename Isa::Words;

public:
    /// With channels last. A row of a window is one run of memory, unless it is dilated or has only a group of
    /// channels.
    __attribute__((noinline)) static void Rows(char* dst, int64_t pitch, const Windows& windows, const GemmTile& part,
                                               int64_t bytes)
    {
        const WindowAxis down = windows.down, across = windows.across;
        const int64_t pixel = windows.allChannels * bytes, tap = windows.channels * bytes;
        const int64_t joined = tap == pixel && across.dilation == 1 ? across.taps : 1, run = joined * tap;
        const int64_t skipped = part.col * bytes / run * joined;
        const Place firstTap{skipped / across.taps, skipped % across.taps};
        Place at{part.row / across.outputs % down.outputs, part.row % across.outputs};
        const char* image = static_cast<const char*>(windows.data) +
                            part.row / across.outputs / down.outputs * down.extent * across.extent * pixel;
        const int64_t total = part.cols * bytes, firstByte = part.col * bytes - skipped * tap;
        const Place step{down.dilation * across.extent * pixel, across.dilation * pixel};
        const Place lastInside{down.extent - 1 - (down.taps - 1) * down.dilation,
                               across.extent - 1 - (across.taps - 1) * across.dilation};
        for (int64_t row = 0; row < part.rows; ++row, dst += pitch) {
            const Place corner{at.y * down.stride - down.before, at.x * across.stride - across.before};
            const int64_t start = (corner.y * across.extent + corner.x) * pixel;
            const bool inside = corner.y >= 0 && corner.y <= lastInside.y && corner.x >= 0 && corner.x <= lastInside.x;
            Place offset = firstTap;
            for (int64_t done = 0, from = firstByte; done < total; from = 0) {
                const int64_t count = Isa::Min(run - from, total - done);
                const int64_t source = start + offset.y * step.y + offset.x * step.x + from;
                if (__builtin_expect(inside, 1)) {
                    Copy(dst + done, image + source, count);
                } else {
                    const int64_t y = corner.y + offset.y * down.dilation, x = corner.x + offset.x * across.dilation;
                    const int64_t first = Clamp(-x * tap - from, 0, count);
                    const int64_t end =
                        y < 0 || y >= down.extent ? first : Clamp((across.extent - x) * tap - from, first, count);
                    if (end - first < count) Zero(dst + done, count);
                    if (first < end) Copy(dst + done + first, image + (source + first), end - first);
                }
                done += count;
                offset.Advance(joined, across.taps);
            }
            at.Advance(1, across.outputs);
            if (at.y < down.outputs) continue;
            at.y = 0;
            image += down.extent * across.extent * pixel;
        }
    }

    /// With channels first.
    static void Columns(char* dst, int64_t pitch, const Windows& windows, const GemmTile& part, int64_t bytes)
    {
        if (bytes == 4) return ColumnsOf<uint32_t>(dst, pitch, windows, part);
        bytes == 2 ? ColumnsOf<uint16_t>(dst, pitch, windows, part) : ColumnsOf<uint8_t>(dst, pitch, windows, part);
    }

private:
    struct Place {
        int64_t y, x;

        KUKRI_INLINE void Advance(int64_t step, int64_t width)
        {
            if ((x += step) == width) x = 0, ++y;
        }
    };

    static KUKRI_INLINE int64_t Clamp(int64_t value, int64_t least, int64_t most)
    {
        return value < least ? least : Isa::Min(value, most);
    }

    /// Calls `move(at, V{})` for vectors that cover the bytes exactly. The last may overlap the one before.
    template <class V, class... Smaller, class Move>
    static KUKRI_INLINE void Cover(int64_t bytes, const Move& move)
    {
        constexpr int64_t kBytes = sizeof(V);
        if (bytes >= kBytes) {
            _Pragma("GCC unroll 2") for (int64_t at = 0; at < bytes - kBytes; at += kBytes) move(at, V{});
            move(bytes - kBytes, V{});
        } else if constexpr (sizeof...(Smaller) > 0) {
            Cover<Smaller...>(bytes, move);
        }
    }

    template <class Move>
    static KUKRI_INLINE void CoverAny(int64_t bytes, const Move& move)
    {
        Cover<Words, VectorOf<uint32_t, 4>::Type, uint32_t, uint8_t>(bytes, move);
    }

    static KUKRI_INLINE void Copy(char* dst, const char* src, int64_t bytes)
    {
        CoverAny(
            bytes, [=](int64_t at, auto value) __attribute__((always_inline)) {
                std::memcpy(&value, src + at, sizeof value);
                std::memcpy(dst + at, &value, sizeof value);
            });
    }

    static KUKRI_INLINE void Zero(char* dst, int64_t bytes)
    {
        CoverAny(
            bytes, [=](int64_t at, auto zero)
                       __attribute__((always_inline)) { std::memcpy(dst + at, &zero, sizeof zero); });
    }

    template <class T>
    static KUKRI_INLINE void Gather(T* __restrict dst, const T* __restrict src, int64_t count, int64_t stride)
    {
        if (stride == 1)
            return Copy(reinterpret_cast<char*>(dst), reinterpret_cast<const char*>(src), count * sizeof(T));
        if (stride == 2) { // which the compiler vectorises
            for (int64_t i = 0; i < count; ++i) dst[i] = src[2 * i];
        } else {
            for (int64_t i = 0; i < count; ++i) dst[i] = src[i * stride];
        }
    }

    template <class T>
    static void ColumnsOf(char* dst, int64_t pitch, const Windows& windows, const GemmTile& part)
    {
        const WindowAxis down = windows.down, across = windows.across;
        const Place start{part.col / across.outputs, part.col % across.outputs};
        for (int64_t k = part.row; k < part.row + part.rows; ++k, dst += pitch) {
            const T* plane =
                static_cast<const T*>(windows.data) + k / across.taps / down.taps * down.extent * across.extent;
            const int64_t top = k / across.taps % down.taps * down.dilation - down.before;
            const int64_t left = k % across.taps * across.dilation - across.before;
            const auto firstFrom = [&](int64_t x) {
                return x <= left ? 0 : (x - left + across.stride - 1) / across.stride;
            };
            const int64_t firstInside = firstFrom(0), endInside = firstFrom(across.extent);
            Zero(dst, part.cols * sizeof(T));
            for (int64_t done = -start.x, y = start.y * down.stride + top; done < part.cols;
                 done += across.outputs, y += down.stride) {
                const int64_t first = firstInside < -done ? -done : firstInside;
                const int64_t end = Isa::Min(Isa::Min(endInside, across.outputs), part.cols - done);
                if (y >= 0 && y < down.extent && first < end)
                    Gather(reinterpret_cast<T*>(dst) + (done + first),
                           plane + (y * across.extent + first * across.stride + left), end - first, across.stride);
            }
        }
    }
};

} // namespace kukri::simd
