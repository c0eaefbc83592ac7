// The stores out of L0C, with a conversion, a scale and a ReLU on the way.
#include "kukri/sim/ascendc/fixpipe.hpp"

#include "check/core_checker.hpp"
#include "execute/convert.hpp"
#include "execute/flags.hpp"
#include "execute/store.hpp"
#include "execute/unit_flag.hpp"

namespace kukri::sim {
namespace {

using AscendC::CO2Layout;

/// The oldest parameters, and what the 950 adds.
struct Params : AscendC::DataCopyCO12DstParams {
    enum Split : uint8_t { Whole, ByRows, ByColumns }; // between the two vector cores

    bool columns = false; ///< with nz2ndEn: column-major
    int64_t rowStep = 1;
    Split split = Whole;
    int subBlock = 0;
};

struct Mode {
    TypeSet from, to;
    bool scaled, perColumn;
};

constexpr TypeSet kSums{Type::Float, Type::Int32};

// In the order of QuantMode_t.
constexpr Mode kModes[] = {
    {kSums, kSums, false, false},
    {{Type::Float}, {Type::Half}, false, false},
    {{Type::Float}, {Type::BFloat16}, false, false},
    {{Type::Int32}, {Type::Half}, true, false},
    {{Type::Int32}, {Type::Half}, true, true},
    {{Type::Float}, kBytes, true, false},
    {{Type::Float}, kBytes, true, true},
    {{Type::Int32}, kBytes, true, false},
    {{Type::Int32}, kBytes, true, true},
    {{Type::Float}, {Type::Half}, true, false},
    {{Type::Float}, {Type::Half}, true, true},
    {{Type::Float}, {Type::BFloat16}, true, false},
    {{Type::Float}, {Type::BFloat16}, true, true},
    {{Type::Float}, {Type::Float}, true, false},
    {{Type::Float}, {Type::Float}, true, true},
    {{Type::Float}, {Type::Fp8E4M3}, true, false},
    {{Type::Float}, {Type::Fp8E4M3}, true, true},
    {{Type::Int32}, {Type::BFloat16}, true, false},
    {{Type::Int32}, {Type::BFloat16}, true, true},
};

const Mode& CheckConversion(Core& core, const Operand& dst, const Operand& src, QuantMode_t quantPre)
{
    core.CheckMemory("src", src, {Memory::L0C});
    if (core.id.coupled) core.Lack("a Fixpipe; DataCopy with DataCopyEnhancedParams moves sums to UB");
    const bool newer = core.Has(Feature::SumsToUb);
    if (!newer || dst.memory != Memory::UB) core.CheckMemory("dst", dst, {Memory::GM, Memory::L1});
    core.CheckType("src", src, kSums);
    core.CheckRange("quantPre", quantPre, NoQuant, newer ? VQS322BF16_PRE : VREQ8);
    const Mode& mode = kModes[quantPre];
    if (!mode.from.Has(src.type) || !mode.to.Has(dst.type) || (quantPre == NoQuant && dst.type != src.type)) {
        core.Fail(Problem::Parameter, "quantPre does not convert ", src.type, " to ", dst.type,
                  "; it is never deduced from the types");
    }
    if (dst.memory == Memory::L1 && quantPre == NoQuant && !newer)
        core.Fail(Problem::Parameter, "a store to L1 must convert");
    return mode;
}

void CheckShape(Core& core, const Operand& dst, const Params& params, const CubeRegisters::Matrices& matrices)
{
    core.CheckRange("nSize", params.nSize, 0, 4095);
    core.CheckRange("dstStride", params.dstStride, 1, UINT32_MAX);
    core.CheckRange("reluPre", params.reluPre, 0, 1);
    CheckUnitFlag(core, params.unitFlag);
    if (params.channelSplit && (params.nz2ndEn || dst.type != Type::Float))
        core.Fail(Problem::Parameter, "a channel split needs float output in NZ");
    if (!params.nz2ndEn) return core.CheckMultiple("nSize", params.nSize, params.channelSplit ? 8 : kLines);
    if (core.Has(Feature::SumsToUb)) {
        const int64_t line = params.columns ? params.mSize : params.nSize / (params.split == Params::ByColumns ? 2 : 1);
        if (dst.memory != Memory::GM)
            core.CheckMultiple("the bytes in a line on the chip", line * dst.elementBytes, kBlock);
        if (dst.memory != Memory::GM)
            core.CheckMultiple("dstStride in bytes", int64_t{params.dstStride} * dst.elementBytes, kBlock);
        return;
    }
    core.CheckMemory("dst of a row-major store", dst, {Memory::GM});
    core.CheckRange("mSize", params.mSize, 0, 8192);
    if (matrices.count <= 1) return;
    core.CheckRange("srcNdStride", matrices.srcPitch / kSumFractal, 1, 512);
    core.CheckRange("dstNdStride", matrices.dstStride, 1, 65535);
}

/// Where the output goes in one destination, in bytes.
struct Layout {
    Layout(const Operand& dst, const Params& params)
        : nz(!params.nz2ndEn),
          columns(params.columns),
          size(dst.elementBytes),
          rows(params.mSize / (params.split == Params::ByRows ? 2 : 1)),
          cols(params.nSize / (params.split == Params::ByColumns ? 2 : 1)),
          stride(params.dstStride),
          group(params.channelSplit ? 8 : (size == 1 ? 32 : kLines))
    {
    }

