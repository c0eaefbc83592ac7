// DataCopy in bursts, DataCopy from rows to fractals, and Fill.
#include "kukri/sim/ascendc/data_copy.hpp"

#include "execute/store.hpp"
#include "execute/sums_to_ub.hpp"
#include "kukri/sim/ascendc/data_copy_pad.hpp"

namespace kukri::sim {
namespace {

[[noreturn]] void RefuseStaging(Core& core)
{
    core.Fail(Problem::Parameter,
              "the virtual NPU lacks the Matmul service's route from UB to L1; stage the data through GM");
}

bool Serves(Core& core, const Path& path) { return path.cube ? core.OnCube() : core.OnVector(); }

const Path& FindPath(Core& core, const Operand& dst, const Operand& src)
{
    for (const Path& path : core.generation.paths) {
        if (path.from == src.memory && path.to == dst.memory) return path;
    }
    if (src.memory == Memory::UB && dst.memory == Memory::L1) RefuseStaging(core);
    core.Fail(Problem::Parameter, "on the ", core.generation.name, ", this call has no path from ", src.memory, " to ",
              dst.memory);
}

void Copy(Core& core, const Path& path, Operand dst, const Operand& src, const AscendC::DataCopyParams& params)
{
    if (path.from == Memory::UB && path.to == Memory::L1) dst = core.InCubeCore(dst);
    if (path.to == Memory::BT && path.unit == kBlock) core.CheckMultiple("blockLen", params.blockLen, 2);
    core.CheckRange("blockCount", params.blockCount, 0, 4095);
    const bool widens = path.to == Memory::BT && dst.type == Type::Float &&
                        (src.type == Type::Half || (src.type == Type::BFloat16 && core.Has(Feature::WideCopies)));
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
    if (path.to == Memory::BT || path.to == Memory::FB) {
        const int64_t unit = std::max(path.unit, 2 * kBlock);
        from.anchor += unit - 1;
        to.anchor += unit * dstBytes / srcBytes - 1;
    }
    const auto alignment = [&](const Operand& operand) {
        return operand.memory == Memory::GM && !path.cube ? operand.elementBytes : AlignmentOf(operand.memory);
    };
    core.Begin(path.pipe)
        .Reads("src", from, Bytes(srcBytes).Repeat(params.blockCount, srcPitch), alignment(src))
        .Writes("dst", to, Bytes(dstBytes).Repeat(params.blockCount, dstPitch), alignment(dst));
    if (!core.Issue()) return;

    const Storer store(core, dst, true);
    for (int64_t i = 0; i < params.blockCount; ++i) {
        if (!widens) {
            store(i * dstPitch, src, i * srcPitch, srcBytes);
            continue;
        }
        simd::Widen(core.Data(dst) + i * dstPitch, core.Data(src) + i * srcPitch, DTypeOf(src.type), srcBytes / 2);
        for (int64_t b = 0; core.Tainted() && b < dstBytes; ++b)
            core.Shadow(dst)[i * dstPitch + b] = core.Shadow(src)[i * srcPitch + b / 2];
    }
}

void ColumnsToFractals(char* dst, const char* src, int64_t size, const WideToFractals& params)
{
    const int64_t perBlock = kBlock / size;
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t col = 0; col < RoundUp(params.dValue, perBlock); ++col) {
            const char* from = src + (matrix * params.srcNdMatrixStride + col * params.srcDValue) * size;
            char* to = dst + (matrix * params.dstNzMatrixStride + col % perBlock) * size +
                       col / perBlock * params.dstNzC0Stride * kBlock;
            for (int64_t row = 0; row < params.nValue; ++row, to += params.dstNzNStride * kBlock)
                col < params.dValue ? std::memcpy(to, from + row * size, size) : std::memset(to, 0, size);
        }
    }
}

void RowsToFractals(char* dst, const char* src, int64_t size, const WideToFractals& params)
{
    const int64_t rowBytes = params.dValue * size;
    const int64_t srcPitch = params.srcDValue * size;
    const int64_t groupPitch = params.dstNzC0Stride * kBlock;
    const int64_t dstPitch = params.dstNzNStride * kBlock;
    // A few rows at a time: a single row's blocks would all land in one cache set.
    constexpr int64_t kBand = 8;
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t band = 0; band < params.nValue; band += kBand) {
            const int64_t rows = std::min<int64_t>(kBand, params.nValue - band);
            const char* from = src + matrix * params.srcNdMatrixStride * size + band * srcPitch;
            char* to = dst + matrix * params.dstNzMatrixStride * size + band * dstPitch;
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

} // namespace

void CopyBursts(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
                const AscendC::DataCopyEnhancedParams& enhanced)
{
    Core& core = Enter("DataCopy");
    if (core.id.coupled && (src.memory == Memory::L0C || dst.memory == Memory::L0C))
        return MoveSums(core, dst, src, params, enhanced);
    const Path& path = FindPath(core, dst, src);
    if (Serves(core, path)) Copy(core, path, dst, src, params);
}

