// Transposes within UB.
#include "kukri/sim/ascendc/vector/transpose.hpp"

#include "execute/vector/overlap.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim::vec {
namespace {

using AscendC::TransposeType;

constexpr int kList = AscendC::NCHW_CONV_ADDR_LIST_SIZE;
constexpr TypeSet kTransposable = kBytes | kShorts | kInts | kFloats;

template <class T>
void TransposeMatrix(char* dst, const char* src, int64_t rows, int64_t cols)
{
    for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < cols; ++j)
            Store(dst + (j * rows + i) * sizeof(T), Load<T>(src + (i * cols + j) * sizeof(T)));
    }
}

void TransposeMatrix(char* dst, const char* src, int64_t rows, int64_t cols, int64_t size)
{
    (size == 1 ? TransposeMatrix<uint8_t> : (size == 2 ? TransposeMatrix<uint16_t> : TransposeMatrix<uint32_t>))(
        dst, src, rows, cols);
}

} // namespace

void Transpose(const Operand& dst, const Operand& src, const Operand& tmp, const AscendC::TransposeParamsExt& params)
{
    Core& core = Enter("Transpose");
    if (!core.OnVector() || params.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
    core.CheckMemory("dst", dst, {Memory::UB});
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckRange("transposeType", static_cast<int>(params.transposeType), 10, 12);
    if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        core.CheckType("src", src, kShorts | TypeSet{Type::Half});
        core.CheckRange("hSize", params.hSize, kLines, kLines);
        core.CheckRange("wSize", params.wSize, kLines, kLines);
        core.Begin(PIPE_V).Reads("src", src, Bytes(kFractal), kBlock).Writes("dst", dst, Bytes(kFractal), kBlock);
        if (!(dst.address == src.address ? core.Issue() : IssueDisjoint(core))) return;
        return core.Move(dst, src, [](char* to, const char* from) {
            TransposeMatrix<uint16_t>(to, std::string(from, kFractal).data(), kLines, kLines);
        });
    }

    const int64_t size = src.elementBytes;
    const int64_t channels = params.cSize;
    const int64_t pixels = int64_t{params.hSize} * params.wSize;
    const bool toPixels = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    core.CheckMemory("tmp", tmp, {Memory::UB});
    core.CheckType("src", src, kTransposable);
    core.CheckRange("cSize", channels, 0, 4095);
    core.CheckRange("hSize * wSize", pixels, 0, 4095);
    core.CheckMultiple("hSize * wSize", pixels, kBlock / size);
    const int64_t image = channels * pixels * size;
    if (image * params.nSize == 0) return;
    core.Begin(PIPE_V)
        .Reads("src", src, Bytes(params.nSize * image), kBlock)
        .Writes("dst", dst, Bytes(params.nSize * image), kBlock)
        .Writes("tmp", tmp, Bytes((toPixels ? channels + 2 : 2 * channels + 1) * kBlock * (size == 1 ? 32 : 16)),
                kBlock);
    if (!IssueDisjoint(core)) return;
    core.Move(dst, src, [&](char* to, const char* from) {
        for (int64_t n = 0; n < params.nSize; ++n)
            TransposeMatrix(to + n * image, from + n * image, toPixels ? channels : pixels,
                            toPixels ? pixels : channels, size);
    });
}

void TransposeBlocks(const Operand dst[16], const Operand src[16], const AscendC::TransDataTo5HDParams& params)
{
    Core& core = Enter("TransDataTo5HD");
    if (!core.OnVector() || params.repeatTimes == 0) return;
    core.CheckType("src", src[0], kTransposable);
    const int64_t size = src[0].elementBytes;
    const int64_t line = size == 1 ? kBlock / 2 : kBlock;
    // A single repeat applies the strides once.
    const int64_t skip = params.repeatTimes == 1 ? 1 : 0;
    const int64_t from = skip * params.srcRepStride * kBlock + (size == 1 && params.srcHighHalf ? line : 0);
    const int64_t to = skip * params.dstRepStride * kBlock + (size == 1 && params.dstHighHalf ? line : 0);
    Instruction& instruction = core.Begin(PIPE_V);
    for (int i = 0; i < kList; ++i) {
        core.CheckMemory("src", src[i], {Memory::UB});
        core.CheckMemory("dst", dst[i], {Memory::UB});
        instruction
            .Reads("src", src[i], Bytes(line).Repeat(params.repeatTimes, params.srcRepStride * kBlock).At(from), kBlock)
            .Writes("dst", dst[i], Bytes(line).Repeat(params.repeatTimes, params.dstRepStride * kBlock).At(to), kBlock);
    }
    if (!core.Issue()) return;

    const Operand ub{Memory::UB};
    core.Move(ub, ub, [&](char* target, const char* source) {
        for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
            char before[kFractal];
            char after[kFractal];
            for (int i = 0; i < kList; ++i)
                std::memcpy(before + i * line, source + src[i].address + from + repeat * params.srcRepStride * kBlock,
                            line);
            TransposeMatrix(after, before, kList, line / size, size);
            for (int i = 0; i < kList; ++i)
                std::memcpy(target + dst[i].address + to + repeat * params.dstRepStride * kBlock, after + i * line,
                            line);
        }
    });
}

void ReadAddressList(uint64_t addresses[16], const Operand& list)
{
    Core& core = Enter("TransDataTo5HD");
    if (!core.OnVector()) return;
    core.CheckMemory("the list", list, {Memory::UB});
    core.Begin(PIPE_V).Reads("the list", list, Bytes(kList * sizeof(uint64_t)), kBlock);
    if (!core.Issue()) core.recorder->NeedData();
    std::memcpy(addresses, core.Data(list), kList * sizeof(uint64_t));
}

} // namespace kukri::sim::vec
