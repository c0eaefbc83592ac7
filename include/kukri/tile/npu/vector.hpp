// The instructions of every chip's vector unit, on tiles of floats. Each operation ends with the barrier that the next
// one needs. A condition is a bit for each element, at the start of a tile's buffer.
#pragma once

#include "kukri/arch/npu/hand_off.hpp"
#include "kukri/tile/npu/native.hpp"
#include "kukri/tile/vector_tile.hpp"

namespace kukri {

/// A tile as Ascend C's tensor, for instructions that the library does not wrap.
template <class T = float>
KUKRI_DEVICE AscendC::LocalTensor<T> AsLocalTensor(const VectorTile<Arch::Npu>& tile)
{
    return detail::Native(Address<T, Memory::UB>{tile.address.offset, tile.address.end});
}

namespace detail {

using UbTile = VectorTile<Arch::Npu>;

constexpr int64_t kBlockFloats = 8, kRepeatFloats = 64, kMaxRepeats = 255;

/// The count that covers a tile in one instruction.
KUKRI_DEVICE int32_t Flat(const UbTile& tile) { return static_cast<int32_t>(tile.rows * tile.pitch); }

/// The instructions that cover a tile when a source is broadcast: each goes down 64 columns or along a row, whichever
/// takes fewer.
class Strokes {
public:
    struct Stroke {
        int64_t row, col;
        uint64_t lanes;
        uint8_t repeats;
    };

    /// By default they go on to the end of a block, since eight lanes share each byte of a condition.
    KUKRI_DEVICE Strokes(const UbTile& tile, int64_t widestPitch, int64_t laneUnit = kBlockFloats)
        : rows_(tile.rows),
          cols_(RoundUp(tile.cols, laneUnit)),
          down_(CeilDiv(cols_, kRepeatFloats) <= rows_ && widestPitch <= kMaxRepeats * kBlockFloats)
    {
    }

    KUKRI_DEVICE int64_t Count() const
    {
        return down_ ? CeilDiv(cols_, kRepeatFloats) : (cols_ % kRepeatFloats == 0 ? rows_ : 2 * rows_);
    }

    KUKRI_DEVICE Stroke operator[](int64_t index) const
    {
        const int64_t whole = cols_ / kRepeatFloats;
        if (down_) return Make(0, index * kRepeatFloats, Min(kRepeatFloats, cols_ - index * kRepeatFloats), rows_);
        if (index < rows_) return Make(index, 0, kRepeatFloats, whole);
        return Make(index - rows_, whole * kRepeatFloats, cols_ % kRepeatFloats, 1);
    }

    KUKRI_DEVICE bool GoDown() const { return down_; }
    KUKRI_DEVICE static uint8_t BlockStride(const UbTile& tile) { return tile.spread ? 0 : 1; }
    KUKRI_DEVICE uint8_t RepeatStride(const UbTile& tile) const
    {
        return static_cast<uint8_t>(down_ ? tile.pitch / kBlockFloats : (tile.spread ? 0 : 8));
    }
    KUKRI_DEVICE static AscendC::LocalTensor<float> Start(const UbTile& tile, const Stroke& stroke)
    {
        return Native(tile.address + (stroke.row * tile.pitch + (tile.spread ? 0 : stroke.col)));
    }

private:
    KUKRI_DEVICE static Stroke Make(int64_t row, int64_t col, int64_t lanes, int64_t repeats)
    {
        return {row, col, static_cast<uint64_t>(lanes), static_cast<uint8_t>(repeats)};
    }