void CopyElements(const Operand& dst, const Operand& src, uint32_t count)
{
    Core& core = Enter("DataCopy");
    const Path& path = FindPath(core, dst, src);
    if (!Serves(core, path)) return;
    const int64_t bytes = int64_t{count} * src.elementBytes;
    core.CheckRange("the length in bytes", bytes, 0, 65535 * path.unit);
    if (bytes % path.unit != 0) {
        core.Flag(Problem::Alignment, count, " elements are ", bytes,
                  " bytes; the length rounds down to a multiple of ", path.unit, ", so the last ", bytes % path.unit,
                  " bytes are dropped; DataCopyPad moves any length");
    }
    Copy(core, path, dst, src, {1, static_cast<uint16_t>(bytes / path.unit), 0, 0});
}

void cube::CopyToVectorCore(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params, int subBlock)
{
    Core& core = Enter("DataCopyL1ToUB");
    core.Require(Feature::SumsToUb, "this call");
    core.CheckMemory("src", src, {Memory::L1});
    core.CheckMemory("dst", dst, {Memory::UB});
    if (core.OnCube())
        Copy(core, {Memory::L1, Memory::UB, PIPE_MTE1, true}, core.InVectorCore(dst, subBlock), src, params);
}

void CopyNdToNz(const Operand& dst, const Operand& src, const WideToFractals& params, bool fromColumns)
{
    Core& core = Enter("DataCopy");
    core.Require(Feature::FractalCopies, "Nd2NzParams; copy each group of columns by itself");
    if (fromColumns) core.Require(Feature::WideCopies, "Dn2NzParams");
    if (fromColumns) core.CheckMemory("dst", dst, {Memory::L1});
    core.CheckMemory("dst", dst, {Memory::L1, Memory::UB});
    if (!Serves(core, FindPath(core, dst, src))) return;
    core.CheckMemory("src", src, {Memory::GM});
    // Beyond these, the vendor's library departs from its own page.
    if (dst.memory == Memory::UB &&
        (params.ndNum > 1 || params.srcNdMatrixStride + params.dstNzMatrixStride > 0 || params.dstNzNStride != 1 ||
         src.type == Type::Float || (params.nValue > 255 && params.srcDValue != params.dValue))) {
        core.Warn(
            "the virtual NPU follows the documented formula, but into UB a card is known to differ for these "
            "parameters");
    }
    const int64_t size = src.elementBytes;
    core.CheckRange("the element size", size, 1, 4);
    core.CheckRange("ndNum", params.ndNum, 0, 4095);
    core.CheckRange("nValue", params.nValue, 0, 16384);
    if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) return;
    core.CheckRange("srcDValue", params.srcDValue, 1, core.Has(Feature::WideCopies) ? int64_t{1} << 40 : 65535);
    core.CheckRange("dstNzC0Stride", params.dstNzC0Stride, 1, 16384);
    core.CheckRange("dstNzNStride", params.dstNzNStride, params.nValue > 1 ? 1 : 0, 16384);
    if (params.ndNum > 1) {
        core.CheckRange("dstNzMatrixStride", params.dstNzMatrixStride, 0,
                        core.Has(Feature::WideCopies) ? UINT32_MAX : 16384);
        core.CheckMultiple("dstNzMatrixStride", params.dstNzMatrixStride, kBlock / size);
    }

    const int64_t rowBytes = params.dValue * size;
    core.Begin(PIPE_MTE2)
        .Reads("src", src,
               Bytes(fromColumns ? params.nValue * size : rowBytes)
                   .Repeat(fromColumns ? params.dValue : params.nValue, params.srcDValue * size)
                   .Repeat(params.ndNum, params.srcNdMatrixStride * size),
               1)
        .Writes("dst", dst,
                Bytes(kBlock)
                    .Repeat(params.nValue, params.dstNzNStride * kBlock)
                    .Repeat(CeilDiv(rowBytes, kBlock), params.dstNzC0Stride * kBlock)
                    .Repeat(params.ndNum, params.dstNzMatrixStride * size),
                kBlock);
    if (!core.Issue()) return;
    core.Move(dst, src, [&](char* to, const char* from) {
        (fromColumns ? ColumnsToFractals : RowsToFractals)(to, from, size, params);
    });
}

void vec::StageToL1(const Operand& /*dst*/, const Operand& /*src*/, const AscendC::DataCopyExtParams& /*params*/,
                    const WideToFractals& /*layout*/)
{
    RefuseStaging(Enter("DataCopyPad"));
}

void cube::Fill(const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap, uint64_t value)
{
    Core& core = Enter("Fill");
    core.CheckMemory("dst", dst, core.generation.fillable);
    if (!core.OnCube()) return;
    core.CheckType("dst", dst, kTwoOrFourBytes);
    core.CheckRange("repeatTimes", repeatTimes, 0, 32767);
    core.CheckRange("blockNum", blockNum, 0, 32767);
    core.CheckRange("dstGap", dstGap, 0, 32767);
    const int64_t unit = AlignmentOf(dst.memory);
    const Footprint runs = core.id.coupled ? Bytes(repeatTimes * unit) // that core ignores the other two
                                           : Bytes(blockNum * unit).Repeat(repeatTimes, (blockNum + dstGap) * unit);
    if (runs.Empty()) return;
    core.Begin(dst.memory == Memory::L1 ? PIPE_MTE2 : PIPE_MTE1).Writes("dst", dst, runs, unit);
    if (!core.Issue()) return;

    runs.ForEachRun(
        [&](int64_t offset, int64_t bytes) { FillWith(core.Data(dst) + offset, bytes, value, dst.elementBytes); });
}

} // namespace kukri::sim
