// Rotary position embeddings in one loop. Their rows are too short for an operation at a time.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa>
__attribute__((flatten)) void Rotate(const RotaryJob& given)
{
    Transfer<Isa>::WithFormat(given.x.type, [job = given](auto format) {
        using F = decltype(format);
        const int64_t half = job.halfCols;
        for (int64_t row = 0; row < job.rows; ++row) {
            const auto rowOf = [row](const Elements& array) {
                return static_cast<char*>(array.data) + row * array.rowStride * F::kBytes;
            };
            const char *x = rowOf(job.x), *cos = rowOf(job.cos), *sin = rowOf(job.sin);
            const auto turn = [&](int64_t own, int64_t other, float sign) {
                F::StoreRow(rowOf(job.y) + own * F::kBytes, half, false, [=](int64_t col, int64_t lanes) {
                    return F::Load(x, own + col, lanes) * F::Load(cos, own + col, lanes) +
                           F::Load(x, other + col, lanes) * F::Load(sin, own + col, lanes) * sign;
                });
            };
            turn(0, half, -1);
            turn(half, 0, 1);
        }
    });
}

} // namespace kukri::simd
