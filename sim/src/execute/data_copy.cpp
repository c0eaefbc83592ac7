// DataCopy in bursts, DataCopy from rows to fractals, and Fill.
#include "kukri/sim/ascendc/data_copy.hpp"

#include "execute/units.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {
namespace {

struct Path {
    Memory from, to;
    pipe_t pipe;
    bool cube;
    int64_t unit; // bytes in a unit of blockLen and of dstGap
};

constexpr Path kPaths[] = {
    {Memory::GM, Memory::UB, PIPE_MTE2, false, 32}, {Memory::UB, Memory::GM, PIPE_MTE3, false, 32},
    {Memory::UB, Memory::UB, PIPE_V, false, 32},    {Memory::GM, Memory::L1, PIPE_MTE2, true, 32},
    {Memory::L1, Memory::GM, PIPE_MTE3, true, 32},  {Memory::L1, Memory::BT, PIPE_MTE1, true, 64},
    {Memory::L1, Memory::FB, PIPE_FIX, true, 128},
};

const Path& FindPath(Core& core, const Operand& dst, const Operand& src)
{
    for (const Path& path : kPaths) {
        if (path.from == src.memory && path.to == dst.memory) return path;
    }
    core.Fail(Problem::Parameter, "this call has no path from ", src.memory, " to ", dst.memory);
}

void Copy(Core& core, const Path& path, const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params)
{
    core.CheckRange("blockCount", params.blockCount, 0, 4095);
    const bool widens = path.to == Memory::BT && dst.type == Type::Float && src.type == Type::Half;
    if (path.to == Memory::BT) core.CheckType("dst", dst, {Type::Float, Type::Int32});
    if (path.to == Memory::FB) core.CheckType("dst", dst, {Type::UInt64});
    if (!widens) core.CheckType("src", src, {dst.type});

    const int64_t srcBytes = params.blockLen * path.unit;
    const int64_t dstBytes = widens ? 2 * srcBytes : srcBytes;
    const int64_t srcPitch = srcBytes + params.srcGap * kBlock;
    const int64_t dstPitch = dstBytes + params.dstGap * path.unit;
    if (params.blockCount == 0 || srcBytes == 0) return;

    // A table's length rounds up to its unit, so kernels read and write a little past their tensors.
    Operand from = src;
    Operand to = dst;
    if (path.unit > kBlock) {
        from.anchor += path.unit - 1;
        to.anchor += dstBytes / params.blockLen - 1;
    }
    const auto alignment = [&](const Operand& operand) {
        return operand.memory == Memory::GM && !path.cube ? operand.elementBytes : AlignmentOf(operand.memory);
    };
    core.Begin(path.pipe)
        .Reads("src", from, Bytes(srcBytes).Repeat(params.blockCount, srcPitch), alignment(src))
        .Writes("dst", to, Bytes(dstBytes).Repeat(params.blockCount, dstPitch), alignment(dst));
    core.Issue();

    for (int64_t i = 0; i < params.blockCount; ++i) {
        char* target = core.Data(dst) + i * dstPitch;
        const char* source = core.Data(src) + i * srcPitch;
        if (widens) {
            simd::Widen(target, source, simd::DType::Float16, srcBytes / 2);
        } else {
            std::memmove(target, source, srcBytes);
        }
    }
}

} // namespace

void CopyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params)
{
    Core& core = Enter("DataCopy");
    const Path& path = FindPath(core, dst, src);
    if (path.cube == core.id.cube) Copy(core, path, dst, src, params);
}

void CopyElements(const Operand& dst, const Operand& src, uint32_t count)
{
    Core& core = Enter("DataCopy");
    const Path& path = FindPath(core, dst, src);
    if (path.cube != core.id.cube) return;
    const int64_t bytes = int64_t{count} * src.elementBytes;
    core.CheckRange("the length in bytes", bytes, 0, 65535 * path.unit);
    if (bytes % path.unit != 0) {
        core.Fail(Problem::Alignment, count, " elements are ", bytes,
                  " bytes; the length rounds down to a multiple of ", path.unit, ", so the last ", bytes % path.unit,
                  " bytes are dropped");
    }
    Copy(core, path, dst, src, {1, static_cast<uint16_t>(bytes / path.unit), 0, 0});
}