    int64_t rows_, cols_;
    bool down_;
};

template <BinaryOp kOp>
struct WithTile {
    template <class... Arguments>
    KUKRI_DEVICE static void Issue(const Arguments&... arguments)
    {
        if constexpr (kOp == BinaryOp::Add) AscendC::Add(arguments...);
        if constexpr (kOp == BinaryOp::Sub) AscendC::Sub(arguments...);
        if constexpr (kOp == BinaryOp::Mul) AscendC::Mul(arguments...);
        if constexpr (kOp == BinaryOp::Div) AscendC::Div(arguments...);
        if constexpr (kOp == BinaryOp::Max) AscendC::Max(arguments...);
        if constexpr (kOp == BinaryOp::Min) AscendC::Min(arguments...);
    }
};

template <UnaryOp kOp>
struct Alone {
    template <class... Arguments>
    KUKRI_DEVICE static void Issue(const Arguments&... arguments)
    {
        if constexpr (kOp == UnaryOp::Abs) AscendC::Abs(arguments...);
        if constexpr (kOp == UnaryOp::Sqrt) AscendC::Sqrt(arguments...);
        if constexpr (kOp == UnaryOp::Exp) AscendC::Exp(arguments...);
        if constexpr (kOp == UnaryOp::Log) AscendC::Ln(arguments...);
        if constexpr (kOp == UnaryOp::Relu) AscendC::Relu(arguments...);
        if constexpr (kOp == UnaryOp::Round) AscendC::Cast(arguments...);
    }
};

/// The 910 has the first two.
template <BinaryOp kOp>
struct WithScalar {
    template <class... Arguments>
    KUKRI_DEVICE static void Issue(const Arguments&... arguments)
    {
        if constexpr (kOp == BinaryOp::Add) AscendC::Adds(arguments...);
        if constexpr (kOp == BinaryOp::Mul) AscendC::Muls(arguments...);
        if constexpr (kOp == BinaryOp::Max) AscendC::Maxs(arguments...);
        if constexpr (kOp == BinaryOp::Min) AscendC::Mins(arguments...);
        if constexpr (kOp == BinaryOp::LeakyRelu) AscendC::LeakyRelu(arguments...);
    }
};

template <class Instruction, class... Scalars>
KUKRI_DEVICE void Sweep(const UbTile& dst, const UbTile& src, Scalars... scalars)
{
    if (src.IsLike(dst)) {
        Instruction::Issue(Native(dst.address), Native(src.address), scalars..., Flat(dst));
    } else {
        const Strokes strokes(dst, Max(dst.pitch, src.pitch));
        const AscendC::UnaryRepeatParams strides(1, Strokes::BlockStride(src), strokes.RepeatStride(dst),
                                                 strokes.RepeatStride(src));
        for (int64_t i = 0; i < strokes.Count(); ++i) {
            const Strokes::Stroke at = strokes[i];
            Instruction::Issue(Strokes::Start(dst, at), Strokes::Start(src, at), scalars..., at.lanes, at.repeats,
                               strides);
        }
    }
    AwaitVectorUnit();
}

template <BinaryOp kOp>
KUKRI_DEVICE void Binary(const UbTile& dst, const UbTile& a, const UbTile& b)
{
    if (a.IsLike(dst) && b.IsLike(dst)) {
        WithTile<kOp>::Issue(Native(dst.address), Native(a.address), Native(b.address), Flat(dst));
    } else {
        const Strokes strokes(dst, Max(dst.pitch, Max(a.pitch, b.pitch)));
        const AscendC::BinaryRepeatParams strides(1, Strokes::BlockStride(a), Strokes::BlockStride(b),
                                                  strokes.RepeatStride(dst), strokes.RepeatStride(a),
                                                  strokes.RepeatStride(b));
        for (int64_t i = 0; i < strokes.Count(); ++i) {
            const Strokes::Stroke at = strokes[i];
            WithTile<kOp>::Issue(Strokes::Start(dst, at), Strokes::Start(a, at), Strokes::Start(b, at), at.lanes,
                                 at.repeats, strides);
        }
    }
    AwaitVectorUnit();
}

/// On tiles whose buffers hold int32.
template <BinaryOp kOp>
KUKRI_DEVICE void OnIntegers(const UbTile& dst, const UbTile& a, const UbTile& b)
{
    WithTile<kOp>::Issue(AsLocalTensor<int32_t>(dst), AsLocalTensor<int32_t>(a), AsLocalTensor<int32_t>(b), Flat(dst));
    AwaitVectorUnit();
}

KUKRI_DEVICE void Fill(const UbTile& dst, float value)
{
    AscendC::Duplicate(Native(dst.address), value, Flat(dst));
    AwaitVectorUnit();
}

/// Some columns of one row. Fills do not disturb one another, so the caller waits once, after the last.
KUKRI_DEVICE void StartFilling(const UbTile& dst, int64_t row, int64_t first, int64_t end, float value)
{
    if (first >= end) return;
    const int64_t skipped = first % kBlockFloats, start = first - skipped;
    const auto place = dst.address + (row * dst.pitch + start);
    const int64_t lanes = skipped == 0 ? 0 : Min(end - start, kRepeatFloats);
    if (lanes > 0) {
        const uint64_t mask[] = {~uint64_t{0} >> (kRepeatFloats - lanes) >> skipped << skipped, 0};
        AscendC::Duplicate(Native(place), value, mask, 1, 1, 8);
    }
    if (start + lanes < end)
        AscendC::Duplicate(Native(place + lanes), value, static_cast<int32_t>(end - start - lanes));
}

/// Rows of whole blocks. Such copies do not disturb one another, so the caller waits once, after the last.
template <class T>
KUKRI_DEVICE void CopyRows(const Address<T, Memory::UB>& dst, int64_t dstPitch, const Address<T, Memory::UB>& src,
                           int64_t srcPitch, int64_t rows, int64_t cols)
{
    constexpr int64_t kWidth = Fractal<T>::kWidth;
    AscendC::DataCopyParams params;
    params.blockCount = rows;
    params.blockLen = CeilDiv(cols, kWidth);
    params.srcStride = srcPitch / kWidth - params.blockLen;
    params.dstStride = dstPitch / kWidth - params.blockLen;
    AscendC::DataCopy(Native(dst), Native(src), params);
}

/// Converts `count` elements, to the nearest.
template <class To, class From>
KUKRI_DEVICE void Convert(const Address<To, Memory::UB>& dst, const Address<From, Memory::UB>& src, int64_t count)
{
    static_assert(!Arch::Npu::kCoupled || !kIsOneOf<bfloat16_t, To, From>, "Kukri: the Ascend 910 has no bfloat16_t");
    // The 910 has only CAST_NONE, which rounds to nearest where it must.
    constexpr bool kExact = sizeof(To) > sizeof(From) || Arch::Npu::kCoupled;
    if constexpr (std::is_same_v<To, From>) {
        AscendC::Muls(Native(dst), Native(src), To{1}, static_cast<int32_t>(count));
    } else {
        AscendC::Cast(Native(dst), Native(src), kExact ? AscendC::RoundMode::CAST_NONE : AscendC::RoundMode::CAST_RINT,
                      count);
    }
    AwaitVectorUnit();
}

/// To 16 bits, at the same pitch. It leaves the padding out, whose stale values might overflow.
template <class T>
KUKRI_DEVICE void Narrow(const Address<T, Memory::UB>& dst, const UbTile& src, AscendC::RoundMode mode,
                         int64_t laneUnit)
{
    static_assert(!Arch::Npu::kCoupled || !std::is_same_v<T, bfloat16_t>, "Kukri: the Ascend 910 has no bfloat16_t");
    if (Arch::Npu::kCoupled && mode == AscendC::RoundMode::CAST_RINT) mode = AscendC::RoundMode::CAST_NONE;
    if (src.cols == src.pitch || src.rows == 1) {
        AscendC::Cast(Native(dst), Native(src.address), mode, src.rows * RoundUp(src.cols, laneUnit));
    } else {
        const Strokes strokes(src, src.pitch, laneUnit);
        const uint8_t stride = strokes.RepeatStride(src);
        for (int64_t i = 0; i < strokes.Count(); ++i) {
            const Strokes::Stroke at = strokes[i];
            AscendC::Cast(Native(dst + (at.row * src.pitch + at.col)), Strokes::Start(src, at), mode, at.lanes,
                          at.repeats, {1, 1, static_cast<uint8_t>(stride / 2), stride});
        }
    }
    AwaitVectorUnit();
}

template <class T>
KUKRI_DEVICE void RoundTo(const UbTile& dst, const UbTile& src, const UbTile& spare)
{
    Narrow(As<T>(spare.address), src, AscendC::RoundMode::CAST_RINT, kBlockFloats);
    Convert(dst.address, As<T>(spare.address), Flat(dst));
}

/// The 910 selects a repeat at a time, and so keeps each repeat's bits in a block of their own.
KUKRI_DEVICE int32_t ConditionWords(const UbTile& tile)
{
    return static_cast<int32_t>(Arch::Npu::kCoupled ? 16 * CeilDiv(Flat(tile), kRepeatFloats)
                                                    : CeilDiv(Flat(tile), 16));
}

/// The instruction's NE is false for NaN, so NotEqual is the negation of EQ.
KUKRI_DEVICE constexpr AscendC::CMPMODE ModeOf(Relation relation)
{
    using Mode = AscendC::CMPMODE;
    constexpr Mode kModes[] = {Mode::LT, Mode::LE, Mode::EQ, Mode::EQ, Mode::GE, Mode::GT};
    return kModes[static_cast<int>(relation)];
}

KUKRI_DEVICE void Negate(const UbTile& dst, const UbTile& condition)
{
    AscendC::Not(AsLocalTensor<uint16_t>(dst), AsLocalTensor<uint16_t>(condition), ConditionWords(dst));
    AwaitVectorUnit();
}

template <bool kBoth>
KUKRI_DEVICE void Join(const UbTile& dst, const UbTile& a, const UbTile& b)
{
    const auto to = AsLocalTensor<uint16_t>(dst);
    if constexpr (kBoth) AscendC::And(to, AsLocalTensor<uint16_t>(a), AsLocalTensor<uint16_t>(b), ConditionWords(dst));
    if constexpr (!kBoth) AscendC::Or(to, AsLocalTensor<uint16_t>(a), AsLocalTensor<uint16_t>(b), ConditionWords(dst));
    AwaitVectorUnit();
}

} // namespace detail
} // namespace kukri
