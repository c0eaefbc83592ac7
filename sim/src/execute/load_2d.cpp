// The loads that move whole fractals, plain or transposed.
#include "execute/fractal_transposes.hpp"
#include "kukri/sim/ascendc/load_data.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {
void cube::Load2D(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    const bool global = src.memory == Memory::GM;
    core.CheckMemory("src", src, {Memory::L1, Memory::GM});
    if (!global || dst.memory != Memory::L1) core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    if (global && dst.memory != Memory::L1) core.Require(Feature::GlobalToL0, "a path from GM to L0A and L0B");
    core.CheckRange("the element size", src.elementBytes, 1, core.id.coupled ? 2 : 4);
    if (src.type == Type::Int4) core.CheckType("src", src, core.generation.cubeTypes);
    core.CheckRange("addrMode", params.addrMode, 0, 1);
    if (global && src.type == Type::Int4) core.Fail(Problem::Parameter, "int4b_t can be loaded from L1 only");
    if (params.ifTranspose && (global || src.elementBytes != 2)) {
        core.Fail(Problem::Parameter, "ifTranspose needs a 16-bit type and a source in L1");
    }
    if (params.repeatTimes == 0) return;

    const bool backwards = params.addrMode == 1 && dst.memory == Memory::L1;
    // Mapped onto the newer parameters, the start is counted in pitches.
    const int64_t start = params.startIndex * kFractal *
                          (core.Has(Feature::RectangleLoads) && dst.memory == Memory::L0A ? params.srcStride : 1);
    const int64_t srcPitch = params.srcStride * (backwards ? -kFractal : kFractal);
    const int64_t dstPitch = (core.id.coupled ? 1 : params.dstGap + 1) * kFractal; // that core ignores the gap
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

void cube::LoadSquares(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParamsV2& params,
                       bool inFractals)
{
    Core& core = Enter("LoadDataWithTranspose");
    if (!core.OnCube()) return;
    core.CheckMemory("src", src, {Memory::L1});
    core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    if (inFractals) core.Require(Feature::RectangleLoads, "LoadData2dTransposeParamsV2");
    if (core.Has(Feature::ColumnsInL0A) && dst.memory == Memory::L0A)
        core.Lack("this load into L0A; use LoadData2DParamsV2");
    core.CheckType("src", src, core.generation.cubeTypes | kInts | kBytes);
    core.CheckRange("addrMode", params.addrMode, 0, 1);
    if (src.type == Type::Int4) core.CheckMemory("an int4b_t dst", dst, {Memory::L0B});
    if (params.repeatTimes == 0) return;

    const int64_t fractals = src.type == Type::Int4 ? 4 : (src.elementBytes == 2 ? 1 : 2);
    const int64_t unit = inFractals ? kFractal : fractals * kFractal;
    const int64_t withinSquare = (params.srcFracGap + 1) * kFractal;
    const int64_t repeatStep = params.dstGap + 1;
    const int64_t fractalStep = params.dstFracGap + 1;
    for (int64_t f = 1; f < fractals; ++f) {
        if (f * fractalStep % repeatStep != 0 || f * fractalStep / repeatStep >= params.repeatTimes) continue;
        core.Fail(Problem::Parameter, "dstGap ", params.dstGap, " and dstFracGap ", params.dstFracGap,
                  " make output fractals overlap");
    }
    core.Begin(PIPE_MTE1)
        .Reads("src", src,
               Bytes(kFractal)
                   .Repeat(fractals, withinSquare)
                   .Repeat(params.repeatTimes, params.srcStride * unit)
                   .At(params.startIndex * unit),
               kBlock)
        .Writes(
            "dst", dst,
            Bytes(kFractal).Repeat(fractals, fractalStep * kFractal).Repeat(params.repeatTimes, repeatStep * kFractal),
            kFractal);
    if (!core.Issue()) return;

    core.Move(dst, src, [&](char* to, const char* from) {
        const SquareTranspose transpose = TransposeFor(src, to != core.Data(dst));
        for (int64_t r = 0; r < params.repeatTimes; ++r) {
            char gathered[4 * kFractal];
            const char* square = from + (params.startIndex + r * params.srcStride) * unit;
            for (int64_t f = 0; params.srcFracGap > 0 && f < fractals; ++f)
                std::memcpy(gathered + f * kFractal, square + f * withinSquare, kFractal);
            transpose(to + r * repeatStep * kFractal, fractalStep * kFractal,
                      params.srcFracGap > 0 ? gathered : square);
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
    hidden.resize(core.Capacity(Memory::L0B) / 4);
    std::memcpy(&hidden[dst.address / 4], core.Data(indices) + params.startIndex * kIndexBytes, fractals * kIndexBytes);
}

} // namespace kukri::sim
