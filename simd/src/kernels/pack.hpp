// Brings operands into the order that the micro-kernel reads: y into panels, and x into plain rows of words
// when it cannot be read in place. Each loop follows its source through memory.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Format>
class Packer {
    using Isa = typename Format::Isa;
    using Arithmetic = typename Format::Arithmetic;
    using Words = typename Isa::Words;
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr int64_t kPanelCols = Isa::kPanelVectors * kLanes;
    static constexpr int64_t kGroup = Format::kValuesPerWord;
    static constexpr int64_t kValueBytes = Format::kValueBytes;
    static constexpr int64_t kSpan = kLanes * kGroup; // K values in a vector

public:
    static void Pack(const Panels& dst, const Operand& y, int64_t cols, int64_t depth, int32_t* offsets)
    {
        if (y.depthStride == kValueBytes) return PackAlong(dst, y, cols, depth, offsets);
        PackAcross(dst, y, cols, depth, offsets);
    }

    /// Rows of x that are contiguous along K, converted.
    static KUKRI_INLINE void StageAlong(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch, int64_t rows,
                                        int64_t depth)
    {
        for (int64_t row = 0; row < rows; ++row, dst += dstPitch, src += srcPitch) {
            char* to = dst;
            int64_t k = 0;
            for (; k + kSpan <= depth; k += kSpan, to += sizeof(Words)) {
                Isa::Store(to, Format::template Along<true>(src + k * kValueBytes, kSpan) ^ Arithmetic::kFlipStaged);
            }
            if (k == depth) continue;
            Isa::Store(to, Format::template Along<false>(src + k * kValueBytes, depth - k) ^ Arithmetic::kFlipStaged);
        }
    }

    /// Rows of x that lie side by side, converted and transposed. Writes whole squares of words.
    static void StageAcross(char* dst, int64_t dstPitch, const Operand x, int64_t rows, int64_t depth)
    {
        const int64_t pitch = x.depthStride;
        for (int64_t k = 0; k < depth; k += kSpan, dst += sizeof(Words)) {
            for (int64_t row = 0; row < rows; row += kLanes) {
                const char* src = x.data + k * pitch + row * kValueBytes;
                Words square[kLanes];
                if (row + kLanes <= rows && k + kSpan <= depth) {
                    KUKRI_UNROLL
                    for (int64_t i = 0; i < kLanes; ++i) {
                        __builtin_prefetch(src + i * kGroup * pitch + kBandRows * kValueBytes, 0, 2);
                        square[i] = Format::template Across<true>(src + i * kGroup * pitch, pitch, kLanes, kGroup);
                    }
                } else {
                    KUKRI_UNROLL
                    for (int64_t i = 0; i < kLanes; ++i) {
                        const int64_t values = depth - k - i * kGroup;
                        square[i] = values <= 0 ? Words{}
                                                : Format::template Across<false>(src + i * kGroup * pitch, pitch,
                                                                                 Isa::Min(kLanes, rows - row), values);
                    }
                }
                Isa::Transpose(square);
                KUKRI_UNROLL
                for (int64_t i = 0; i < kLanes; ++i) {
                    Isa::Store(dst + (row + i) * dstPitch, square[i] ^ Arithmetic::kFlipStaged);
                }
            }
        }
    }

private:
    static KUKRI_INLINE char* Column(const Panels& dst, int64_t col)
    {
        return dst.data + col / kPanelCols * dst.panelBytes + col % kPanelCols * kWordBytes;
    }

    /// What flipping x adds to the sums of these words.
    static KUKRI_INLINE Words AddExcess(Words excess, [[maybe_unused]] Words y)
    {
        if constexpr (Arithmetic::kFlipX != 0) excess = Arithmetic::Step(excess, Words{} + Arithmetic::kFlipX, y);
        return excess;
    }

