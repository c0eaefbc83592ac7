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
using Params = AscendC::DataCopyCO12DstParams;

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
};

const Mode& CheckConversion(Core& core, const Operand& dst, const Operand& src, QuantMode_t quantPre)
{
    core.CheckMemory("src", src, {Memory::L0C});
    core.CheckMemory("dst", dst, {Memory::GM, Memory::L1});
    core.CheckType("src", src, kSums);
    core.CheckRange("quantPre", quantPre, NoQuant, VREQ8);
    const Mode& mode = kModes[quantPre];
    if (!mode.from.Has(src.type) || !mode.to.Has(dst.type) || (quantPre == NoQuant && dst.type != src.type)) {
        core.Fail(Problem::Parameter, "quantPre does not convert ", src.type, " to ", dst.type,
                  "; it is never deduced from the types");
    }
    if (dst.memory == Memory::L1 && quantPre == NoQuant) core.Fail(Problem::Parameter, "a store to L1 must convert");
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
    core.CheckMemory("dst of a row-major store", dst, {Memory::GM});
    core.CheckRange("mSize", params.mSize, 0, 8192);
    if (matrices.count <= 1) return;
    core.CheckRange("srcNdStride", matrices.srcStride, 1, 512);
    core.CheckRange("dstNdStride", matrices.dstStride, 1, 65535);
}

/// Where the output goes, in bytes.
struct Layout {
    Layout(const Operand& dst, const Params& params)
        : nz(!params.nz2ndEn),
          size(dst.elementBytes),
          rows(params.mSize),
          cols(params.nSize),
          stride(params.dstStride),
          group(params.channelSplit ? 8 : (size == 1 ? 32 : kLines))
    {
    }

    /// With 8-bit output in NZ, a last group of 16 columns has rows half as long.
    int64_t RowPitch(int64_t col) const { return (nz ? std::min(group, cols - col / group * group) : stride) * size; }
    int64_t Start(int64_t col) const { return nz ? col / group * stride * kBlock + col % group * size : col * size; }

    void Record(Instruction& instruction, const Operand& dst, const CubeRegisters::Matrices& matrices) const
    {
        if (!nz)
            return void(instruction.Writes(
                "dst", dst,
                Bytes(cols * size).Repeat(rows, stride * size).Repeat(matrices.count, matrices.dstStride * size), 1));
        instruction.Writes("dst", dst, Bytes(rows * group * size).Repeat(cols / group, stride * kBlock), kBlock)
            .Writes("dst", dst, Bytes(rows * (cols % group) * size).At(cols / group * stride * kBlock), kBlock);
    }

    bool nz;
    int64_t size, rows, cols, stride, group;
};

/// A strip is at most 16 columns, whose rows lie together in L0C.
void StoreStrip(Core& core, const Operand& dst, int64_t to, int64_t pitch, const Operand& src, int64_t from,
                int64_t rows, int64_t col, int64_t cols, const SumConversion& convert)
{
    const Storer store(core, dst);
    const int64_t size = dst.elementBytes;
    const char* sums = core.Data(src) + from;
    const bool watches = dst.type == Type::Half && core.checker != nullptr && core.checker->WatchesOverflow();
    if (store.Plain() && !convert.relu && convert.scales == nullptr && !core.state.vector.saturateFloats &&
        pitch % size == 0 && (!watches || cols == kLines)) {
        if (watches) WatchOverflow(core, reinterpret_cast<const float*>(sums), rows * kLines);
        return simd::Narrow(core.Data(dst) + to, pitch / size, DTypeOf(dst.type), sums, kLines, rows, cols);
    }
    for (int64_t row = 0; row < rows; ++row) {
        char values[kSumRow];
        uint8_t shadows[kSumRow];
        convert(core, values, sums + row * kSumRow, cols, col);
        for (int64_t i = 0; core.Tainted() && i < cols * size; ++i)
            shadows[i] = core.Shadow(src)[from + row * kSumRow + i / size * 4];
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
    const int64_t matrixPitch = matrices.srcStride * kSumFractal;
    Instruction& instruction =
        core.Begin(PIPE_FIX)
            .Reads("src", src,
                   Bytes(rows * kSumRow).Repeat(cols / kLines, groupPitch).Repeat(matrices.count, matrixPitch), kSumRow)
            .Reads("src", src,
                   Bytes(cols % kLines * 4)
                       .Repeat(rows, kSumRow)
                       .Repeat(matrices.count, matrixPitch)
                       .At(cols / kLines * groupPitch),
                   kSumRow);
    if (mode.perColumn) instruction.Reads("the scale table", scales, Bytes(cols * 8), AlignmentOf(scales.memory));
    layout.Record(instruction, dst, matrices);
    if (!IssueWithUnitFlag(core, instruction, params.unitFlag)) return;
    if (mode.perColumn && core.Tainted()) core.checker->OnScalarLoad(core.Shadow(scales), cols * 8);

    const char* words = mode.perColumn
                            ? core.Data(scales)
                            : (mode.scaled ? reinterpret_cast<const char*>(&*core.state.cube.scale) : nullptr);
    const SumConversion convert{src.type, dst.type, params.reluPre != 0, words, mode.perColumn};
    const int64_t strip = std::min(layout.group, kLines);
    for (int64_t matrix = 0; matrix < matrices.count; ++matrix) {
        for (int64_t col = 0; col < cols; col += strip) {
            StoreStrip(core, dst, matrix * matrices.dstStride * layout.size + layout.Start(col), layout.RowPitch(col),
                       src, matrix * matrixPitch + col / kLines * groupPitch + col % kLines * 4, rows, col,
                       std::min(strip, cols - col), convert);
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

    const Operand table{Memory::FB, Type::UInt64, 8, registers.scaleTable.value_or(0), CapacityOf(Memory::FB)};
    if (barrier) Barrier(core, PIPE_FIX);
    if (scales != nullptr) {
        // The table passes through the start of FB, and stays there for later stores.
        core.CheckMemory("the scale tensor", *scales, {Memory::L1});
        const int64_t bytes = std::min(params.nSize * int64_t{8}, CapacityOf(Memory::FB));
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
    if (layout == CO2Layout::COLUMN_MAJOR) core.Fail(Problem::Parameter, "this chip has no column-major store");
    // Into L1 the layout is NZ, whatever the configuration says.
    Params bare(params.nSize, params.mSize, params.dstStride, params.srcStride, params.quantPre, params.reluEn ? 1 : 0,
                params.isChannelSplit, layout == CO2Layout::ROW_MAJOR && dst.memory == Memory::GM);
    bare.unitFlag = params.unitFlag;
    const Mode& mode = CheckConversion(core, dst, src, params.quantPre);
    if (bare.nz2ndEn) core.state.cube.matrices = {params.ndNum, params.srcNdStride, params.dstNdStride};
    if (mode.scaled && !mode.perColumn) core.state.cube.scale = params.deqScalar;
    sim::CopyOut(core, dst, src, bare, scales, dst.memory == Memory::GM || scales != nullptr);
}

void cube::CopyOut(const Operand& dst, const Operand& src, const Params& params)
{
    Core& core = Enter("DataCopy");
    if (core.OnCube()) sim::CopyOut(core, dst, src, params, nullptr, false);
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
    kukri::sim::Enter("SetFixpipeNz2ndFlag").state.cube.matrices = {ndNum, srcNdStride, dstNdStride};
}

void AscendC::SetFixpipePreQuantFlag(uint64_t scale)
{
    kukri::sim::Enter("SetFixpipePreQuantFlag").state.cube.scale = scale;
}
