// The vector instructions that the 910 lacks, from those that it has. A number becomes a block in the scratch, and what
// needs a condition or temporaries goes a repeat at a time.
#pragma once

#include "kukri/tile/ascend_910/scratch.hpp"
#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

KUKRI_DEVICE void BeginVectorWork() {}
KUKRI_DEVICE void EndVectorWork() { AscendC::SetVectorMask<half>(~uint64_t{0}, ~uint64_t{0}); }

/// One repeat of the scratch. Number 0 is for constants.
KUKRI_DEVICE UbTile SpareRepeat(int64_t number)
{
    return {ScratchOfVectors::At<float>(number * kRepeatFloats), 1, kRepeatFloats, kRepeatFloats};
}

/// Every buffer is rounded up to whole repeats.
KUKRI_DEVICE int64_t RepeatsOf(const UbTile& tile) { return CeilDiv(Flat(tile), kRepeatFloats); }
KUKRI_DEVICE UbTile RepeatOf(const UbTile& tile, int64_t index)
{
    return {tile.address + index * kRepeatFloats, 1, kRepeatFloats, kRepeatFloats};
}

/// The bits of a float or an int32 in every lane, until the next call.
template <class T>
KUKRI_DEVICE UbTile Constant(T value)
{
    AscendC::Duplicate(AsLocalTensor<T>(SpareRepeat(0)), value, kRepeatFloats);
    AwaitVectorUnit();
    return SpareRepeat(0);
}

template <Relation kRelation, class Second>
KUKRI_DEVICE void Compare(const UbTile& dst, const UbTile& a, const Second& b)
{
    if constexpr (std::is_same_v<Second, float>) Constant(b);
    for (int64_t i = 0; i < RepeatsOf(dst); ++i) {
        UbTile second = SpareRepeat(0);
        if constexpr (!std::is_same_v<Second, float>) second = RepeatOf(b, i);
        AscendC::Compare(Native(As<uint8_t>(dst.address + i * kBlockFloats)), Native(RepeatOf(a, i).address),
                         Native(second.address), ModeOf(kRelation), kRepeatFloats);
    }
    AwaitVectorUnit();
    if constexpr (kRelation == Relation::NotEqual) Negate(dst, dst);
}

template <class Second>
KUKRI_DEVICE void Select(const UbTile& dst, const UbTile& condition, const UbTile& a, const Second& b)
{
    if constexpr (std::is_same_v<Second, float>) Constant(b);
    for (int64_t i = 0; i < RepeatsOf(dst); ++i) {
        UbTile second = SpareRepeat(0);
        if constexpr (!std::is_same_v<Second, float>) second = RepeatOf(b, i);
        AscendC::Select(Native(RepeatOf(dst, i).address), Native(As<uint8_t>(condition.address + i * kBlockFloats)),
                        Native(RepeatOf(a, i).address), Native(second.address), AscendC::SELMODE::VSEL_CMPMASK_SPR,
                        Min(kRepeatFloats, Flat(dst) - i * kRepeatFloats));
    }
    AwaitVectorUnit();
}

template <BinaryOp kOp>
KUKRI_DEVICE void Binary(const UbTile& dst, const UbTile& a, float b)
{
    if constexpr (kOp == BinaryOp::Add || kOp == BinaryOp::Mul) {
        Sweep<WithScalar<kOp>>(dst, a, b);
    } else if constexpr (kOp == BinaryOp::LeakyRelu) {
        Binary<BinaryOp::Mul>(dst, a, 1.0F);
        for (int64_t i = 0; i < RepeatsOf(dst); ++i) {
            const UbTile x = RepeatOf(dst, i), scaled = SpareRepeat(1), negative = SpareRepeat(2);
            Binary<BinaryOp::Mul>(scaled, x, b);
            Compare<Relation::Less>(negative, x, 0.0F);
            Select(x, negative, scaled, x);
        }
    } else {
        Binary<kOp>(dst, a, UbTile{Constant(b).address, dst.rows, dst.cols, 0, true});
    }
}

/// On one repeat.
template <bool kBoth>
KUKRI_DEVICE void JoinBits(const UbTile& dst, const UbTile& a, const UbTile& b)
{
    const auto to = AsLocalTensor<uint16_t>(dst);
    if constexpr (kBoth) AscendC::And(to, AsLocalTensor<uint16_t>(a), AsLocalTensor<uint16_t>(b), 2 * kRepeatFloats);
    if constexpr (!kBoth) AscendC::Or(to, AsLocalTensor<uint16_t>(a), AsLocalTensor<uint16_t>(b), 2 * kRepeatFloats);
    AwaitVectorUnit();
}

/// One repeat, in place. Floats from 2^23 up are whole numbers, so adding that much does the rounding.
template <bool kTruncates>
KUKRI_DEVICE void RoundRepeat(const UbTile& x)
{
    const UbTile size = SpareRepeat(1), whole = SpareRepeat(2), test = SpareRepeat(3), other = SpareRepeat(4);
    Sweep<Alone<UnaryOp::Abs>>(size, x);
    Binary<BinaryOp::Add>(whole, size, 0x1p23F);
    Binary<BinaryOp::Add>(whole, whole, -0x1p23F);
    if constexpr (kTruncates) {
        Binary<BinaryOp::Add>(other, whole, -1.0F);
        Compare<Relation::Greater>(test, whole, size);
        Select(whole, test, other, whole);
    }
    JoinBits<true>(other, x, Constant(INT32_MIN));
    JoinBits<false>(whole, whole, other);
    Compare<Relation::Less>(test, size, 0x1p23F);
    Select(x, test, whole, x);
}

