// The 950's load of a rectangle of fractals, alone or with the scales of an MX format.
#include "check/core_checker.hpp"
#include "execute/fractal_transposes.hpp"
#include "kukri/sim/ascendc/load_data.hpp"

namespace kukri::sim {
namespace {

using Params = AscendC::LoadData2DParamsV2;

constexpr int64_t kScaleTile = 32;     // bytes: 16 lines by two scales
constexpr int64_t kBytesPerScale = 16; // of L0A or L0B, for each byte of its hidden buffer

void Check(Core& core, const Operand& dst, const Operand& src, const Params& params)
{
    const bool global = src.memory == Memory::GM;
    core.Require(Feature::RectangleLoads, "LoadData2DParamsV2");
    core.CheckMemory("src", src, {Memory::L1, Memory::GM});
    global ? core.CheckMemory("dst", dst, {Memory::L1}) : core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    core.CheckType("src", src, core.generation.cubeTypes | kFp4 | kBytes | kShorts | kInts);
    core.CheckRange("mStep", params.mStep, 0, 255);
    core.CheckRange("kStep", params.kStep, 0, 255);
    if (!params.ifTranspose) return;
    if (global) core.Fail(Problem::Parameter, "ifTranspose needs a source in L1");
    core.CheckMultiple("mStep of a transposing load", params.mStep, CeilDiv(PerBlock(src), kLines));
    core.CheckMultiple("kStep of a transposing load", params.kStep, CeilDiv(kLines, PerBlock(src)));
}

int64_t StartOf(const Params& params)
{
    return (params.kStartPosition * std::abs(int64_t{params.srcStride}) + params.mStartPosition) * kFractal;
}

Instruction& Describe(Core& core, const Operand& dst, const Operand& src, const Params& params)
{
    const int64_t column = params.mStep * kFractal, perBlock = PerBlock(src);
    const int64_t written = params.ifTranspose ? params.kStep * perBlock * kBlock : column;
    const int64_t columns = params.ifTranspose ? params.mStep * kLines / perBlock : params.kStep;
    if (columns > 1 && params.dstStride * kFractal < written)
        core.Fail(Problem::Parameter, "dstStride ", params.dstStride, " makes output fractals overlap");
    return core.Begin(src.memory == Memory::GM ? PIPE_MTE2 : PIPE_MTE1)
        .Reads("src", src, Bytes(column).Repeat(params.kStep, params.srcStride * kFractal).At(StartOf(params)),
               AlignmentOf(src.memory))
        .Writes("dst", dst, Bytes(written).Repeat(columns, params.dstStride * kFractal), AlignmentOf(dst.memory));
}

void Transpose(char* to, const char* from, const Operand& src, const Params& params, bool shadows)
{
    const int64_t srcPitch = params.srcStride * kFractal, dstPitch = params.dstStride * kFractal;
    const SquareTranspose transpose = TransposeFor(src, shadows);
    // A square is `down` stacked fractals, or two of 32-bit words side by side.
    const int64_t down = CeilDiv(PerBlock(src), kLines), across = CeilDiv(kLines, PerBlock(src));
    for (int64_t j = 0; j < params.kStep; j += across) {
        for (int64_t i = 0; i < params.mStep; i += down) {
            const char* square = from + j * srcPitch + i * kFractal;
            char pair[2 * kFractal];
            for (int64_t f = 0; across > 1 && f < across; ++f)
                std::memcpy(pair + f * kFractal, square + f * srcPitch, kFractal);
            transpose(to + i / down * across * dstPitch + j / across * down * kFractal,
                      across > 1 ? dstPitch : kFractal, across > 1 ? pair : square);
        }
    }
}

void MoveFractals(Core& core, const Operand& dst, const Operand& src, const Params& params)
{
    core.Move(dst, src, [&](char* to, const char* from) {
        from += StartOf(params);
        if (params.ifTranspose) return Transpose(to, from, src, params, to != core.Data(dst));
        for (int64_t j = 0; j < params.kStep; ++j)
            std::memcpy(to + j * params.dstStride * kFractal, from + j * params.srcStride * kFractal,
                        params.mStep * kFractal);
    });
}

} // namespace

void cube::LoadRectangle(const Operand& dst, const Operand& src, const Params& params)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    Check(core, dst, src, params);
    if (params.mStep == 0 || params.kStep == 0) return;
    Describe(core, dst, src, params);
    if (core.Issue()) MoveFractals(core, dst, src, params);
}

void cube::LoadScaled(const Operand& dst, const Operand& src, const Operand& scales, const Params& params,
                      const AscendC::LoadData2DMxParams& tiles)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    core.Require(Feature::BlockScales, "the MX formats");
    Check(core, dst, src, params);
    core.CheckType("src", src, kFp8 | kFp4);
    core.CheckMemory("the scales", scales, {Memory::L1});
    core.CheckType("the scales", scales, {Type::Fp8E8M0});
    if (params.mStep == 0 || params.kStep == 0) return;

    const int64_t row = tiles.yStep * kScaleTile, srcPitch = tiles.srcStride * kScaleTile,
                  dstPitch = tiles.dstStride * kScaleTile;
    const int64_t start = tiles.xStartPosition * srcPitch + tiles.yStartPosition * kScaleTile;
    const auto place = static_cast<int64_t>(dst.address) / kBytesPerScale;
    const int64_t room = core.Capacity(dst.memory) / kBytesPerScale;
    if (const int64_t end = place + Bytes(row).Repeat(tiles.xStep, dstPitch).End(); end > room)
        core.Fail(Problem::Bounds, "writes scales up to byte ", end, " of their buffer, which has ", room);
    Describe(core, dst, src, params)
        .Reads("the scales", scales, Bytes(row).Repeat(tiles.xStep, srcPitch).At(start), kBlock)
        .effort.scaleBytes = row * tiles.xStep;
    if (!core.Issue()) return;

    MoveFractals(core, dst, src, params);
    BlockScales& hidden = core.state.cube.blockScales[dst.memory == Memory::L0A ? 0 : 1];
    hidden.codes.resize(room);
    hidden.shadows.resize(room, kFreshOnChip);
    for (int64_t x = 0; x < tiles.xStep; ++x) {
        std::memcpy(&hidden.codes[place + x * dstPitch], core.Data(scales) + start + x * srcPitch, row);
        uint8_t* const shadows = &hidden.shadows[place + x * dstPitch];
        core.Tainted() ? std::memcpy(shadows, core.Shadow(scales) + start + x * srcPitch, row)
                       : std::memset(shadows, 0, row);
    }
}

} // namespace kukri::sim
