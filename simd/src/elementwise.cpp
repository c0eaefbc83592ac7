#include "kukri/simd/elementwise.hpp"

#include <atomic>

#include "kernel_set.hpp"
#include "memory.hpp"

namespace kukri::simd {
namespace {

Tile Row(const float* data, int64_t count) { return {const_cast<float*>(data), 1, count, count}; }

} // namespace

void Apply(BinaryOp op, float* dst, const float* a, const float* b, int64_t count)
{
    Apply(op, Row(dst, count), Row(a, count), Row(b, count));
}

void Apply(BinaryOp op, float* dst, const float* a, float b, int64_t count)
{
    Apply(op, Row(dst, count), Row(a, count), {&b, 1, count, 0, true});
}

void Apply(UnaryOp op, float* dst, const float* src, int64_t count) { Apply(op, Row(dst, count), Row(src, count)); }

void Apply(BinaryOp op, const Tile& dst, const Tile& a, const Tile& b) { ActiveElementwise().binary(op, dst, a, b); }
void Apply(UnaryOp op, const Tile& dst, const Tile& src) { ActiveElementwise().unary(op, dst, src); }

void Select(const Tile& dst, const Tile& condition, const Tile& a, const Tile& b)
{
    ActiveElementwise().select(dst, condition, a, b);
}

void KeepWhere(const Tile& dst, const Tile& src, const uint8_t* bits, int64_t bytesPerRow)
{
    ActiveElementwise().keepWhere(dst, src, bits, bytesPerRow);
}

void Reduce(Reduction op, float* dst, const Tile& src) { ActiveElementwise().reduce(op, dst, src); }
void Load(const Tile& dst, const Elements& src) { ActiveElementwise().load(dst, src); }
void Store(const Elements& dst, const Tile& src, bool streaming) { ActiveElementwise().store(dst, src, streaming); }

void Apply(const Chain& chain, const Elements& dst, int64_t rows, int64_t cols, bool streaming)
{
    ActiveElementwise().chain(chain, dst, rows, cols, streaming);
}

void FinishStreaming() { std::atomic_thread_fence(std::memory_order_seq_cst); }

bool IsWorthStreaming(int64_t bytes)
{
    // The inputs take the other half.
    return bytes >= L3Bytes() / 2;
}

void CopyRows(void* dst, int64_t dstPitch, const void* src, int64_t srcPitch, int64_t rows, int64_t cols,
              int64_t elementBytes, bool streaming)
{
    ActiveElementwise().copyRows(static_cast<char*>(dst), dstPitch * elementBytes, static_cast<const char*>(src),
                                 srcPitch * elementBytes, rows, cols * elementBytes, streaming);
}

void Transpose(void* dst, int64_t dstPitch, const void* src, int64_t srcPitch, int64_t rows, int64_t cols,
               int64_t elementBytes)
{
    ActiveElementwise().transpose(static_cast<char*>(dst), dstPitch, static_cast<const char*>(src), srcPitch, rows,
                                  cols, elementBytes);
}

} // namespace kukri::simd
