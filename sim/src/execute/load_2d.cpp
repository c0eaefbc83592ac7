// The loads that move whole fractals, plain or transposed.
#include "execute/units.hpp"
#include "kukri/sim/ascendc/load_data.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {
namespace {

/// Interleaving the two halves of a square rotates each index by one bit, so log2(side) rounds transpose it.
/// Compilers turn a round into vector shuffles.
template <class T, int kSide>
void TransposeSquare(T (&square)[kSide * kSide])
{
    constexpr int kHalf = kSide * kSide / 2;
    for (int round = 1; round < kSide; round *= 2) {
        T zipped[2 * kHalf];
        for (int64_t i = 0; i < kHalf; ++i) {
            zipped[2 * i] = square[i];
            zipped[2 * i + 1] = square[kHalf + i];
        }
        std::memcpy(square, zipped, sizeof zipped);
    }
}

/// A square whose fractals are stacked, into fractals `pitch` bytes apart.
template <class T, int kSide>
void TransposeStacked(char* dst, int64_t pitch, const char* src)
{
    T square[kSide * kSide];
    std::memcpy(square, src, sizeof square);
    TransposeSquare<T, kSide>(square);
    for (int64_t f = 0; f < kSide / kLines; ++f) std::memcpy(dst + f * pitch, square + f * kLines * kSide, kFractal);
}

void TransposeNibbles(char* dst, int64_t pitch, const char* src)
{
    constexpr int kSide = 64;
    uint8_t square[kSide * kSide];
    for (int i = 0; i < kSide * kSide; ++i) square[i] = src[i / 2] >> (i % 2 * 4) & 0xF;
    TransposeSquare<uint8_t, kSide>(square);
    for (int64_t i = 0; i < kSide * kSide / 2; ++i) {
        dst[i / kFractal * pitch + i % kFractal] = static_cast<char>(square[2 * i] | square[2 * i + 1] << 4);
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

void Load2D(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params)
{
    Core& core = Enter("LoadData");
    if (!core.id.cube) return;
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
    core.Issue();

    char* to = core.Data(dst);
    const char* from = core.Data(src) + start;
    for (int64_t r = 0; r < params.repeatTimes; ++r, to += dstPitch, from += srcPitch) {
        if (params.ifTranspose) {
            TransposeStacked<uint16_t, 16>(to, 0, from);
        } else {
            std::memcpy(to, from, kFractal);
        }
    }
}

void LoadSquares(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params)
{
    Core& core = Enter("LoadDataWithTranspose");
    if (!core.id.cube) return;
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
    core.Issue();

    auto* transpose = src.type == Type::Int4 ? TransposeNibbles : TransposeStacked<uint8_t, 32>;
    if (src.elementBytes == 2) transpose = TransposeStacked<uint16_t, 16>;
    if (src.elementBytes == 4) transpose = TransposeWords;
    for (int64_t r = 0; r < params.repeatTimes; ++r) {
        transpose(core.Data(dst) + r * repeatStep * kFractal, fractalStep * kFractal,
                  core.Data(src) + (params.startIndex + r * params.srcStride) * square);
    }
}

} // namespace kukri::sim