    static KUKRI_INLINE void TakeOff([[maybe_unused]] int32_t* offsets, [[maybe_unused]] int64_t col,
                                     [[maybe_unused]] Words excess)
    {
        if constexpr (Arithmetic::kFlipX != 0) {
            char* at = reinterpret_cast<char*>(offsets + col);
            Isa::Store(at, Isa::template Load<Words>(at) - excess);
        }
    }

    static void PackAlong(const Panels dst, const Operand y, int64_t cols, int64_t depth, int32_t* offsets)
    {
        const int64_t pitch = y.lineStride;
        for (int64_t col = 0; col < cols; col += kLanes) {
            const int64_t lines = Isa::Min(kLanes, cols - col);
            const char* src = y.data + col * pitch;
            char* to = Column(dst, col);
            Words excess{};
            for (int64_t k = 0; k < depth; k += kSpan, src += kSpan * kValueBytes) {
                const int64_t values = Isa::Min(kSpan, depth - k);
                Words square[kLanes];
                if (lines == kLanes && values == kSpan) {
                    const char* line = src;
                    KUKRI_UNROLL
                    for (int64_t i = 0; i < kLanes; ++i, line += pitch) {
                        __builtin_prefetch(line + kLanes * pitch, 0, 2);
                        square[i] = Format::template Along<true>(line, kSpan);
                    }
                } else {
                    KUKRI_UNROLL
                    for (int64_t i = 0; i < kLanes; ++i) {
                        square[i] = i < lines ? Format::template Along<false>(src + i * pitch, values) : Words{};
                    }
                }
                Isa::Transpose(square);
                KUKRI_UNROLL
                for (int64_t i = 0; i < kLanes; ++i, to += dst.stepBytes) {
                    if (i * kGroup >= values) break;
                    Isa::Store(to, square[i]);
                    excess = AddExcess(excess, square[i]);
                }
            }
            TakeOff(offsets, col, excess);
        }
    }

    static void PackAcross(const Panels dst, const Operand y, int64_t cols, int64_t depth, int32_t* offsets)
    {
        constexpr int64_t kSteps = 8 / kGroup; // eight source rows stream at once
        constexpr int64_t kRows = kSteps * kGroup;
        const int64_t pitch = y.depthStride;
        for (int64_t k = 0; k < depth; k += kRows) {
            const char* src = y.data + k * pitch;
            const int64_t stepOffset = k / kGroup * dst.stepBytes;
            const int64_t wholeCols = k + kRows <= depth ? cols - cols % kLanes : 0;
            int64_t col = 0;
            for (; col < wholeCols; col += kLanes, src += kLanes * kValueBytes) {
                char* to = Column(dst, col) + stepOffset;
                if (col * kValueBytes % kCacheLine == 0) {
                    KUKRI_UNROLL
                    for (int64_t i = 0; i < kRows; ++i) __builtin_prefetch(src + (kRows + i) * pitch, 0, 2);
                }
                Words excess{};
                KUKRI_UNROLL
                for (int64_t i = 0; i < kSteps; ++i) {
                    const Words words = Format::template Across<true>(src + i * kGroup * pitch, pitch, kLanes, kGroup);
                    Isa::Store(to + i * dst.stepBytes, words);
                    excess = AddExcess(excess, words);
                }
                TakeOff(offsets, col, excess);
            }
            for (; col < cols; col += kLanes, src += kLanes * kValueBytes) {
                char* to = Column(dst, col) + stepOffset;
                Words excess{};
                for (int64_t i = 0; i < kSteps && k + i * kGroup < depth; ++i) {
                    const Words words = Format::template Across<false>(
                        src + i * kGroup * pitch, pitch, Isa::Min(kLanes, cols - col), depth - k - i * kGroup);
                    Isa::Store(to + i * dst.stepBytes, words);
                    excess = AddExcess(excess, words);
                }
                TakeOff(offsets, col, excess);
            }
        }
    }
};

} // namespace kukri::simd