template <UnaryOp kOp>
KUKRI_DEVICE void Unary(const UbTile& dst, const UbTile& src)
{
    if constexpr (kOp == UnaryOp::Copy || kOp == UnaryOp::Round) {
        Binary<BinaryOp::Mul>(dst, src, 1.0F);
        for (int64_t i = 0; kOp == UnaryOp::Round && i < RepeatsOf(dst); ++i) RoundRepeat<false>(RepeatOf(dst, i));
    } else if constexpr (kOp == UnaryOp::Relu) {
        Binary<BinaryOp::Max>(dst, src, 0.0F);
    } else {
        Sweep<Alone<kOp>>(dst, src);
    }
}

template <BinaryOp kOp>
KUKRI_DEVICE void OnIntegers(const UbTile& dst, const UbTile& a, int32_t b)
{
    WithTile<kOp>::Issue(AsLocalTensor<int32_t>(dst), AsLocalTensor<int32_t>(a), AsLocalTensor<int32_t>(Constant(b)),
                         uint64_t{kRepeatFloats}, static_cast<uint8_t>(RepeatsOf(dst)),
                         AscendC::BinaryRepeatParams(1, 1, 1, 8, 8, 0));
    AwaitVectorUnit();
}

/// For whole numbers below 2^22: with this much added, each is the low bits of its float.
KUKRI_DEVICE void SmallToIntegers(const UbTile& x)
{
    Binary<BinaryOp::Add>(x, x, 0x1.8p23F);
    OnIntegers<BinaryOp::Sub>(x, x, 0x4B400000);
}

/// To the nearest, or with kTruncates towards zero: the upper 16 bits, and then the lower.
template <bool kTruncates>
KUKRI_DEVICE void ToIntegers(const UbTile& dst, const UbTile& src)
{
    for (int64_t i = 0; i < RepeatsOf(dst); ++i) {
        const UbTile low = RepeatOf(dst, i), high = SpareRepeat(5);
        Unary<UnaryOp::Copy>(low, RepeatOf(src, i));
        RoundRepeat<kTruncates>(low);
        Binary<BinaryOp::Mul>(high, low, 0x1p-16F);
        RoundRepeat<false>(high);
        AscendC::Axpy(Native(low.address), Native(high.address), -0x1p16F, kRepeatFloats);
        AwaitVectorUnit();
        SmallToIntegers(low);
        SmallToIntegers(high);
        OnIntegers<BinaryOp::Mul>(high, high, 1 << 16);
        OnIntegers<BinaryOp::Add>(low, low, high);
    }
}

/// Shifts integers right by 30, with their sign.
KUKRI_DEVICE void TopTwoBits(const UbTile& integers)
{
    for (int64_t i = 0; i < RepeatsOf(integers); ++i) {
        const UbTile x = RepeatOf(integers, i), top = SpareRepeat(1);
        JoinBits<true>(top, x, Constant(-(1 << 30)));
        Convert(x.address, As<int32_t>(top.address), kRepeatFloats);
        Binary<BinaryOp::Mul>(x, x, 0x1p-30F);
        SmallToIntegers(x);
    }
}

/// Sets `count` elements on the scalar unit, each to `value(index)`.
template <class T, class Value>
KUKRI_DEVICE void SetEach(const Address<T, Memory::UB>& dst, int64_t count, const Value& value)
{
    Order<Pipe::V, Pipe::S>();
    for (int64_t i = 0; i < count; ++i) Native(dst).SetValue(i, value(i));
    Order<Pipe::S, Pipe::V>();
}

struct Numberer {
    float first;
    int64_t copies;

    KUKRI_DEVICE float operator()(int64_t index) const
    {
        const int64_t steps = index / copies;
        return first + static_cast<float>(steps);
    }
};

template <class T>
struct EveryNth {
    Address<T, Memory::UB> values;
    int64_t stride;

    KUKRI_DEVICE T operator()(int64_t index) const { return Native(values).GetValue(index * stride); }
};

KUKRI_DEVICE void Enumerate(const UbTile& dst, float first, int64_t count)
{
    SetEach(dst.address, RoundUp(count, kBlockFloats), Numberer{first, 1});
}

KUKRI_DEVICE void EnumerateRows(const UbTile& dst, float first, const UbTile& /*spare*/)
{
    SetEach(dst.address, dst.rows * kBlockFloats, Numberer{first, kBlockFloats});
}

/// Moves the first element of every `step`-th block to the front.
template <class T>
KUKRI_DEVICE void PickFirsts(const Address<T, Memory::UB>& values, int64_t count, uint16_t step)
{
    SetEach(values, count, EveryNth<T>{values, step * Fractal<T>::kWidth});
}

} // namespace kukri::detail
