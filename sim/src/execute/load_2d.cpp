// The loads that move whole fractals, plain or transposed.
#include "execute/units.hpp"
#include "kukri/sim/ascendc/load_data.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {
namespace {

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
void TransposeWords(char* dst, int64_t pitch, const char* src)
{
    for (int64_t i = 0; i < 16; ++i) {
        for (int64_t j = 0; j < 16; ++j) {
            std::memcpy(dst + j / 8 * pitch + (i * 8 + j % 8) * 4, src + i / 8 * kFractal + (j * 8 + i % 8) * 4, 4);
        }
    }
}

} // namespace

void cube::Load2D(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    const bool global = src.memory == Memory::GM;
    core.CheckMemory("src", src, {Memory::L1, Memory::GM});
    if (!global || dst.memory != Memory::L1) core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    core.CheckRange("the element size", src.elementBytes, 1, 4);
    core.CheckRange("addrMode", params.addrMode, 0, 1);
    if (global && src.type == Type::Int4) core.Fail(Problem::Parameter, "int4b_t can be loaded from L1 only");
    if (params.ifTranspose && (global || src.elementBytes != 2)) {
        core.Fail(Problem::Parameter, "ifTranspose needs a 16-bit type and a source in L1");
    }
    if (params.repeatTimes == 0) return;

    const bool backwards = params.addrMode == 1 && dst.memory == Memory::L1;
    const int64_t start = params.startIndex * kFractal;
    const int64_t srcPitch = params.srcStride * (backwards ? -kFractal : kFractal);
    const int64_t dstPitch = (params.dstGap + 1) * kFractal;
    core.Begin(global ? PIPE_MTE2 : PIPE_MTE1)
        .Reads("src", src, Bytes(kFractal).Repeat(params.repeatTimes, srcPitch).At(start), AlignmentOf(src.memory))
        .Writes("dst", dst, Bytes(kFractal).Repeat(params.repeatTimes, dstPitch), AlignmentOf(dst.memory));
    if (!core.Issue()) return;

    core.Move(dst, src, [&](char* to, const char* from) {
        from += start;
        for (int64_t r = 0; r < params.repeatTimes; ++r, to += dstPitch, from += srcPitch) {
            params.ifTranspose ? TransposeStacked<uint16_t>(to, 0, from) : void(std::memcpy(to, from, kFractal));
        }
    });
}

void cube::LoadSquares(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params)
{
    Core& core = Enter("LoadDataWithTranspose");
    if (!core.OnCube()) return;
    core.CheckMemory("src", src, {Memory::L1});
    core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    core.CheckType(
        "src", src,
        {Type::Int4, Type::Int8, Type::UInt8, Type::Half, Type::BFloat16, Type::Float, Type::Int32, Type::UInt32});
    core.CheckRange("addrMode", params.addrMode, 0, 1);
    if (src.type == Type::Int4) core.CheckMemory("an int4b_t dst", dst, {Memory::L0B});
    if (params.repeatTimes == 0) return;

    const int64_t fractals = src.type == Type::Int4 ? 4 : (src.elementBytes == 2 ? 1 : 2);
    const int64_t square = fractals * kFractal;
    const int64_t repeatStep = params.dstGap + 1;
    const int64_t fractalStep = params.dstFracGap + 1;
    for (int64_t f = 1; f < fractals; ++f) {
        if (f * fractalStep % repeatStep != 0 || f * fractalStep / repeatStep >= params.repeatTimes) continue;
        core.Fail(Problem::Parameter, "dstGap ", params.dstGap, " and dstFracGap ", params.dstFracGap,
                  " make output fractals overlap");
    }
    core.Begin(PIPE_MTE1)
        .Reads("src", src,
               Bytes(square).Repeat(params.repeatTimes, params.srcStride * square).At(params.startIndex * square),
               kBlock)
        .Writes(
            "dst", dst,
            Bytes(kFractal).Repeat(fractals, fractalStep * kFractal).Repeat(params.repeatTimes, repeatStep * kFractal),
            kFractal);
    if (!core.Issue()) return;

    auto* transpose = src.type == Type::Int4 ? TransposeNibbles<false> : TransposeStacked<uint8_t>;
    if (src.elementBytes == 2) transpose = TransposeStacked<uint16_t>;
    if (src.elementBytes == 4) transpose = TransposeWords;
    core.Move(dst, src, [&](char* to, const char* from) {
        if (src.type == Type::Int4 && to != core.Data(dst)) transpose = TransposeNibbles<true>;
        for (int64_t r = 0; r < params.repeatTimes; ++r) {
            transpose(to + r * repeatStep * kFractal, fractalStep * kFractal,
                      from + (params.startIndex + r * params.srcStride) * square);
        }
    });
}

void cube::LoadSparse(const Operand& dst, const Operand& src, const Operand& indices,
                      const AscendC::LoadData2DParams& params)
{
    constexpr int64_t kIndexBytes = kFractal / 4;
    Core& core = Enter("LoadDataWithSparse");
    if (!core.OnCube()) return;
    core.CheckMemory("dst", dst, {Memory::L0B});
    core.CheckMemory("src", src, {Memory::L1});
    core.CheckMemory("idx", indices, {Memory::L1});
    core.CheckType("src", src, {Type::Int8});
    core.CheckType("idx", indices, {Type::UInt8});
    const int64_t fractals = params.repeatTimes;
    if (fractals == 0) return;
    core.Begin(PIPE_MTE1)
        .Reads("src", src, Bytes(fractals * kFractal).At(params.startIndex * kFractal), kBlock)
        .Reads("idx", indices, Bytes(fractals * kIndexBytes).At(params.startIndex * kIndexBytes), kBlock)
        .Writes("dst", dst, Bytes(fractals * kFractal), kFractal);
    if (!core.Issue()) return;

    core.Move(dst, src, [&](char* to, const char* from) {
        std::memcpy(to, from + params.startIndex * kFractal, fractals * kFractal);
    });
    std::vector<uint8_t>& hidden = core.state.cube.sparseIndices;
    hidden.resize(CapacityOf(Memory::L0B) / 4);
    std::memcpy(&hidden[dst.address / 4], core.Data(indices) + params.startIndex * kIndexBytes, fractals * kIndexBytes);
}

} // namespace kukri::sim
