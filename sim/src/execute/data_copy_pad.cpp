// The copies between GM and UB that count in bytes, and those that the library builds from them.
#include "kukri/sim/ascendc/data_copy_pad.hpp"

#include "execute/store.hpp"

namespace kukri::sim::vec {
namespace {

/// Returns whether anything moves.
bool CheckBursts(Core& core, const Operand& local, const AscendC::DataCopyExtParams& params, bool intoL1 = false)
{
    core.CheckMemory("the local tensor", local, {intoL1 ? Memory::L1 : Memory::UB});
    if (intoL1 ? !core.OnCube() : !core.OnVector()) return false;
    core.CheckRange("blockCount", params.blockCount, 0, 4095);
    core.CheckRange("blockLen", params.blockLen, 0, 2097151);
    if (params.blockLen % local.elementBytes != 0) {
        core.Flag(Problem::Parameter, "blockLen is ", params.blockLen,
                  " bytes; it must be a multiple of the element size, ", local.elementBytes);
    }
    return params.blockCount > 0 && params.blockLen > 0;
}

/// The bursts lie end to end, and only the last block is padded.
void LoadCompactly(Core& core, const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params)
{
    const int64_t bytes = params.blockLen, total = bytes * params.blockCount, srcPitch = bytes + params.srcStride;
    core.Begin(PIPE_MTE2)
        .Reads("src", src, Bytes(bytes).Repeat(params.blockCount, srcPitch), 1)
        .Writes("dst", dst, Bytes(RoundUp(total, kBlock)), kBlock);
    if (!core.Issue()) return;
    const std::optional<uint64_t>& padValue = core.state.vector.padValue;
    core.Move(dst, src, [&](char* to, const char* from) {
        for (int64_t i = 0; i < params.blockCount; ++i) std::memcpy(to + i * bytes, from + i * srcPitch, bytes);
        FillWith(to + total, RoundUp(total, kBlock) - total, to == core.Data(dst) ? padValue.value_or(0) : 0,
                 dst.elementBytes);
    });
    if (!padValue) core.Spoil(dst, total, RoundUp(total, kBlock) - total);
}

/// The element offsets of the runs that a slice selects, in order.
std::vector<int64_t> RunsOf(Core& core, const Slices& slices, uint32_t rank, int64_t run)
{
    std::vector<int64_t> offsets{0};
    int64_t pitch = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
        const AscendC::SliceInfo& slice = slices.axes[axis];
        const int64_t extent = slice.shapeValue != 0 ? slice.shapeValue : slices.extents[rank - 1 - axis];
        if (axis > 0) core.CheckRange("burstLen of an outer axis", slice.burstLen, 1, 1);
        core.CheckRange("endIndex", slice.endIndex, slice.startIndex, extent - 1);
        const int64_t step = (axis == 0 ? run : 1) + slice.stride;
        const int64_t count = (int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride) / step;
        core.CheckRange("the number of runs", count * offsets.size(), 0, LargestOf(Memory::UB) / kBlock);
        std::vector<int64_t> outer;
        for (int64_t i = 0; i < count; ++i) {
            for (const int64_t inner : offsets) outer.push_back((slice.startIndex + i * step) * pitch + inner);
        }
        offsets = std::move(outer);
        pitch *= extent;
    }
    return offsets;
}

} // namespace

void SetPadValue(uint64_t bits) { Enter("SetPadValue").state.vector.padValue = bits; }

