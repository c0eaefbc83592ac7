// Mmad: the operands leave their fractals, and the SIMD core multiplies them.
#include "kukri/sim/ascendc/mmad.hpp"

#include <limits>

#include "execute/unit_flag.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri::sim {
namespace {

using simd::DType;

enum class Start { Zero, BiasTable, Previous };

struct Shape {
    int64_t m, n, k;
    int64_t depthBlocks; // 32-byte blocks that hold K
    int64_t aPitch;      // fractals in a row of A's fractals
};

void CheckOperands(Core& core, const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                   const AscendC::MmadParams& params)
{
    core.CheckMemory("dst", dst, {Memory::L0C});
    core.CheckMemory("a", a, {Memory::L0A});
    core.CheckMemory("b", b, {Memory::L0B});
    core.CheckType("a", a, {Type::Half, Type::BFloat16, Type::Float, Type::Int8, Type::Int4});
    core.CheckType("b", b, {a.type});
    core.CheckType("dst", dst, {a.elementBytes == 1 ? Type::Int32 : Type::Float});
    if (bias != nullptr) {
        if (a.type == Type::Int4) core.Fail(Problem::Parameter, "int4b_t operands take no bias");
        core.CheckMemory("bias", *bias, {Memory::BT, Memory::L0C});
        core.CheckType("bias", *bias, {dst.type});
    }
    core.CheckRange("m", params.m, 0, 4095);
    core.CheckRange("n", params.n, 0, 4095);
    core.CheckRange("k", params.k, 0, 4095);
    if (a.type == Type::Int4) core.CheckMultiple("k", params.k, 2);
    CheckUnitFlag(core, params.unitFlag);
}

Start StartOf(const Operand* bias, const AscendC::MmadParams& params)
{
    if (bias == nullptr) {
        if (params.cmatrixInitVal && !params.isBias) return Start::Zero;
        return params.cmatrixSource ? Start::BiasTable : Start::Previous;
    }
    if (params.cmatrixInitVal) return Start::Zero;
    return bias->memory == Memory::BT ? Start::BiasTable : Start::Previous;
}

/// Memory aligned to a cache line, which grows as needed.
class Scratch {
public:
    char* Reserve(int64_t bytes)
    {
        lines_.resize(std::max<size_t>(lines_.size(), CeilDiv(bytes, sizeof(Line))));
        return lines_.data()->bytes;
    }

private:
    struct alignas(64) Line {
        char bytes[64];
    };
    std::vector<Line> lines_;
};

/// Turns fractals into plain lines of K values, and int4 into int8. Steps are bytes between fractals.
const char* Gather(Scratch& scratch, const char* src, int64_t lines, int64_t blocks, int64_t lineStep,
                   int64_t depthStep, bool nibbles)
{
    const int64_t width = nibbles ? 2 * kBlock : kBlock;
    char* const rows = scratch.Reserve(lines * blocks * width);
    for (int64_t line = 0; line < lines; ++line) {
        const char* from = src + line / kLines * lineStep + line % kLines * kBlock;
        char* to = rows + line * blocks * width;
        for (int64_t block = 0; !nibbles && block < blocks; ++block)
            std::memcpy(to + block * kBlock, from + block * depthStep, kBlock);
        for (int64_t i = 0; nibbles && i < blocks * width; ++i)
            to[i] = int4b_t(from[i / width * depthStep + i % width / 2] >> (i % 2 * 4));
    }
    return rows;
}

void AddSaturating(int32_t* sums, const int32_t* terms, int64_t count)
{
    using Limits = std::numeric_limits<int32_t>;
    for (int64_t i = 0; i < count; ++i) {
        const auto sum = static_cast<int32_t>(static_cast<uint32_t>(sums[i]) + static_cast<uint32_t>(terms[i]));
        const int32_t saturated = sums[i] < 0 ? Limits::min() : Limits::max();
        sums[i] = ((sums[i] ^ sum) & (terms[i] ^ sum)) < 0 ? saturated : sum;
    }
}

void SpreadBias(char* l0c, const char* table, const Shape& shape)
{
    for (int64_t col = 0; col < shape.n; col += kLines) {
        for (int64_t row = 0; row < shape.m; ++row) {
            std::memcpy(l0c + (col * RoundUp(shape.m, kLines) + row * kLines) * 4, table + col * 4, kSumRow);
        }
    }
}

/// The padding of the result's fractals is unspecified.
void PoisonPadding(char* l0c, const Shape& shape)
{
    const int64_t groupBytes = RoundUp(shape.m, kLines) * kSumRow;
    for (int64_t group = 0; group < CeilDiv(shape.n, kLines); ++group) {
        std::memset(l0c + group * groupBytes + shape.m * kSumRow, kPoison, groupBytes - shape.m * kSumRow);
    }
    const int64_t used = shape.n % kLines * 4;
    for (int64_t row = 0; used > 0 && row < shape.m; ++row) {
        std::memset(l0c + shape.n / kLines * groupBytes + row * kSumRow + used, kPoison, kSumRow - used);
    }
}

void Multiply(char* l0c, bool accumulate, const char* a, const char* b, const Operand& operand, const Shape& shape)
{
    // No other core can run on this thread before the multiply ends.
    thread_local Scratch aRows;
    thread_local Scratch bColumns;
    thread_local Scratch product;
    const bool nibbles = operand.type == Type::Int4;
    // With one row, the cube reads A as a plain vector.
    a = Gather(aRows, a, shape.m, shape.depthBlocks, shape.aPitch * kFractal, shape.m == 1 ? kBlock : kFractal,
               nibbles);
    b = Gather(bColumns, b, shape.n, shape.depthBlocks, kFractal, RoundUp(shape.n, kLines) * kBlock, nibbles);

    const int64_t ld = shape.depthBlocks * PerBlock(operand);
    simd::GemmProblem problem{shape.m,    shape.n,    shape.k, DType::Int8, DType::Int32,
                              {a, ld, 1}, {b, 1, ld}, nullptr, l0c,         kLines};
    problem.cGroupStride = RoundUp(shape.m, kLines) * kLines;
    if (operand.elementBytes > 1) {
        problem.input = operand.type == Type::Half ? DType::Float16 : DType::BFloat16;
        if (operand.type == Type::Float) problem.input = DType::Float32;
        problem.output = DType::Float32;
        problem.accumulate = accumulate;
    } else if (accumulate) {
        // One product cannot overflow, but adding it can, and the cube saturates.
        const int64_t count = problem.cGroupStride * CeilDiv(shape.n, kLines);
        problem.c = product.Reserve(count * 4);
        simd::Gemm(problem, {1});
        return AddSaturating(reinterpret_cast<int32_t*>(l0c), static_cast<const int32_t*>(problem.c), count);
    }
    simd::Gemm(problem, {1});
}

} // namespace