    /// With 8-bit output in NZ, a last group of 16 columns has rows half as long.
    int64_t RowPitch(int64_t col) const
    {
        return (nz ? std::min(group, cols - col / group * group) : (columns ? 1 : stride)) * size;
    }
    int64_t Start(int64_t col) const
    {
        return nz ? col / group * stride * kBlock + col % group * size : col * size * (columns ? stride : 1);
    }

    void Record(Instruction& instruction, const Operand& dst, const CubeRegisters::Matrices& matrices) const
    {
        const Footprint lines = Bytes((columns ? rows : cols) * size).Repeat(columns ? cols : rows, stride * size);
        if (!nz)
            return void(instruction.Writes("dst", dst, lines.Repeat(matrices.count, matrices.dstStride * size),
                                           AlignmentOf(dst.memory)));
        instruction.Writes("dst", dst, Bytes(rows * group * size).Repeat(cols / group, stride * kBlock), kBlock)
            .Writes("dst", dst, Bytes(rows * (cols % group) * size).At(cols / group * stride * kBlock), kBlock);
    }

    bool nz, columns;
    int64_t size, rows, cols, stride, group;
};

/// A strip is at most 16 columns, whose rows lie `step` apart in L0C.
void StoreStrip(Core& core, const Operand& dst, int64_t to, int64_t pitch, const Operand& src, int64_t from,
                int64_t step, int64_t rows, int64_t col, int64_t cols, const SumConversion& convert)
{
    const Storer store(core, dst);
    const int64_t size = dst.elementBytes;
    const char* sums = core.Data(src) + from;
    const bool watches = dst.type == Type::Half && core.checker != nullptr && core.checker->WatchesOverflow();
    if (store.Plain() && !convert.relu && convert.scales == nullptr && !core.state.vector.saturateFloats &&
        pitch % size == 0 && step == kSumRow && (!watches || cols == kLines)) {
        if (watches) WatchOverflow(core, reinterpret_cast<const float*>(sums), rows * kLines);
        return simd::Narrow(core.Data(dst) + to, pitch / size, DTypeOf(dst.type), sums, kLines, rows, cols);
    }
    for (int64_t row = 0; row < rows; ++row) {
        char values[kSumRow];
        uint8_t shadows[kSumRow];
        convert(core, values, sums + row * step, cols, col);
        for (int64_t i = 0; core.Tainted() && i < cols * size; ++i)
            shadows[i] = core.Shadow(src)[from + row * step + i / size * 4];
        store(to + row * pitch, values, shadows, cols * size);
    }
}

/// `scales` is in FB, or in L1 if the call loads it itself.
void StoreSums(Core& core, const Operand& dst, const Operand& src, const Params& params, const Mode& mode,
               const CubeRegisters::Matrices& matrices, const Operand& scales)
{
    const Layout layout(dst, params);
    const int64_t rows = params.mSize;
    const int64_t cols = params.nSize;
    const int64_t groupPitch = params.srcStride * kSumRow;
    const int64_t matrixPitch = matrices.srcPitch, step = params.rowStep * kSumRow;
    Instruction& instruction =
        core.Begin(PIPE_FIX)
            .Reads(
                "src", src,
                Bytes(kSumRow).Repeat(rows, step).Repeat(cols / kLines, groupPitch).Repeat(matrices.count, matrixPitch),
                kSumRow)
            .Reads("src", src,
                   Bytes(cols % kLines * 4)
                       .Repeat(rows, step)
                       .Repeat(matrices.count, matrixPitch)
                       .At(cols / kLines * groupPitch),
                   kSumRow);
    if (mode.perColumn) instruction.Reads("the scale table", scales, Bytes(cols * 8), AlignmentOf(scales.memory));
    const int parts = params.split == Params::Whole ? 1 : 2;
    const auto partOf = [&](int part) {
        return dst.memory == Memory::UB ? core.InVectorCore(dst, params.subBlock + part) : dst;
    };
    for (int part = 0; part < parts; ++part) layout.Record(instruction, partOf(part), matrices);
    if (!IssueWithUnitFlag(core, instruction, params.unitFlag)) return;
    if (mode.perColumn && core.Tainted()) core.checker->OnScalarLoad(core.Shadow(scales), cols * 8);

    const char* words = mode.perColumn
                            ? core.Data(scales)
                            : (mode.scaled ? reinterpret_cast<const char*>(&*core.state.cube.scale) : nullptr);
    const SumConversion convert{src.type, dst.type, params.reluPre != 0, words, mode.perColumn};
    const int64_t strip = params.columns ? 1 : std::min(layout.group, kLines);
    for (int64_t i = 0; i < parts * matrices.count; ++i) {
        const int64_t part = i % parts, matrix = i / parts;
        const int64_t corner =
            matrix * matrixPitch + part * ((rows - layout.rows) * step + (cols - layout.cols) / kLines * groupPitch);
        for (int64_t col = 0; col < layout.cols; col += strip) {
            StoreStrip(core, partOf(part), matrix * matrices.dstStride * layout.size + layout.Start(col),
                       layout.RowPitch(col), src, corner + col / kLines * groupPitch + col % kLines * 4, step,
                       layout.rows, col, std::min(strip, layout.cols - col), convert);
        }
    }
}

void CopyOut(Core& core, const Operand& dst, const Operand& src, const Params& params, const Operand* scales,
             bool barrier)
{
    const Mode& mode = CheckConversion(core, dst, src, params.quantPre);
    CubeRegisters& registers = core.state.cube;
    if (params.nz2ndEn && !registers.matrices)
        core.Fail(Problem::Parameter, "nz2ndEn needs an earlier SetFixpipeNz2ndFlag");
    const CubeRegisters::Matrices matrices = params.nz2ndEn ? *registers.matrices : CubeRegisters::Matrices{1, 0, 0};
    if (params.mSize == 0 || params.nSize == 0 || matrices.count == 0) return;
    CheckShape(core, dst, params, matrices);
    if (scales != nullptr && !mode.perColumn)
        core.Fail(Problem::Parameter, "a scale tensor needs a quantPre mode that starts with V");
    if (scales != nullptr) registers.scaleTable = 0;
    if (mode.scaled && !(mode.perColumn ? registers.scaleTable : registers.scale)) {
        core.Fail(Problem::Parameter, "this quantPre needs an earlier ",
                  mode.perColumn ? "SetFixPipeConfig" : "SetFixpipePreQuantFlag");
    }

    const Operand table{Memory::FB, Type::UInt64, 8, registers.scaleTable.value_or(0), LargestOf(Memory::FB)};
    if (barrier) Barrier(core, PIPE_FIX);
    if (scales != nullptr) {
        // The table passes through the start of FB, and stays there for later stores.
        core.CheckMemory("the scale tensor", *scales, {Memory::L1});
        const int64_t bytes = std::min(params.nSize * int64_t{8}, core.Capacity(Memory::FB));
        core.Begin(PIPE_FIX)
            .Reads("the scale tensor", *scales, Bytes(bytes), kBlock)
            .Writes("the scale table", table, Bytes(bytes), 1);
        core.Issue();
        core.Move(table, *scales, [&](char* to, const char* from) { std::memcpy(to, from, bytes); });
        Barrier(core, PIPE_FIX);
    }
    StoreSums(core, dst, src, params, mode, matrices, scales != nullptr ? *scales : table);
}

} // namespace

void cube::Fixpipe(const Operand& dst, const Operand& src, const Operand* scales,
                   const AscendC::FixpipeParamsV220& params, CO2Layout layout)
{
    Core& core = Enter("Fixpipe");
    if (!core.OnCube()) return;
    if (layout == CO2Layout::COLUMN_MAJOR) core.Fail(Problem::Parameter, "FixpipeParamsV220 has no column-major store");
    // Into L1 the layout is NZ, whatever the configuration says.
    Params bare{{params.nSize, params.mSize, params.dstStride, params.srcStride, params.quantPre, params.reluEn,
                 params.isChannelSplit, layout == CO2Layout::ROW_MAJOR && dst.memory == Memory::GM}};
    core.CheckMemory("dst", dst, {Memory::GM, Memory::L1});
    bare.unitFlag = params.unitFlag;
    const Mode& mode = CheckConversion(core, dst, src, params.quantPre);
    if (bare.nz2ndEn) core.state.cube.matrices = {params.ndNum, params.srcNdStride * kSumFractal, params.dstNdStride};
    if (mode.scaled && !mode.perColumn) core.state.cube.scale = params.deqScalar;
    sim::CopyOut(core, dst, src, bare, scales, dst.memory == Memory::GM || scales != nullptr);
}

void cube::Fixpipe(const Operand& dst, const Operand& src, const Operand* scales, const FixpipeFields& params,
                   const AscendC::Nz2DnParams& matrices, CO2Layout layout, bool toUb)
{
    Core& core = Enter("Fixpipe");
    core.Require(Feature::SumsToUb, "FixpipeParamsArch3510");
    if (!core.OnCube()) return;
    if (toUb != (dst.memory == Memory::UB))
        core.Fail(Problem::Parameter, "dst is in ", dst.memory, ", which the configuration's isToUB contradicts");
    if (params.preReluMode > AscendC::ReluMode::NORMAL_RELU ||
        params.preClipReluMode != AscendC::ClipReluMode::NOCLIP_RELU)
        core.Fail(Problem::Parameter,
                  "the virtual NPU lacks the undocumented modes of preReluMode and preClipReluMode");
    const Mode& mode = CheckConversion(core, dst, src, params.quantPre);
    const bool nz = layout == CO2Layout::NZ,
               relu = params.reluEn || params.preReluMode == AscendC::ReluMode::NORMAL_RELU;
    if (nz) core.CheckMultiple("dstStride", params.dstStride, PerBlock(dst));
    if (params.isChannelSplit) core.CheckMemory("dst of a channel split", dst, {Memory::GM});
    core.CheckRange("dualDstCtl", params.dualDstCtl, 0, toUb ? 2 : 0);
    core.CheckRange("srcNzC0Stride", matrices.srcNzC0Stride, 1, UINT16_MAX);
    Params full{
        {params.nSize, params.mSize, static_cast<uint32_t>(nz ? params.dstStride / PerBlock(dst) : params.dstStride),
         params.srcStride, params.quantPre, relu, params.isChannelSplit, !nz},
        layout == CO2Layout::COLUMN_MAJOR,
        matrices.srcNzC0Stride,
        static_cast<Params::Split>(params.dualDstCtl),
        params.dualDstCtl == 0 && params.subBlockId ? 1 : 0};
    full.unitFlag = params.unitFlag;
    if (full.split != Params::Whole && (full.columns || relu || params.quantPre != NoQuant))
        core.Fail(Problem::Parameter, "a store to both vector cores is NZ or row-major, with no conversion or ReLU");
    if (full.split == Params::ByRows) core.CheckMultiple("mSize", params.mSize, 2);
    if (full.split == Params::ByColumns) core.CheckMultiple("nSize", params.nSize, 2 * kLines);
    if (!nz)
        core.state.cube.matrices = {matrices.dnNum, matrices.srcNzMatrixStride * kSumRow, matrices.dstDnMatrixStride};
    if (mode.scaled && !mode.perColumn) core.state.cube.scale = params.deqScalar;
    sim::CopyOut(core, dst, src, full, scales, dst.memory == Memory::GM || scales != nullptr);
}

void cube::CopyOut(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& params)
{
    Core& core = Enter("DataCopy");
    if (core.OnCube()) sim::CopyOut(core, dst, src, {params}, nullptr, false);
}

void cube::SetScaleTable(const Operand& table, bool clearUnitFlags)
{
    Core& core = Enter("SetFixPipeConfig");
    if (!core.OnCube()) return;
    if (!clearUnitFlags) core.CheckMemory("the table", table, {Memory::FB});
    core.state.cube.scaleTable = table.memory == Memory::FB ? std::optional(table.address) : std::nullopt;
    if (clearUnitFlags) core.state.cube.unitFlags.reset();
}

} // namespace kukri::sim

void AscendC::SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride)
{
    kukri::sim::Enter("SetFixpipeNz2ndFlag").state.cube.matrices = {ndNum, srcNdStride * kukri::sim::kSumFractal,
                                                                    dstNdStride};
}

void AscendC::SetFixpipePreQuantFlag(uint64_t scale)
{
    kukri::sim::Enter("SetFixpipePreQuantFlag").state.cube.scale = scale;
}