void LoadPadded(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params,
                const AscendC::DataCopyPadParams& padding, bool compact)
{
    Core& core = Enter("DataCopyPad");
    if (compact) core.Require(Feature::WideCopies, "PaddingMode::Compact");
    if (!CheckBursts(core, dst, params, dst.memory == Memory::L1 && core.Has(Feature::WideCopies))) return;
    const int64_t size = dst.elementBytes;
    core.CheckRange("leftPadding", padding.leftPadding, 0, kBlock / size);
    core.CheckRange("rightPadding", padding.rightPadding, 0, kBlock / size);
    if (size == 8 && padding.isPad) core.CheckRange("paddingValue of an 8-byte type", padding.paddingValue, 0, 0);
    std::optional<uint64_t>& padValue = core.state.vector.padValue;
    if (padding.isPad) padValue = padding.paddingValue;

    if (compact) return LoadCompactly(core, dst, src, params);

    const int64_t bytes = params.blockLen;
    const int64_t left = padding.leftPadding * size;
    const int64_t span = RoundUp(left + bytes + padding.rightPadding * size, kBlock);
    const int64_t srcPitch = bytes + params.srcStride;
    const int64_t dstPitch = span + params.dstStride * kBlock;
    core.Begin(PIPE_MTE2)
        .Reads("src", src, Bytes(bytes).Repeat(params.blockCount, srcPitch), 1)
        .Writes("dst", dst, Bytes(span).Repeat(params.blockCount, dstPitch), kBlock);
    if (!core.Issue()) return;

    const bool pads = padding.leftPadding + padding.rightPadding > 0;
    core.Move(dst, src, [&](char* to, const char* from) {
        const uint64_t value = to == core.Data(dst) ? padValue.value_or(0) : 0;
        for (int64_t i = 0; i < params.blockCount; ++i, to += dstPitch, from += srcPitch) {
            uint64_t filler = value;
            if (!pads && !(padding.isPad && core.Has(Feature::WideCopies)))
                std::memcpy(&filler, from, std::min(size, bytes));
            FillWith(to, left, filler, size);
            std::memcpy(to + left, from, bytes);
            FillWith(to + left + bytes, span - left - bytes, filler, size);
        }
    });
    for (int64_t i = 0; pads && !padValue && i < params.blockCount; ++i) {
        core.Spoil(dst, i * dstPitch, left);
        core.Spoil(dst, i * dstPitch + left + bytes, span - left - bytes);
    }
}

void StoreBytes(const Operand& dst, const Operand& src, const AscendC::DataCopyExtParams& params)
{
    Core& core = Enter("DataCopyPad");
    if (!CheckBursts(core, src, params)) return;
    const int64_t bytes = params.blockLen;
    const int64_t srcPitch = RoundUp(bytes, kBlock) + params.srcStride * kBlock;
    const int64_t dstPitch = bytes + params.dstStride;
    core.Begin(PIPE_MTE3)
        .Reads("src", src, Bytes(bytes).Repeat(params.blockCount, srcPitch), kBlock)
        .Writes("dst", dst, Bytes(bytes).Repeat(params.blockCount, dstPitch), 1);
    if (!core.Issue()) return;
    const Storer store(core, dst);
    for (int64_t i = 0; i < params.blockCount; ++i) store(i * dstPitch, src, i * srcPitch, bytes);
}

void CopyNzToNd(const Operand& dst, const Operand& src, const AscendC::Nz2NdParamsFull& params)
{
    Core& core = Enter("DataCopy");
    core.Require(Feature::FractalCopies, "Nz2NdParamsFull");
    core.CheckMemory("src", src, {Memory::UB});
    if (!core.OnVector()) return;
    core.CheckType("src", src, kTwoOrFourBytes);
    core.CheckRange("ndNum", params.ndNum, 0, 4095);
    core.CheckRange("nValue", params.nValue, 1, 8192);
    core.CheckRange("dValue", params.dValue, 1, 8192);
    core.CheckMultiple("dValue", params.dValue, kLines);
    core.CheckRange("srcNStride", params.srcNStride, 0, 4096);
    core.CheckRange("dstDStride", params.dstDStride, 1, 65535);
    if (params.ndNum > 1) core.CheckRange("srcNdMatrixStride", params.srcNdMatrixStride, 1, 512);
    if (params.ndNum > 1) core.CheckRange("dstNdMatrixStride", params.dstNdMatrixStride, 1, 65535);

    const int64_t size = src.elementBytes;
    const int64_t line = kLines * size;
    const int64_t groups = params.dValue / kLines;
    const int64_t srcMatrix = params.srcNdMatrixStride * kLines * line;
    core.Begin(PIPE_MTE3)
        .Reads("src", src,
               Bytes(params.nValue * line).Repeat(groups, params.srcNStride * line).Repeat(params.ndNum, srcMatrix),
               kBlock)
        .Writes("dst", dst,
                Bytes(groups * line)
                    .Repeat(params.nValue, params.dstDStride * size)
                    .Repeat(params.ndNum, params.dstNdMatrixStride * size),
                1);
    if (!core.Issue()) return;
    const Storer store(core, dst, true);
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t row = 0; row < params.nValue; ++row) {
            for (int64_t group = 0; group < groups; ++group) {
                store((matrix * params.dstNdMatrixStride + row * params.dstDStride) * size + group * line, src,
                      matrix * srcMatrix + (group * params.srcNStride + row) * line, line);
            }
        }
    }
}

