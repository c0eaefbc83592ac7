// The vector instructions that Atlas A2 and the 950 have, and the 910 lacks.
#pragma once

#include "kukri/tile/npu/vector.hpp"

namespace kukri::detail {

KUKRI_DEVICE void BeginVectorWork() { AscendC::SetMaskNorm(); }
KUKRI_DEVICE void EndVectorWork() { AscendC::ResetMask(); }

template <BinaryOp kOp>
KUKRI_DEVICE void Binary(const UbTile& dst, const UbTile& a, float b)
{
    Sweep<WithScalar<kOp>>(dst, a, b);
}

/// The functions that are one instruction. maths.hpp has the others.
template <UnaryOp kOp>
KUKRI_DEVICE void Unary(const UbTile& dst, const UbTile& src)
{
    if constexpr (kOp == UnaryOp::Copy) {
        Binary<BinaryOp::Mul>(dst, src, 1.0F);
    } else if constexpr (kOp == UnaryOp::Round) {
        Sweep<Alone<kOp>>(dst, src, AscendC::RoundMode::CAST_RINT);
    } else {
        Sweep<Alone<kOp>>(dst, src);
    }
}

KUKRI_DEVICE void Enumerate(const UbTile& dst, float first, int64_t count)
{
    AscendC::CreateVecIndex(Native(dst.address), first, static_cast<uint32_t>(RoundUp(count, kBlockFloats)));
    AwaitVectorUnit();
}

KUKRI_DEVICE void EnumerateRows(const UbTile& dst, float first, const UbTile& spare)
{
    Enumerate(spare, first, dst.rows);
    AscendC::Brcb(Native(dst.address), Native(spare.address), static_cast<uint8_t>(CeilDiv(dst.rows, 8)), {1, 8});
    AwaitVectorUnit();
}

/// Compares whole repeats, so every tile's buffer is rounded up to them.
template <Relation kRelation, class Second>
KUKRI_DEVICE void Compare(const UbTile& dst, const UbTile& a, const Second& b)
{
    constexpr AscendC::CMPMODE kMode = ModeOf(kRelation);
    const auto count = static_cast<uint32_t>(RoundUp(Flat(dst), kRepeatFloats));
    if constexpr (std::is_same_v<Second, float>) {
        AscendC::CompareScalar(AsLocalTensor<uint8_t>(dst), Native(a.address), b, kMode, count);
    } else {
        AscendC::Compare(AsLocalTensor<uint8_t>(dst), Native(a.address), Native(b.address), kMode, count);
    }
    AwaitVectorUnit();
    if constexpr (kRelation == Relation::NotEqual) Negate(dst, dst);
}

template <class Second>
KUKRI_DEVICE void Select(const UbTile& dst, const UbTile& condition, const UbTile& a, const Second& b)
{
    using Mode = AscendC::SELMODE;
    const auto bits = AsLocalTensor<uint8_t>(condition);
    if constexpr (std::is_same_v<Second, float>) {
        AscendC::Select(Native(dst.address), bits, Native(a.address), b, Mode::VSEL_TENSOR_SCALAR_MODE, Flat(dst));
    } else {
        AscendC::Select(Native(dst.address), bits, Native(a.address), Native(b.address), Mode::VSEL_TENSOR_TENSOR_MODE,
                        Flat(dst));
    }
    AwaitVectorUnit();
}

template <BinaryOp kOp>
KUKRI_DEVICE void OnIntegers(const UbTile& dst, const UbTile& a, int32_t b)
{
    WithScalar<kOp>::Issue(AsLocalTensor<int32_t>(dst), AsLocalTensor<int32_t>(a), b, Flat(dst));
    AwaitVectorUnit();
}

/// To the nearest, or with kTruncates towards zero.
template <bool kTruncates>
KUKRI_DEVICE void ToIntegers(const UbTile& dst, const UbTile& src)
{
    AscendC::Cast(AsLocalTensor<int32_t>(dst), Native(src.address),
                  kTruncates ? AscendC::RoundMode::CAST_TRUNC : AscendC::RoundMode::CAST_RINT, Flat(dst));
    AwaitVectorUnit();
}

/// Shifts integers right by 30, with their sign.
KUKRI_DEVICE void TopTwoBits(const UbTile& integers)
{
    AscendC::ShiftRight(AsLocalTensor<int32_t>(integers), AsLocalTensor<int32_t>(integers), 30, Flat(integers));
    AwaitVectorUnit();
}

/// Moves the first element of every `step`-th block to the front.
template <class T>
KUKRI_DEVICE void PickFirsts(const Address<T, Memory::UB>& values, int64_t count, uint16_t step)
{
    constexpr uint8_t kEveryLane = 7;
    uint64_t picked = 0;
    AscendC::GatherMask(Native(values), Native(values), kEveryLane, true, 1, {1, static_cast<uint16_t>(count), step, 0},
                        picked);
    AwaitVectorUnit();
}

} // namespace kukri::detail