void CopyNdToNz(const Operand& dst, const Operand& src, const AscendC::Nd2NzParams& params)
{
    Core& core = Enter("DataCopy");
    core.CheckMemory("dst", dst, {Memory::L1});
    if (!core.id.cube) return;
    const int64_t size = src.elementBytes;
    core.CheckRange("the element size", size, 1, 4);
    core.CheckRange("ndNum", params.ndNum, 0, 4095);
    core.CheckRange("nValue", params.nValue, 0, 16384);
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
    core.CheckRange("srcDValue", params.srcDValue, 1, 65535);
    core.CheckRange("dstNzC0Stride", params.dstNzC0Stride, 1, 16384);
    core.CheckRange("dstNzNStride", params.dstNzNStride, params.nValue > 1 ? 1 : 0, 16384);
    if (params.ndNum > 1) {
        core.CheckRange("dstNzMatrixStride", params.dstNzMatrixStride, 0, 16384);
        core.CheckMultiple("dstNzMatrixStride", params.dstNzMatrixStride, kBlock / size);
    }

    const int64_t rowBytes = params.dValue * size;
    const int64_t srcPitch = params.srcDValue * size;
    const int64_t groupPitch = params.dstNzC0Stride * kBlock;
    const int64_t dstPitch = params.dstNzNStride * kBlock;
    core.Begin(PIPE_MTE2)
        .Reads("src", src,
               Bytes(rowBytes).Repeat(params.nValue, srcPitch).Repeat(params.ndNum, params.srcNdMatrixStride * size), 1)
        .Writes("dst", dst,
                Bytes(kBlock)
                    .Repeat(params.nValue, dstPitch)
                    .Repeat(CeilDiv(rowBytes, kBlock), groupPitch)
                    .Repeat(params.ndNum, params.dstNzMatrixStride * size),
                kBlock);
    core.Issue();

    // A few rows at a time: a single row's blocks would all land in one cache set.
    constexpr int64_t kBand = 8;
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t band = 0; band < params.nValue; band += kBand) {
            const int64_t rows = std::min(kBand, params.nValue - band);
            const char* from = core.Data(src) + matrix * params.srcNdMatrixStride * size + band * srcPitch;
            char* to = core.Data(dst) + matrix * params.dstNzMatrixStride * size + band * dstPitch;
            int64_t left = rowBytes;
            for (; left >= kBlock; left -= kBlock, from += kBlock, to += groupPitch) {
                for (int64_t row = 0; row < rows; ++row) {
                    __builtin_prefetch(from + (row + kBand) * srcPitch, 0, 2);
                    std::memcpy(to + row * dstPitch, from + row * srcPitch, kBlock);
                }
            }
            for (int64_t row = 0; left > 0 && row < rows; ++row) {
                std::memset(to + row * dstPitch, 0, kBlock);
                std::memcpy(to + row * dstPitch, from + row * srcPitch, left);
            }
        }
    }
}

void Fill(const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, uint64_t value)
{
    Core& core = Enter("Fill");
    core.CheckMemory("dst", dst, {Memory::L1, Memory::L0A, Memory::L0B});
    if (!core.id.cube) return;
    core.CheckType("dst", dst,
                   {Type::Half, Type::BFloat16, Type::Int16, Type::UInt16, Type::Float, Type::Int32, Type::UInt32});
    core.CheckRange("repeatTimes", repeatTimes, 0, 32767);
    core.CheckRange("blockNum", blockNum, 0, 32767);
    core.CheckRange("dstGap", dstGap, 0, 32767);
    const int64_t unit = AlignmentOf(dst.memory);
    const Footprint runs = Bytes(blockNum * unit).Repeat(repeatTimes, (blockNum + dstGap) * unit);
    if (runs.Empty()) return;
    core.Begin(dst.memory == Memory::L1 ? PIPE_MTE2 : PIPE_MTE1).Writes("dst", dst, runs, unit);
    core.Issue();

    const auto word = static_cast<uint32_t>(dst.elementBytes == 2 ? (value & 0xFFFFU) * 0x10001U : value);
    runs.ForEachRun([&](int64_t offset, int64_t bytes) {
        std::fill_n(reinterpret_cast<uint32_t*>(core.Data(dst) + offset), bytes / 4, word);
    });
}

} // namespace kukri::sim
