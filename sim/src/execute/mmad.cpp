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

/// Copies the blocks of `lines` lines of K values into plain rows. int4 becomes int8.
template <class Locate>
void Gather(std::vector<char>& rows, const char* src, int64_t lines, int64_t blocks, bool nibbles, const Locate& locate)
{
    rows.resize(std::max<size_t>(rows.size(), lines * blocks * kBlock * (nibbles ? 2 : 1)));
    char* to = rows.data();
    for (int64_t line = 0; line < lines; ++line) {
        for (int64_t block = 0; block < blocks; ++block) {
            const char* from = src + locate(line, block);
            if (!nibbles) {
                std::memcpy(to, from, kBlock);
                to += kBlock;
                continue;
            }
            for (int i = 0; i < 2 * kBlock; ++i) *to++ = int4b_t(from[i / 2] >> (i % 2 * 4));
        }
    }
}

float Add(float a, float b) { return a + b; }

int32_t Add(int32_t a, int32_t b)
{
    using Limits = std::numeric_limits<int32_t>;
    const auto sum = static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
    const int32_t saturated = a < 0 ? Limits::min() : Limits::max();
    return ((a ^ sum) & (b ^ sum)) < 0 ? saturated : sum;
}

/// L0C = start + product, where the product is row-major and padded to whole fractals' width.
template <class T>
void Accumulate(char* l0c, const char* productBytes, const Shape& shape, Start start, const char* table)
{
    const int64_t width = RoundUp(shape.n, kLines);
    for (int64_t col = 0; col < shape.n; col += kLines) {
        T* sums = reinterpret_cast<T*>(l0c) + col * RoundUp(shape.m, kLines);
        const T* product = reinterpret_cast<const T*>(productBytes) + col;
        T first[kLines] = {};
        if (start == Start::BiasTable)
            std::memcpy(first, table + col * sizeof(T), std::min(kLines, shape.n - col) * sizeof(T));
        for (int64_t row = 0; row < shape.m; ++row, sums += kLines, product += width + kLines) {
            T line[kLines];
            std::memcpy(line, start == Start::Previous ? sums : first, sizeof line);
            for (int64_t j = 0; j < kLines; ++j) line[j] = Add(line[j], product[j]);
            std::memcpy(sums, line, sizeof line);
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

/// Returns the row-major product, whose rows are one fractal longer than n rounded up.
const char* Multiply(const char* a, const char* b, const Operand& operand, const Shape& shape)
{
    // No other core can run on this thread before the result is used.
    thread_local std::vector<char> aRows;
    thread_local std::vector<char> bColumns;
    thread_local std::vector<char> product;
    const bool nibbles = operand.type == Type::Int4;
    Gather(aRows, a, shape.m, shape.depthBlocks, nibbles, [&](int64_t row, int64_t block) {
        // With one row, the cube reads A as a plain vector.
        return shape.m == 1 ? block * kBlock : (row / kLines * shape.aPitch + block) * kFractal + row % kLines * kBlock;
    });
    Gather(bColumns, b, shape.n, shape.depthBlocks, nibbles,
           [&](int64_t col, int64_t block) { return (block * RoundUp(shape.n, kLines) + col) * kBlock; });

    const int64_t ld = shape.depthBlocks * PerBlock(operand);
    simd::GemmProblem problem{
        shape.m, shape.n, shape.k, DType::Int8, DType::Int32, {aRows.data(), ld, 1}, {bColumns.data(), 1, ld}};
    if (operand.elementBytes > 1) {
        problem.input = operand.type == Type::Half ? DType::Float16
                                                   : (operand.type == Type::Float ? DType::Float32 : DType::BFloat16);
        problem.output = DType::Float32;
    }
    problem.ldc = RoundUp(shape.n, kLines) + kLines;
    product.resize(std::max<size_t>(product.size(), shape.m * problem.ldc * 4 + kSumRow));
    problem.c = product.data() + (-reinterpret_cast<uintptr_t>(product.data()) % kSumRow);
    simd::Gemm(problem, {1});
    return static_cast<const char*>(problem.c);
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

    const char* product = Multiply(core.Data(a), core.Data(b), a, shape);
    (dst.type == Type::Float ? Accumulate<float> : Accumulate<int32_t>)(core.Data(dst), product, shape, start,
                                                                        core.Data(table));
    PoisonPadding(core.Data(dst), shape);
}

} // namespace kukri::sim