void CopySlices(const Operand& dst, const Operand& src, const Slices& to, const Slices& from, uint32_t rank)
{
    Core& core = Enter("DataCopy");
    const bool loads = src.memory == Memory::GM;
    core.CheckMemory("dst", dst, {loads ? Memory::UB : Memory::GM});
    core.CheckMemory("src", src, {Memory::GM, Memory::UB});
    if (!core.OnVector()) return;
    core.CheckRange("dimValue", rank, 1, AscendC::ShapeInfo::kMaxRank);
    core.CheckRange("the source's burstLen", from.axes[0].burstLen, 1, 65535);
    core.CheckRange("the destination's burstLen", to.axes[0].burstLen, from.axes[0].burstLen, from.axes[0].burstLen);
    const int64_t size = src.elementBytes;
    const int64_t bytes = from.axes[0].burstLen * kBlock;
    const std::vector<int64_t> sources = RunsOf(core, from, rank, bytes / size);
    const std::vector<int64_t> targets = RunsOf(core, to, rank, bytes / size);
    if (sources.size() != targets.size()) {
        core.Fail(Problem::Parameter, "the source's slices select ", sources.size(), " runs, and the destination's ",
                  targets.size());
    }

    Instruction& instruction = core.Begin(loads ? PIPE_MTE2 : PIPE_MTE3);
    for (size_t i = 0; i < sources.size(); ++i) {
        if ((loads ? targets : sources)[i] * size % kBlock != 0)
            core.Fail(Problem::Alignment, "run ", i, " does not start on a 32-byte boundary in UB");
        instruction.Reads("src", src, Bytes(bytes).At(sources[i] * size), AlignmentOf(src.memory))
            .Writes("dst", dst, Bytes(bytes).At(targets[i] * size), AlignmentOf(dst.memory));
    }
    if (!core.Issue()) return;
    const Storer store(core, dst, true);
    for (size_t i = 0; i < sources.size(); ++i) store(targets[i] * size, src, sources[i] * size, bytes);
}

void FillGlobal(const Operand& dst, uint64_t count, uint64_t value)
{
    Core& core = Enter("InitOutput");
    if (!core.OnVector() || count == 0) return;
    core.CheckRange("the count", count, 0, INT64_MAX / 8);
    const auto bytes = static_cast<int64_t>(count * dst.elementBytes);
    core.Begin(PIPE_MTE3).Writes("dst", dst, Bytes(bytes), 1);
    if (!core.Issue()) return;

    constexpr int64_t kChunk = 4096;
    static constexpr uint8_t kWritten[kChunk] = {};
    char values[kChunk];
    FillWith(values, kChunk, value, dst.elementBytes);
    const Storer store(core, dst);
    for (int64_t at = 0; at < bytes; at += kChunk) store(at, values, kWritten, std::min(kChunk, bytes - at));
}

} // namespace kukri::sim::vec
