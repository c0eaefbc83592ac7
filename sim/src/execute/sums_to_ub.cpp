#include "execute/sums_to_ub.hpp"

#include "execute/convert.hpp"

namespace kukri::sim {
namespace {

using AscendC::BlockMode;
using AscendC::DeqScale;

/// The word that scales the sums, if they are scaled.
std::optional<uint64_t> CheckScale(Core& core, const Operand& dst, const Operand& src,
                                   const AscendC::DataCopyEnhancedParams& enhanced)
{
    if (enhanced.deqScale == DeqScale::DEQ_NONE) {
        const bool narrows = src.memory == Memory::L0C && src.type == Type::Float;
        core.CheckType("dst", dst, narrows ? kFloats : TypeSet{src.type});
        return std::nullopt;
    }
    if (src.memory != Memory::L0C || dst.type != Type::Half ||
        (enhanced.deqScale != DeqScale::DEQ && enhanced.deqScale != DeqScale::DEQ16))
        core.Fail(Problem::Parameter,
                  "of the modes of deqScale, the virtual NPU has DEQ and DEQ16 from int32_t to half");
    core.CheckType("src", src, {Type::Int32});
    return enhanced.deqScale == DeqScale::DEQ16 ? enhanced.deqValue
                                                : ScaleWord::Of(Load<half>(&enhanced.deqValue), 0, false).bits;
}

} // namespace

void MoveSums(Core& core, const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params,
              const AscendC::DataCopyEnhancedParams& enhanced)
{
    const bool out = src.memory == Memory::L0C, matrix = enhanced.blockMode == BlockMode::BLOCK_MODE_MATRIX;
    core.CheckMemory(out ? "dst" : "src", out ? dst : src, {Memory::UB});
    core.CheckType("src", src, {Type::Float, Type::Int32});
    if (!matrix && enhanced.blockMode != BlockMode::BLOCK_MODE_VECTOR)
        core.Fail(Problem::Parameter, "between L0C and UB, blockMode must be BLOCK_MODE_MATRIX or BLOCK_MODE_VECTOR");
    const std::optional<uint64_t> scale = CheckScale(core, dst, src, enhanced);
    core.CheckRange("blockCount", params.blockCount, 0, 4095);
    if (params.blockCount == 0 || params.blockLen == 0) return;

    // A unit is a fractal, or the first row of one.
    const int64_t elements = matrix ? kLines * kLines : kLines;
    const int64_t inUb = elements * (out ? dst : src).elementBytes;
    const int64_t ubPitch = params.blockLen * inUb + (out ? params.dstGap : params.srcGap) * kBlock;
    const int64_t sumPitch = (params.blockLen + (out ? params.srcGap : params.dstGap)) * kSumFractal;
    const Footprint ofUb = Bytes(params.blockLen * inUb).Repeat(params.blockCount, ubPitch);
    const Footprint ofSums =
        Bytes(elements * 4).Repeat(params.blockLen, kSumFractal).Repeat(params.blockCount, sumPitch);
    core.Begin(PIPE_V)
        .Reads("src", src, out ? ofSums : ofUb, out ? kSumFractal : kBlock)
        .Writes("dst", dst, out ? ofUb : ofSums, out ? kBlock : kSumFractal);
    if (!core.Issue()) return;

    const SumConversion convert{src.type, dst.type, enhanced.isRelu,
                                scale ? reinterpret_cast<const char*>(&*scale) : nullptr, false};
    for (int64_t i = 0; i < params.blockCount; ++i) {
        for (int64_t unit = 0; unit < params.blockLen; ++unit) {
            const int64_t ub = i * ubPitch + unit * inUb, sums = i * sumPitch + unit * kSumFractal;
            const int64_t to = out ? ub : sums, from = out ? sums : ub;
            convert(core, core.Data(dst) + to, core.Data(src) + from, elements, 0);
            for (int64_t byte = 0; core.Tainted() && byte < elements * dst.elementBytes; ++byte)
                core.Shadow(dst)[to + byte] = core.Shadow(src)[from + byte / dst.elementBytes * 4];
        }
    }
}

} // namespace kukri::sim
