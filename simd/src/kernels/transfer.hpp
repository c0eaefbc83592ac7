// Between tiles of floats and matrices of any element type.
#pragma once

#include "kernels/maths.hpp"

namespace kukri::simd {

template <class Isa>
class Transfer {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using Ints = typename Isa::Ints;
    using Shorts = typename Isa::Shorts;
    using Bytes = typename Isa::Bytes;
    using M = Maths<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes;

public:
    /// A vector of elements as memory holds it.
    template <DType kType>
    struct Format {
        static constexpr int64_t kBytes =
            kType == DType::Int8 ? 1 : (kType == DType::Float32 || kType == DType::Int32 ? 4 : 2);
        using Packed = std::conditional_t<kBytes == 1, Bytes, std::conditional_t<kBytes == 2, Shorts, Words>>;

        static KUKRI_INLINE Floats Load(const char* row, int64_t col, int64_t lanes)
        {
            const char* at = row + col * kBytes;
            return Widen(lanes == kLanes ? Isa::template Load<Packed>(at)
                                         : Isa::template LoadFirst<Packed>(at, lanes * kBytes));
        }

        /// Stores value(col, lanes) for each vector of a row.
        template <class Value>
        static KUKRI_INLINE void StoreRow(char* row, int64_t cols, bool streaming, const Value& value)
        {
            int64_t col = 0;
            const auto part = [&](int64_t lanes) __attribute__((always_inline))
            {
                if (lanes > 0) Isa::StoreFirst(row + col * kBytes, Narrow(value(col, lanes)), lanes * kBytes);
                col += lanes;
            };
            if (streaming) {
                part(Isa::Min(cols, -reinterpret_cast<uintptr_t>(row) % sizeof(Packed) / kBytes));
                for (; col + kLanes <= cols; col += kLanes) Isa::Stream(row + col * kBytes, Narrow(value(col, kLanes)));
            }
            for (; col + kLanes <= cols; col += kLanes) Isa::Store(row + col * kBytes, Narrow(value(col, kLanes)));
            part(cols - col);
        }

        static KUKRI_INLINE Floats Widen(Packed bits)
        {
            if constexpr (kType == DType::Float16) return Isa::FromHalf(bits);
            if constexpr (kType == DType::BFloat16) return (Floats)(Isa::ZeroExtend(bits) << 16);
            if constexpr (kType == DType::Int8) return __builtin_convertvector((Ints)Isa::SignExtend(bits), Floats);
            if constexpr (kType == DType::Int32) return __builtin_convertvector((Ints)bits, Floats);
            if constexpr (kType == DType::Float32) return (Floats)bits;
        }

        static KUKRI_INLINE Packed Narrow(Floats x)
        {
            if constexpr (kType == DType::Float16) return Isa::ToHalf(x);
            if constexpr (kType == DType::BFloat16) return Isa::ToBFloat16(x);
            if constexpr (kType == DType::Int8) return __builtin_convertvector(Clamped(x, -128, 127), Bytes);
            if constexpr (kType == DType::Int32)
                return (Words)(x >= 0x1p31F ? Ints{} + INT32_MAX : Clamped(x, -0x1p31F, 0x1.fffffep30F));
            if constexpr (kType == DType::Float32) return (Words)x;
        }
    };

    template <class Body>
    static KUKRI_INLINE void WithFormat(DType type, const Body& body)
    {
        switch (type) {
            case DType::Float16: return body(Format<DType::Float16>{});
            case DType::BFloat16: return body(Format<DType::BFloat16>{});
            case DType::Int8: return body(Format<DType::Int8>{});
            case DType::Int32: return body(Format<DType::Int32>{});
            default: return body(Format<DType::Float32>{});
        }
    }

    __attribute__((flatten)) static void Load(const Tile& tile, const Elements& elements)
    {
        WithFormat(elements.type, [dst = tile, src = elements](auto format) {
            using F = decltype(format);
            for (int64_t row = 0; row < dst.rows; ++row) {
                const char* from = static_cast<const char*>(src.data) + row * src.rowStride * F::kBytes;
                const auto store = [&](const auto& value) {
                    Format<DType::Float32>::StoreRow(reinterpret_cast<char*>(dst.data + row * dst.pitch), dst.cols,
                                                     false, value);
                };
                if (src.colStride == 1) {
                    store([=](int64_t col, int64_t lanes) { return F::Load(from, col, lanes); });
                    continue;
                }
                store([=](int64_t col, int64_t lanes) {
                    char gathered[kLanes * F::kBytes] = {};
                    for (int64_t i = 0; i < Isa::Min(lanes, kLanes); ++i)
                        std::memcpy(gathered + i * F::kBytes, from + (col + i) * src.colStride * F::kBytes, F::kBytes);
                    return F::Load(gathered, 0, kLanes);
                });
            }
        });
    }

