// Transposes the smallest square of whole fractals, for each element size.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "execute/units.hpp"

namespace kukri::sim {

template <class Vector, int kFirst, int... kLane>
Vector Interleave(Vector a, Vector b, std::integer_sequence<int, kLane...> /*lanes*/)
{
    return __builtin_shufflevector(a, b, (kFirst + kLane / 2 + kLane % 2 * sizeof...(kLane))...);
}

/// Transposes a square whose lines are 16 bytes, within a matrix whose lines are `kPitch` bytes. Interleaving the two
/// halves of the square rotates each element's index by one bit, so log2(side) rounds do it.
template <class T, int64_t kPitch>
void TransposeVectors(char* dst, const char* src)
{
    typedef T Vector __attribute__((vector_size(16))); // NOLINT(modernize-use-using): g++ needs this
    constexpr int kSide = 16 / sizeof(T);
    constexpr auto kLanes = std::make_integer_sequence<int, kSide>{};
    Vector lines[kSide];
    for (int i = 0; i < kSide; ++i) std::memcpy(&lines[i], src + i * kPitch, sizeof(Vector));
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
        Vector zipped[kSide];
        for (int i = 0; i < kSide; i += 2) {
            zipped[i] = Interleave<Vector, 0>(lines[i / 2], lines[(kSide + i) / 2], kLanes);
            zipped[i + 1] = Interleave<Vector, kSide / 2>(lines[i / 2], lines[(kSide + i) / 2], kLanes);
        }
        for (int i = 0; i < kSide; ++i) lines[i] = zipped[i];
    }
    for (int i = 0; i < kSide; ++i) std::memcpy(dst + i * kPitch, &lines[i], sizeof(Vector));
}

/// A square of stacked fractals, into fractals `pitch` bytes apart: two by two squares of vectors.
template <class T>
void TransposeStacked(char* dst, int64_t pitch, const char* src)
{
    constexpr int64_t kHalf = 16 / sizeof(T) * kBlock; // bytes in half the lines
    for (int64_t i = 0; i < 2; ++i) {
        for (int64_t j = 0; j < 2; ++j) {
            TransposeVectors<T, kBlock>(dst + i * (kHalf == kFractal ? pitch : kHalf) + j * 16,
                                        src + j * kHalf + i * 16);
        }
    }
}

/// A byte has one shadow for both its nibbles.
template <bool kShadows>
void TransposeNibbles(char* dst, int64_t pitch, const char* src)
{
    constexpr int64_t kSide = 64;
    const auto byte = [&](int64_t row, int64_t col) { return static_cast<uint8_t>(src[(row * kSide + col) / 2]); };
    const auto nibble = [&](int64_t row, int64_t col) { return byte(row, col) >> (col % 2 * 4) & 0xF; };
    for (int64_t i = 0; i < kSide; ++i) {
        for (int64_t j = 0; j < kSide; j += 2) {
            dst[i / kLines * pitch + i % kLines * kBlock + j / 2] = static_cast<char>(
                kShadows ? std::max(byte(j, i), byte(j + 1, i)) : nibble(j, i) | nibble(j + 1, i) << 4);
        }
    }
}

/// Two 16 x 8 fractals side by side.
inline void TransposeWords(char* dst, int64_t pitch, const char* src)
{
    for (int64_t i = 0; i < 16; ++i) {
        for (int64_t j = 0; j < 16; ++j) {
            std::memcpy(dst + j / 8 * pitch + (i * 8 + j % 8) * 4, src + i / 8 * kFractal + (j * 8 + i % 8) * 4, 4);
        }
    }
}

using SquareTranspose = void (*)(char* dst, int64_t pitch, const char* src);

inline SquareTranspose TransposeFor(const Operand& src, bool shadows)
{
    if (HasFourBits(src.type)) return shadows ? TransposeNibbles<true> : TransposeNibbles<false>;
    return src.elementBytes == 4 ? TransposeWords
                                 : (src.elementBytes == 2 ? TransposeStacked<uint16_t> : TransposeStacked<uint8_t>);
}

} // namespace kukri::sim