void Mmad(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
          const AscendC::MmadParams& params)
{
    Core& core = Enter("Mmad");
    if (!core.id.cube) return;
    CheckOperands(core, dst, a, b, bias, params);
    if (params.m == 0 || params.n == 0 || params.k == 0) return;

    const int64_t blocks = CeilDiv(params.k, PerBlock(a));
    const bool padsDepth = a.type == Type::Float && params.kDirectionAlign;
    const Shape shape{params.m, params.n, params.k, blocks, padsDepth ? RoundUp(blocks, 2) : blocks};
    const Start start = StartOf(bias, params);
    const Operand table = bias != nullptr ? *bias : Operand{Memory::BT, dst.type, 4, 0, CapacityOf(Memory::BT)};
    const Footprint result = Bytes(CeilDiv(shape.m, kLines) * CeilDiv(shape.n, kLines) * kSumFractal);
    const Footprint left = shape.m == 1
                               ? Bytes(blocks * kBlock)
                               : Bytes(blocks * kFractal).Repeat(CeilDiv(shape.m, kLines), shape.aPitch * kFractal);

    Instruction& instruction = core.Begin(PIPE_M)
                                   .Reads("a", a, left, kFractal)
                                   .Reads("b", b, Bytes(blocks * RoundUp(shape.n, kLines) * kBlock), kFractal);
    if (start == Start::BiasTable) instruction.Reads("bias", table, Bytes(shape.n * 4), kSumRow);
    if (start == Start::Previous) instruction.Reads("dst", dst, result, kSumFractal);
    instruction.Writes("dst", dst, result, kSumFractal).unitFlag = params.unitFlag;
    core.Issue();
    PassUnitFlags(core, params.unitFlag, false, dst, result);

    if (start == Start::BiasTable) SpreadBias(core.Data(dst), core.Data(table), shape);
    Multiply(core.Data(dst), start != Start::Zero, core.Data(a), core.Data(b), a, shape);
    PoisonPadding(core.Data(dst), shape);
}

} // namespace kukri::sim
