// Covers a band with register tiles: strip by strip, and within a strip panel by panel.
//
// The panels stay in L2 and the strip in L1. x is read in place where its bytes already are words; otherwise each
// strip is converted just before use, which costs no pass through memory.
#pragma once

#include <utility>

#include "kernels/micro_kernel.hpp"
#include "kernels/pack.hpp"
#include "kernels/unfold.hpp"

namespace kukri::simd {

template <class Arithmetic>
struct MicroKernels {
    using Isa = typename Arithmetic::Isa;
    using Kernel = void (*)(const Band&, const Strip&, const char*, int64_t);
    static constexpr int kMaxRows = 8;

    /// The tallest tile that leaves registers for the operands.
    static constexpr int64_t Height(int64_t vectors) { return vectors == Isa::kPanelVectors ? 6 : kMaxRows; }

    template <int kRows, int kVectors>
    static constexpr Kernel Entry()
    {
        if constexpr (kRows <= Height(kVectors)) return &MicroKernel<Arithmetic, kRows, kVectors>::Run;
        return nullptr;
    }

    template <int... kIndex>
    static KUKRI_INLINE Kernel Find(int64_t index, std::integer_sequence<int, kIndex...> /*all*/)
    {
        static constexpr Kernel kTable[] = {Entry<kIndex % kMaxRows + 1, kIndex / kMaxRows + 1>()...};
        return kTable[index];
    }

    static KUKRI_INLINE Kernel For(int64_t rows, int64_t vectors)
    {
        return Find((vectors - 1) * kMaxRows + rows - 1,
                    std::make_integer_sequence<int, Isa::kPanelVectors * kMaxRows>{});
    }
};

template <class Format>
constexpr bool kCopiesX = Format::kWidens || Format::Arithmetic::kFlipStaged != 0;

template <class Format>
void MultiplyBand(const Band& band)
{
    using Isa = typename Format::Isa;
    using Kernels = MicroKernels<typename Format::Arithmetic>;
    constexpr int64_t kPanelCols = Isa::kPanelVectors * Isa::kLanes;
    constexpr int64_t kGroup = Format::kValuesPerWord;

    const bool along = band.x.depthStride == Format::kValueBytes;
    // Rows that are whole pages apart share a set of L1, and evict each other. Narrow panels come back to them often.
    const bool collides =
        kPanelCols <= 16 && band.cols >= 6 * kPanelCols && band.windows == nullptr && band.x.lineStride % 4096 == 0;
    const bool inPlace = along && !kCopiesX<Format> && band.depth % kGroup == 0 && !collides;
    if (!along) Packer<Format>::StageAcross(band.staging, band.stagingPitch, band.x, band.rows, band.depth);

    const int64_t vectors = (band.cols + Isa::kLanes - 1) / Isa::kLanes;
    const int64_t height = Kernels::Height(Isa::Min(vectors, Isa::kPanelVectors));
    Strip strip{};
    const int64_t sourcePitch = band.windows == nullptr ? band.x.lineStride : band.stagingPitch;
    strip.pitch = inPlace ? sourcePitch : band.stagingPitch;
    strip.steps = (band.depth + kGroup - 1) / kGroup;
    strip.nextPitch = along ? band.x.lineStride : 0;
    strip.nextAdvance = along ? kCacheLine / kWordBytes * kGroup * Format::kValueBytes : 0;

    while (strip.row < band.rows) {
        // Two middling strips are faster than a full one and a sliver.
        const int64_t left = band.rows - strip.row;
        const int64_t rows = left <= height ? left : Isa::Min(height, (left + 1) / 2);
        const char* source = band.x.data + strip.row * band.x.lineStride;
        strip.next = rows == left ? band.nextX : source + rows * band.x.lineStride;
        if (band.windows != nullptr) {
            char* unfolded = band.staging + Kernels::kMaxRows * band.stagingPitch;
            Unfolder<Isa>::Rows(unfolded, sourcePitch, *band.windows,
                                {band.ofWindows.row + strip.row, band.ofWindows.col, rows, band.depth},
                                Format::kValueBytes);
            strip.next = source = unfolded;
        }
        if (inPlace) {
            strip.x = source;
        } else if (along) {
            Packer<Format>::StageAlong(band.staging, band.stagingPitch, source, sourcePitch, rows, band.depth);
            strip.x = band.staging;
        } else {
            strip.x = band.staging + strip.row * band.stagingPitch;
        }

        const char* panel = band.y.data;
        for (int64_t col = 0; col < band.cols; col += kPanelCols, panel += band.y.panelBytes) {
            Kernels::For(rows, Isa::Min(Isa::kPanelVectors, vectors - col / Isa::kLanes))(band, strip, panel, col);
        }
        strip.row += rows;
    }
}

} // namespace kukri::simd
