// Vector operations on the CPU. Each is one loop of the SIMD core, and a condition is a tile of ones and zeros.
#pragma once

#include "kukri/tile/vector_tile.hpp"

namespace kukri::detail {

using CpuTile = VectorTile<Arch::Cpu>;

inline simd::Tile Native(const CpuTile& tile) { return {tile.address, tile.rows, tile.cols, tile.pitch, tile.spread}; }
inline simd::Tile Native(const float& value) { return {const_cast<float*>(&value), 1, 1, 0, true}; }

template <BinaryOp kOp, class Second>
void Binary(const CpuTile& dst, const CpuTile& a, const Second& b)
{
    simd::Apply(kOp, Native(dst), Native(a), Native(b));
}

template <UnaryOp kOp, class... Spare>
void Unary(const CpuTile& dst, const CpuTile& src, const Spare&... /*spare*/)
{
    simd::Apply(kOp, Native(dst), Native(src));
}

inline void Fill(const CpuTile& dst, float value) { simd::Apply(UnaryOp::Copy, Native(dst), Native(value)); }
inline void Negate(const CpuTile& dst, const CpuTile& condition) { Binary<BinaryOp::Equal>(dst, condition, 0.0F); }

inline void Enumerate(const CpuTile& dst, float first, int64_t count)
{
    for (int32_t i = 0; i < count; ++i) dst.address[i] = first + static_cast<float>(i);
}
inline void EnumerateRows(const CpuTile& dst, float first, const CpuTile& /*spare*/)
{
    Enumerate(dst, first, dst.rows);
}

template <bool kBoth>
void Join(const CpuTile& dst, const CpuTile& a, const CpuTile& b)
{
    Binary<kBoth ? BinaryOp::Min : BinaryOp::Max>(dst, a, b);
}

template <Relation kRelation, class Second>
void Compare(const CpuTile& dst, const CpuTile& a, const Second& b)
{
    if constexpr (kRelation == Relation::Less) Binary<BinaryOp::Less>(dst, a, b);
    if constexpr (kRelation == Relation::LessEqual) Binary<BinaryOp::LessEqual>(dst, a, b);
    if constexpr (kRelation == Relation::Equal || kRelation == Relation::NotEqual) Binary<BinaryOp::Equal>(dst, a, b);
    if constexpr (kRelation == Relation::NotEqual) Negate(dst, dst);
    if constexpr (kRelation == Relation::GreaterEqual)
        simd::Apply(BinaryOp::LessEqual, Native(dst), Native(b), Native(a));
    if constexpr (kRelation == Relation::Greater) simd::Apply(BinaryOp::Less, Native(dst), Native(b), Native(a));
}

template <class Second>
void Select(const CpuTile& dst, const CpuTile& condition, const CpuTile& a, const Second& b)
{
    simd::Select(Native(dst), Native(condition), Native(a), Native(b));
}

template <class... Spare>
void Power(const CpuTile& z, const CpuTile& x, const CpuTile& y, const Spare&... /*spare*/)
{
    Binary<BinaryOp::Pow>(z, x, y);
}

template <class T>
void RoundTo(const CpuTile& dst, const CpuTile& src, const CpuTile& spare)
{
    const simd::Elements narrow{spare.address, DTypeOf<T>(), dst.cols, 1};
    simd::Store(narrow, Native(src));
    simd::Load(Native(dst), narrow);
}

template <Reduction kOp>
void Reduce(const CpuTile& dst, const CpuTile& src, const CpuTile& /*spare*/)
{
    simd::Reduce(kOp, dst.address, Native(src));
}

} // namespace kukri::detail
