// Fixpipe: stores L0C to GM, with a conversion and an optional ReLU.
#include "kukri/sim/ascendc/fixpipe.hpp"

#include "execute/flags.hpp"
#include "execute/unit_flag.hpp"

namespace kukri::sim {
namespace {

using AscendC::CO2Layout;
using AscendC::FixpipeParamsV220;

void CheckConversion(Core& core, const Operand& dst, const Operand& src, QuantMode_t mode)
{
    core.CheckMemory("src", src, {Memory::L0C});
    core.CheckType("src", src, {Type::Float, Type::Int32});
    if (mode != NoQuant && mode != F322F16 && mode != F322BF16)
        core.Fail(Problem::Parameter, "the virtual NPU lacks the scaled quantPre modes");
    const Type converted = mode == F322F16 ? Type::Half : Type::BFloat16;
    if (mode == NoQuant ? dst.type != src.type : src.type != Type::Float || dst.type != converted) {
        core.Fail(Problem::Parameter, "quantPre does not convert ", src.type, " to ", dst.type,
                  "; it is never deduced from the types");
    }
}

void CheckShape(Core& core, const Operand& dst, const FixpipeParamsV220& params, CO2Layout layout)
{
    if (layout == CO2Layout::COLUMN_MAJOR) core.Fail(Problem::Parameter, "this chip has no column-major store");
    core.CheckRange("nSize", params.nSize, 0, 4095);
    core.CheckRange("dstStride", params.dstStride, 1, UINT32_MAX);
    CheckUnitFlag(core, params.unitFlag);
    if (params.isChannelSplit && (layout != CO2Layout::NZ || dst.type != Type::Float)) {
        core.Fail(Problem::Parameter, "isChannelSplit needs float output in NZ");
    }
    if (layout == CO2Layout::NZ) return core.CheckMultiple("nSize", params.nSize, params.isChannelSplit ? 8 : kLines);
    core.CheckRange("mSize", params.mSize, 0, 8192);
    if (params.ndNum <= 1) return;
    core.CheckRange("srcNdStride", params.srcNdStride, 1, 512);
    core.CheckRange("dstNdStride", params.dstNdStride, 1, 65535);
}

template <class T>
void Rectify(char* values, int64_t count)
{
    for (T* value = reinterpret_cast<T*>(values); count-- > 0; ++value) *value = std::max(*value, T{});
}

/// Converts a strip of at most 16 columns.
void StoreStrip(char* dst, int64_t dstPitch, Type type, const char* src, int64_t rows, int64_t cols, bool relu)
{
    const simd::DType narrow = type == Type::Half ? simd::DType::Float16 : simd::DType::BFloat16;
    for (int64_t row = 0; row < rows; row += kLines) {
        const int64_t count = std::min(kLines, rows - row);
        alignas(kSumRow) char sums[kSumFractal];
        std::memcpy(sums, src + row * kSumRow, (count - 1) * kSumRow + cols * 4);
        if (relu) (type == Type::Int32 ? Rectify<int32_t> : Rectify<float>)(sums, (count - 1) * kLines + cols);
        if (type == Type::Half || type == Type::BFloat16) {
            simd::Narrow(dst + row * dstPitch, dstPitch / 2, narrow, sums, kLines, count, cols);
            continue;
        }
        for (int64_t i = 0; i < count; ++i) std::memcpy(dst + (row + i) * dstPitch, sums + i * kSumRow, cols * 4);
    }
}

} // namespace

void Fixpipe(const Operand& dst, const Operand& src, const FixpipeParamsV220& params, CO2Layout layout)
{
    Core& core = Enter("Fixpipe");
    if (!core.id.cube) return;
    CheckConversion(core, dst, src, params.quantPre);
    const bool nz = layout == CO2Layout::NZ;
    const int64_t matrices = nz ? 1 : params.ndNum;
    const int64_t rows = params.mSize;
    const int64_t cols = params.nSize;
    if (rows == 0 || cols == 0 || matrices == 0) return;
    CheckShape(core, dst, params, layout);
    Barrier(core, PIPE_FIX);

    const int64_t size = dst.elementBytes;
    const int64_t strip = params.isChannelSplit ? 8 : kLines;
    const int64_t srcGroupPitch = params.srcStride * kSumRow;
    const int64_t srcMatrixPitch = params.srcNdStride * kSumFractal;
    const int64_t rowPitch = (nz ? strip : params.dstStride) * size;
    const int64_t stripPitch = nz ? params.dstStride * kBlock : strip * size;
    const Footprint whole = Bytes(rows * kSumRow).Repeat(cols / kLines, srcGroupPitch).Repeat(matrices, srcMatrixPitch);
    const Footprint tail = Bytes(cols % kLines * 4)
                               .Repeat(rows, kSumRow)
                               .Repeat(matrices, srcMatrixPitch)
                               .At(cols / kLines * srcGroupPitch);
    const Footprint stored = nz ? Bytes(rows * rowPitch).Repeat(cols / strip, stripPitch)
                                : Bytes(cols * size).Repeat(rows, rowPitch).Repeat(matrices, params.dstNdStride * size);
    core.Begin(PIPE_FIX)
        .Reads("src", src, whole, kSumRow)
        .Reads("src", src, tail, kSumRow)
        .Writes("dst", dst, stored, nz ? kBlock : 1)
        .unitFlag = params.unitFlag;
    core.Issue();
    for (const Footprint& part : {whole, tail}) {
        if (!part.Empty()) PassUnitFlags(core, params.unitFlag, true, src, part);
    }

    for (int64_t matrix = 0; matrix < matrices; ++matrix) {
        for (int64_t col = 0; col < cols; col += strip) {
            StoreStrip(core.Data(dst) + matrix * params.dstNdStride * size + col / strip * stripPitch, rowPitch,
                       dst.type,
                       core.Data(src) + matrix * srcMatrixPitch + col / kLines * srcGroupPitch + col % kLines * 4, rows,
                       std::min(strip, cols - col), params.reluEn);
        }
    }
}

} // namespace kukri::sim