    __attribute__((flatten)) static void Store(const Elements& elements, const Tile& tile, bool streaming)
    {
        WithFormat(elements.type, [dst = elements, src = tile, streaming](auto format) {
            using F = decltype(format);
            for (int64_t row = 0; row < src.rows; ++row) {
                const float* from = src.data + row * src.pitch;
                F::StoreRow(static_cast<char*>(dst.data) + row * dst.rowStride * F::kBytes, src.cols, streaming,
                            [=](int64_t col, int64_t lanes) {
                                return src.spread ? M::All(*from) : M::Load(from + col, lanes);
                            });
            }
        });
    }

    /// Here the pitches count bytes.
    static void CopyRows(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch, int64_t rows, int64_t bytes,
                         bool streaming)
    {
        // Whole vectors, or the half ones of a fractal's lines. A line that is streamed in parts is slow.
        const auto copy = [&](auto vector) {
            using V = decltype(vector);
            const uintptr_t places = reinterpret_cast<uintptr_t>(dst) | (dstPitch == bytes ? 0 : dstPitch | bytes);
            const bool streams = streaming && places % kCacheLine == 0 && (rows == 1 || bytes % sizeof(V) == 0);
            for (int64_t row = 0; row < rows; ++row, dst += dstPitch, src += srcPitch) {
                int64_t at = 0;
                for (; at + int64_t{sizeof(V)} <= bytes; at += sizeof(V)) {
                    const V value = Isa::template Load<V>(src + at);
                    streams ? Isa::Stream(dst + at, value) : Isa::Store(dst + at, value);
                }
                if (at < bytes) Isa::StoreFirst(dst + at, Isa::template LoadFirst<V>(src + at, bytes - at), bytes - at);
            }
        };
        bytes < int64_t{sizeof(Words)} ? copy(Shorts{}) : copy(Words{});
    }

    static void Transpose(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch, int64_t rows, int64_t cols,
                          int64_t elementBytes)
    {
        const auto squares = [&](auto packed) {
            for (int64_t col = 0; col < cols; col += kLanes) {
                for (int64_t row = 0; row < rows; row += kLanes) {
                    TransposeSquare<decltype(packed)>(
                        dst + (col * dstPitch + row) * elementBytes, dstPitch * elementBytes,
                        src + (row * srcPitch + col) * elementBytes, srcPitch * elementBytes,
                        Isa::Min(kLanes, rows - row), Isa::Min(kLanes, cols - col));
                }
            }
        };
        elementBytes == 2 ? squares(Shorts{}) : squares(Words{});
    }

private:
    /// NaN gives 0, as on an NPU.
    static KUKRI_INLINE Ints Clamped(Floats x, float least, float most)
    {
        const Floats inside = Isa::AtMost(Isa::AtLeast(M::Round(x), M::All(least)), M::All(most));
        return __builtin_convertvector(M::IsNan(x) ? Floats{} : inside, Ints);
    }

    template <class Packed>
    static KUKRI_INLINE void TransposeSquare(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch,
                                             int64_t rows, int64_t cols)
    {
        constexpr int64_t kBytes = sizeof(Packed) / kLanes;
        Words square[kLanes];
        KUKRI_UNROLL
        for (int64_t i = 0; i < kLanes; ++i) {
            const auto line = Isa::template LoadFirst<Packed>(src + Isa::Min(i, rows - 1) * srcPitch, cols * kBytes);
            if constexpr (kBytes == 2) square[i] = Isa::ZeroExtend(line);
            if constexpr (kBytes == 4) square[i] = line;
        }
        Isa::Transpose(square);
        KUKRI_UNROLL
        for (int64_t i = 0; i < kLanes; ++i) {
            if (i == cols) break;
            if constexpr (kBytes == 2) Isa::StoreFirst(dst + i * dstPitch, Isa::Truncate(square[i]), rows * kBytes);
            if constexpr (kBytes == 4) Isa::StoreFirst(dst + i * dstPitch, square[i], rows * kBytes);
        }
    }
};

} // namespace kukri::simd
