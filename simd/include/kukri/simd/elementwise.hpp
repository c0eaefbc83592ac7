// Arithmetic over arrays and tiles of floats. The destination may be one of the sources.
#pragma once

#include <cstdint>

#include "kukri/simd/numeric.hpp"

namespace kukri::simd {

/// Max and Min return NaN if either input is NaN, and count -0 as less than +0. A comparison gives 1 or 0.
enum class BinaryOp : uint8_t { Add, Sub, Mul, Div, Max, Min, LeakyRelu, Less, LessEqual, Equal, Pow };

/// Exp and Log are within 2 ulp, and keep subnormals. docs/expressions.md has the bounds of the others.
enum class UnaryOp : uint8_t {
    // clang-format off
    Abs, Sqrt, Exp, Log, Copy, Round, Relu, Rsqrt, Tanh, Sigmoid, Erf, Sin, Cos, Gelu, GeluTanh, Silu
    // clang-format on
};

enum class Reduction : uint8_t { Sum, Max };

/// Rows of floats. With a pitch of 0 all rows are the same, and if `spread` each row is one value throughout.
struct Tile {
    float* data;
    int64_t rows, cols, pitch;
    bool spread = false;
};

/// A matrix of any element type. Strides count elements.
struct Elements {
    void* data;
    DType type;
    int64_t rowStride, colStride;
};

void Apply(BinaryOp op, float* dst, const float* a, const float* b, int64_t count);
void Apply(BinaryOp op, float* dst, const float* a, float b, int64_t count);
void Apply(UnaryOp op, float* dst, const float* src, int64_t count);

// The destination gives the extents, and is not broadcast.
void Apply(BinaryOp op, const Tile& dst, const Tile& a, const Tile& b);
void Apply(UnaryOp op, const Tile& dst, const Tile& src);
/// dst = condition != 0 ? a : b
void Select(const Tile& dst, const Tile& condition, const Tile& a, const Tile& b);
/// Zeroes each element whose bit is clear. The bits of a row start a byte, lowest first.
void KeepWhere(const Tile& dst, const Tile& src, const uint8_t* bits, int64_t bytesPerRow);
/// A value for each row of `src`.
void Reduce(Reduction op, float* dst, const Tile& src);

void Load(const Tile& dst, const Elements& src);
/// Integers are rounded to even and clamped. `dst` has a column stride of 1. With `streaming`, the stores bypass the
/// caches, and other threads see them after `FinishStreaming`.
void Store(const Elements& dst, const Tile& src, bool streaming = false);
void FinishStreaming();

/// Whether an output is so large that the caches would lose it before anyone reads it.
bool IsWorthStreaming(int64_t bytes);

/// For elements of 2 or 4 bytes. Pitches count elements.
void CopyRows(void* dst, int64_t dstPitch, const void* src, int64_t srcPitch, int64_t rows, int64_t cols,
              int64_t elementBytes, bool streaming);
/// Likewise, dst[col][row] = src[row][col].
void Transpose(void* dst, int64_t dstPitch, const void* src, int64_t srcPitch, int64_t rows, int64_t cols,
               int64_t elementBytes);

} // namespace kukri::simd
