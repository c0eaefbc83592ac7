// Turns quantised weights in GM into floating-point ones in GM: (value - zero point) * scale, rounded once.
#pragma once

#include "kukri/tile/npu/run_copy.hpp"
#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

/// Each row has `groups` scales, and as many zero points unless those are null.
template <class T, class Q>
struct QuantizedRows {
    const __gm__ Q* data;
    int64_t pitch;
    const __gm__ T *scales, *zeros;
    int64_t groups, groupSize;
};

template <class T, class Q>
class Widener {
    /// Halves are exact here, and twice as quick.
    using Work = std::conditional_t<std::is_same_v<T, half>, half, float>;
    static constexpr int64_t kPerByte = std::is_same_v<Q, Int4x2> ? 2 : 1;
    static constexpr int64_t kElements = 32768 / sizeof(Work), kMostRows = 32;
    static constexpr int64_t kFactors = kMostRows * 16; // a piece meets at most 9 groups
    static constexpr int64_t kBlock = 32 / sizeof(Work), kRepeat = 8 * kBlock;

    struct Fetched {
        Buffer<Q, RowMajor, Memory::UB> values;
        Buffer<T, RowMajor, Memory::UB> scales, zeros;

        template <class Plan>
        KUKRI_HOST_DEVICE constexpr void Claim(Plan& plan)
        {
            values.Claim(plan, kElements / kPerByte);
            scales.Claim(plan, kFactors);
            zeros.Claim(plan, kFactors);
        }
    };
    using Loads = RingPlan<Pipe::MTE2, Pipe::V, 2, Fetched>;
    using Stores = RingPlan<Pipe::V, Pipe::MTE3, 2, Buffer<T, RowMajor, Memory::UB>>;
    static constexpr int64_t kFloats = std::is_same_v<Work, float> ? kElements : 0;

public:
    static constexpr int64_t kBytes = 2 * (kElements / kPerByte + (2 * kFactors + kElements) * sizeof(T)) +
                                      (kFloats + kFactors * kBlock) * sizeof(Work);

    template <class Plan>
    KUKRI_DEVICE explicit Widener(Plan& plan)
        : loads_(Loads(plan)),
          stores_(Stores(plan, kElements)),
          floats_(plan.template Claim<Work, Memory::UB>(kFloats)),
          blocks_(plan.template Claim<Work, Memory::UB>(kFactors * kBlock))
    {
    }

    /// `region` starts at a multiple of 16 columns.
    KUKRI_DEVICE void operator()(__gm__ T* dst, int64_t dstPitch, const QuantizedRows<T, Q>& src, const Region& region)
    {
        const int64_t width = Min(RoundUp(Max(region.cols, 1), 64), Min(512, 8 * src.groupSize));
        const int64_t height = Min(kMostRows, kElements / width);
        for (int64_t row = 0; row < region.rows; row += height) {
            for (int64_t col = 0; col < region.cols; col += width) {
                Widen(dst + row * dstPitch + col, dstPitch, src,
                      {region.row + row, region.col + col, Min(height, region.rows - row),
                       Min(width, region.cols - col)});
            }
        }
    }

private:
    /// A piece in UB: its rows of values are `pitch` long, and those of its factors `factorPitch`.
    struct Piece {
        Region at;
        int64_t pitch, firstGroup, groupSize, factorPitch;
    };

    KUKRI_DEVICE void Widen(__gm__ T* dst, int64_t dstPitch, const QuantizedRows<T, Q>& src, const Region& at)
    {
        const int64_t first = at.col / src.groupSize;
        const int64_t groups = (at.col + at.cols - 1) / src.groupSize - first + 1;
        const Piece piece{at, RoundUp(at.cols, 64), first, src.groupSize, RoundUp(groups, Fractal<T>::kWidth)};
        {
            const auto in = loads_.Produce();
            FetchRuns(As<int8_t>(in->values.address),
                      (const __gm__ int8_t*)src.data + at.row * src.pitch + at.col / kPerByte,
                      {at.rows, CeilDiv(at.cols, kPerByte), piece.pitch / kPerByte, src.pitch});
            const Runs factors{at.rows, groups, piece.factorPitch, src.groups};
            FetchRuns(in->scales.address, src.scales + at.row * src.groups + first, factors);
            if (src.zeros != nullptr) FetchRuns(in->zeros.address, src.zeros + at.row * src.groups + first, factors);
        }
        {
            const auto in = loads_.Consume();
            const auto out = stores_.Produce();
            const int64_t count = at.rows * piece.pitch;
            AscendC::Cast(Native(As<half>(out->address)), NativeValues(in->values.address),
                          AscendC::RoundMode::CAST_NONE, count);
            AwaitVectorUnit();
            const Address<Work, Memory::UB> work = kFloats > 0 ? floats_ : As<Work>(out->address);
            if constexpr (kFloats > 0) Convert(work, As<half>(out->address), count);
            if (src.zeros != nullptr) Apply<BinaryOp::Sub>(work, Spread(in->zeros.address, out->address, piece), piece);
            Apply<BinaryOp::Mul>(work, Spread(in->scales.address, out->address, piece), piece);
            if constexpr (kFloats > 0) Convert(out->address, work, count);
        }
        const auto out = stores_.Consume();
        StoreRuns(dst, out->address, {at.rows, at.cols, piece.pitch, dstPitch});
    }

    /// A block for each factor. bfloat16 has no arithmetic, and is widened in `spare`.
    KUKRI_DEVICE Address<Work, Memory::UB> Spread(const Address<T, Memory::UB>& factors,
                                                  [[maybe_unused]] const Address<T, Memory::UB>& spare,
                                                  const Piece& piece) const
    {
        const int64_t count = piece.at.rows * piece.factorPitch;
        Address<Work, Memory::UB> source = As<Work>(factors);
        if constexpr (!std::is_same_v<T, Work>) {
            source = As<Work>(spare);
            Convert(source, factors, count);
        }
        AscendC::Brcb(Native(blocks_), Native(source), static_cast<uint8_t>(count / 8), {1, 8});
        AwaitVectorUnit();
        return blocks_;
    }

    /// Each instruction goes down the rows of one group's columns.
    template <BinaryOp kOp>
    KUKRI_DEVICE static void Apply(const Address<Work, Memory::UB>& work, const Address<Work, Memory::UB>& blocks,
                                   const Piece& piece)
    {
        const auto stride = static_cast<uint8_t>(piece.pitch / kBlock);
        const AscendC::BinaryRepeatParams strides(1, 1, 0, stride, stride, static_cast<uint8_t>(piece.factorPitch));
        int64_t groupEnd = (piece.firstGroup + 1) * piece.groupSize - piece.at.col;
        for (int64_t col = 0, group = 0; col < piece.at.cols;) {
            const int64_t lanes = Min(kRepeat, Min(groupEnd, piece.at.cols) - col);
            WithTile<kOp>::Issue(Native(work + col), Native(work + col), Native(blocks + group * kBlock),
                                 static_cast<uint64_t>(lanes), static_cast<uint8_t>(piece.at.rows), strides);
            col += lanes;
            if (col < groupEnd) continue;
            ++group;
            groupEnd += piece.groupSize;
        }
        AwaitVectorUnit();
    }

    Quiescent quiescent_;
    Ring<Loads> loads_;
    Ring<Stores> stores_;
    Address<Work, Memory::UB> floats_, blocks_;
};

} // namespace kukri::detail
