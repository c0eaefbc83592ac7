// Mmad: the operands leave their fractals, and the SIMD core multiplies them.
#include "kukri/sim/ascendc/mmad.hpp"

#include <limits>

#include "execute/product_shadows.hpp"
#include "execute/unit_flag.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri::sim {
namespace {

using simd::DType;

enum class Start { Zero, BiasTable, Previous };
enum class Form { Plain, Sparse, Scaled };

constexpr TypeSet kSmallFloats = kFp8 | kFp4;

struct Shape {
    int64_t m, n, k;
    int64_t depthBlocks;           // 32-byte blocks that hold K
    int64_t aLineStep, aDepthStep; // bytes between A's fractals
    bool sparse;

    int64_t StoredBlocks() const { return sparse ? CeilDiv(depthBlocks, 2) : depthBlocks; } // of B
};

void CheckOperands(Core& core, const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                   const AscendC::MmadParams& params, Form form)
{
    core.CheckMemory("dst", dst, {Memory::L0C});
    core.CheckMemory("a", a, {Memory::L0A});
    core.CheckMemory("b", b, {Memory::L0B});
    if (core.id.coupled && (a.type == Type::UInt8 || dst.type == Type::Half))
        core.Fail(Problem::Parameter, "the virtual NPU lacks this chip's uint8_t operands and half sums");
    core.CheckType("a", a, form == Form::Scaled ? kSmallFloats : core.generation.cubeTypes);
    core.CheckType("b", b, kFp8.Has(a.type) ? kFp8 : (kFp4.Has(a.type) ? kFp4 : TypeSet{a.type}));
    core.CheckType("dst", dst, {a.type == Type::Int8 || a.type == Type::Int4 ? Type::Int32 : Type::Float});
    if (bias != nullptr || params.cmatrixSource || params.unitFlag != 0 || params.kDirectionAlign)
        core.Require(Feature::MmadModes, "a bias, cmatrixSource, unitFlag and kDirectionAlign");
    if (params.kDirectionAlign && core.Has(Feature::ColumnsInL0A)) core.Lack("kDirectionAlign");
    if (params.disableGemv) core.Require(Feature::ColumnsInL0A, "disableGemv");
    if (form == Form::Scaled) core.CheckMultiple("k", params.k, 64);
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
char* Gather(Scratch& scratch, const char* src, int64_t lines, int64_t blocks, int64_t lineStep, int64_t depthStep,
             bool nibbles)
{
    const int64_t width = nibbles ? 2 * kBlock : kBlock;
    char* const rows = scratch.Reserve(lines * blocks * width);
    for (int64_t line = 0; line < lines; ++line) {
        const char* from = src + line / kLines * lineStep + line % kLines * kBlock;
        char* to = rows + line * blocks * width;
        for (int64_t block = 0; !nibbles && block < blocks; ++block)
            std::memcpy(to + block * kBlock, from + block * depthStep, kBlock);
        for (int64_t i = 0; nibbles && i < blocks * width; ++i)
            to[i] = LoadNibble(from + i / width * depthStep, i % width);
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
void SpoilPadding(const Core& core, const Operand& dst, const Shape& shape)
{
    const int64_t groupBytes = RoundUp(shape.m, kLines) * kSumRow;
    for (int64_t group = 0; shape.m % kLines != 0 && group < CeilDiv(shape.n, kLines); ++group) {
        core.Spoil(dst, group * groupBytes + shape.m * kSumRow, groupBytes - shape.m * kSumRow);
    }
    const int64_t used = shape.n % kLines * 4;
    for (int64_t row = 0; used > 0 && row < shape.m; ++row)
        core.Spoil(dst, shape.n / kLines * groupBytes + row * kSumRow + used, kSumRow - used);
}

void RoundToHf32(char* values, int64_t count, int fractionBits, bool tiesToZero)
{
    const uint32_t dropped = 23 - fractionBits, half = 1U << (dropped - 1);
    for (char* value = values; count-- > 0; value += 4) {
        const auto bits = Load<uint32_t>(value);
        if ((bits & 0x7F800000U) != 0x7F800000U)
            Store<uint32_t>(value, (bits + half - 1 + (tiesToZero ? 0 : bits >> dropped & 1U)) >> dropped << dropped);
    }
}

/// Both operands as plain lines along K, `pitch` bytes apart.
struct Lines {
    char *a, *b;
    int64_t pitch;
};

/// No other core can run on this thread before the multiply ends.
struct Workspace {
    Scratch a, b, compressed;
};

Lines Unpack(Workspace& space, const char* a, const char* b, const Shape& shape, bool nibbles)
{
    return {Gather(space.a, a, shape.m, shape.depthBlocks, shape.aLineStep, shape.aDepthStep, nibbles),
            Gather(shape.sparse ? space.compressed : space.b, b, shape.n, shape.StoredBlocks(), kFractal,
                   RoundUp(shape.n, kLines) * kBlock, nibbles),
            shape.depthBlocks * kBlock * (nibbles ? 2 : 1)};
}

/// Puts each pair of weights back among its four.
void Expand(Core& core, Workspace& space, Lines& lines, const Operand& b, const Shape& shape)
{
    const std::vector<uint8_t>& indices = core.state.cube.sparseIndices;
    if (indices.empty()) core.Fail(Problem::Parameter, "b must come from LoadDataWithSparse");
    const char* pairs = std::exchange(lines.b, space.b.Reserve(shape.n * lines.pitch));
    std::memset(lines.b, 0, shape.n * lines.pitch);
    for (int64_t col = 0; col < shape.n; ++col) {
        for (int64_t q = 0; q < shape.k / 2; ++q) {
            const uint64_t at = b.address + (q / kBlock * RoundUp(shape.n, kLines) + col) * kBlock + q % kBlock;
            const int64_t position = std::min<int64_t>(q % 2 + (indices[at / 4] >> at % 4 * 2 & 3), 3);
            lines.b[col * lines.pitch + q / 2 * 4 + position] += pairs[col * shape.StoredBlocks() * kBlock + q];
        }
    }
}

/// Lines of 8-bit or 4-bit floats as floats, times their MX scales if there are any.
char* Decode(Core& core, Scratch& scratch, const Operand& operand, const char* lines, int64_t count, int64_t pitch,
             int64_t k, bool scaled)
{
    constexpr int64_t kGroup = simd::Float8E8M0::kBlock;
    const BlockScales& scales = core.state.cube.blockScales[operand.memory == Memory::L0A ? 0 : 1];
    if (scaled && scales.codes.empty())
        core.Fail(Problem::Parameter, "its operands must come from the LoadData that takes scales");
    auto* const values = reinterpret_cast<float*>(scratch.Reserve(count * k * 4));
    for (int64_t line = 0; line < count; ++line) {
        for (int64_t group = 0; group < CeilDiv(k, kGroup); ++group) {
            const size_t at =
                operand.address / 16 + (line / kLines * (k / 64) + group / 2) * kBlock + line % kLines * 2 + group % 2;
            // Lines that pad a fractal need no scales, so a missing one gives NaN instead of a finding.
            const bool missing = scaled && (at >= scales.codes.size() || scales.shadows[at] != 0);
            const float scale = scaled ? simd::Float8E8M0{missing ? uint8_t{0xFF} : scales.codes[at]} : 1.0F;
            LoadSmallFloats(values + line * k + group * kGroup, lines + line * pitch, operand.type, group * kGroup,
                            std::min(kGroup, k - group * kGroup), scale);
        }
    }
    return reinterpret_cast<char*>(values);
}

void Multiply(char* l0c, bool accumulate, const Lines& lines, const Operand& operand, const Shape& shape)
{
    thread_local Scratch product;
    const int64_t ld = lines.pitch / operand.elementBytes;
    const bool integers = operand.elementBytes == 1;
    simd::GemmProblem problem{shape.m,
                              shape.n,
                              shape.k,
                              DTypeOf(operand.type),
                              integers ? DType::Int32 : DType::Float32,
                              {lines.a, ld, 1},
                              {lines.b, 1, ld},
                              nullptr,
                              l0c,
                              kLines};
    problem.cGroupStride = RoundUp(shape.m, kLines) * kLines;
    if (integers && accumulate) {
        // One product cannot overflow, but adding it can, and the cube saturates.
        const int64_t count = problem.cGroupStride * CeilDiv(shape.n, kLines);
        problem.c = product.Reserve(count * 4);
        simd::Gemm(problem, {1});
        return AddSaturating(reinterpret_cast<int32_t*>(l0c), static_cast<const int32_t*>(problem.c), count);
    }
    problem.accumulate = accumulate;
    simd::Gemm(problem, {1});
}

void Shade(Core& core, const Operand& dst, const Operand& a, const Operand& b, const Lines& data, bool accumulate,
           const Shape& shape)
{
    thread_local Workspace space;
    const Lines lines = Unpack(space, reinterpret_cast<const char*>(core.Shadow(a)),
                               reinterpret_cast<const char*>(core.Shadow(b)), shape, false);
    const int64_t bytes = HasFourBits(a.type) ? shape.k / 2 : shape.k * a.elementBytes;
    const bool zerosCancel = a.type == Type::Int8 && !shape.sparse;
    const ShadowLines rows{lines.a, zerosCancel ? data.a : nullptr, shape.m, lines.pitch, bytes};
    const ShadowLines cols{lines.b, zerosCancel ? data.b : nullptr, shape.n, shape.StoredBlocks() * kBlock,
                           shape.sparse ? bytes / 2 : bytes};
    const std::vector<uint8_t> ofRows = ShadowOfEachLine(core, rows, cols);
    const std::vector<uint8_t> ofCols = ShadowOfEachLine(core, cols, rows);
    uint8_t* const shadows = core.Shadow(dst);
    for (int64_t col = 0; col < shape.n; ++col) {
        uint8_t* shadow = shadows + (col / kLines * RoundUp(shape.m, kLines) * kLines + col % kLines) * 4;
        for (int64_t row = 0; row < shape.m; ++row, shadow += kSumRow) {
            std::memset(shadow, std::max({ofRows[row], ofCols[col], accumulate ? core.Derive(*shadow) : uint8_t{0}}),
                        4);
        }
    }
}

void Run(Core& core, const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
         const AscendC::MmadParams& params, Form form)
{
    CheckOperands(core, dst, a, b, bias, params, form);
    if (params.m == 0 || params.n == 0 || params.k == 0) return;

    const int64_t blocks = CeilDiv(params.k, PerBlock(a));
    const bool padsDepth = a.type == Type::Float && params.kDirectionAlign;
    // With one row, the cube reads A as a plain vector.
    const bool sparse = form == Form::Sparse, gemv = params.m == 1 && !sparse && !params.disableGemv;
    const bool inColumns = core.Has(Feature::ColumnsInL0A);
    const int64_t lineStep = inColumns ? kFractal : (padsDepth ? RoundUp(blocks, 2) : blocks) * kFractal;
    const int64_t depthStep = gemv ? kBlock : (inColumns ? CeilDiv(params.m, kLines) : 1) * kFractal;
    const Shape shape{params.m, params.n, params.k, blocks, lineStep, depthStep, sparse};
    const Start start = StartOf(bias, params);
    const Operand table = bias != nullptr ? *bias : Operand{Memory::BT, dst.type, 4, 0, LargestOf(Memory::BT)};
    const Footprint result = Bytes(CeilDiv(shape.m, kLines) * CeilDiv(shape.n, kLines) * kSumFractal);
    const Footprint left = Bytes(blocks * depthStep).Repeat(gemv || inColumns ? 1 : CeilDiv(shape.m, kLines), lineStep);
    const uint32_t alignment = form == Form::Scaled && kFp8.Has(a.type) ? 2 * kFractal : kFractal;

    Instruction& instruction =
        core.Begin(PIPE_M)
            .Reads("a", a, left, alignment)
            .Reads("b", b, Bytes(shape.StoredBlocks() * RoundUp(shape.n, kLines) * kBlock), alignment);
    if (start == Start::BiasTable) instruction.Reads("bias", table, Bytes(shape.n * 4), kSumRow);
    if (start == Start::Previous) instruction.Reads("dst", dst, result, kSumFractal);
    instruction.Writes("dst", dst, result, kSumFractal).interlocked = shape.m / kLines * (shape.n / kLines) >= 10;
    instruction.effort.product = {params.m, params.n, params.k, static_cast<int32_t>(WidthOf(a)), core.state.cube.hf32,
                                  sparse};
    if (!IssueWithUnitFlag(core, instruction, params.unitFlag)) return;

    thread_local Workspace space;
    Lines lines = Unpack(space, core.Data(a), core.Data(b), shape, a.type == Type::Int4);
    if (sparse) Expand(core, space, lines, b, shape);
    if (const CubeRegisters& registers = core.state.cube; registers.hf32 && a.type == Type::Float) {
        RoundToHf32(lines.a, shape.m * lines.pitch / 4, inColumns ? 10 : 11, registers.hf32TiesToZero);
        RoundToHf32(lines.b, shape.n * lines.pitch / 4, inColumns ? 10 : 11, registers.hf32TiesToZero);
    }
    Operand multiplied = a;
    if (kSmallFloats.Has(a.type)) {
        thread_local Workspace decoded;
        lines = {Decode(core, decoded.a, a, lines.a, shape.m, lines.pitch, shape.k, form == Form::Scaled),
                 Decode(core, decoded.b, b, lines.b, shape.n, lines.pitch, shape.k, form == Form::Scaled), shape.k * 4};
        multiplied = {a.memory, Type::Float, 4};
    }
    if (start == Start::BiasTable)
        core.Move(dst, table, [&](char* to, const char* from) { SpreadBias(to, from, shape); });
    Multiply(core.Data(dst), start != Start::Zero, lines, multiplied, shape);
    if (core.Tainted()) Shade(core, dst, a, b, lines, start != Start::Zero, shape);
    SpoilPadding(core, dst, shape);
}

} // namespace

void cube::Mmad(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                const AscendC::MmadParams& params)
{
    Core& core = Enter("Mmad");
    if (core.OnCube()) Run(core, dst, a, b, bias, params, Form::Plain);
}

void cube::MmadScaled(const Operand& dst, const Operand& a, const Operand& b, const Operand* bias,
                      const AscendC::MmadParams& params)
{
    Core& core = Enter("MmadMx");
    core.Require(Feature::BlockScales, "the MX formats");
    if (core.OnCube()) Run(core, dst, a, b, bias, params, Form::Scaled);
}

void cube::MmadSparse(const Operand& dst, const Operand& a, const Operand& b, const AscendC::MmadParams& params)
{
    Core& core = Enter("MmadWithSparse");
    if (!core.OnCube()) return;
    core.CheckType("a", a, {Type::Int8});
    core.CheckMultiple("k", params.k, 4);
    AscendC::MmadParams plain = params;
    plain.isBias = false;
    Run(core, dst, a, b, nullptr, plain, Form::Sparse);
}

} // namespace kukri::sim

void AscendC::SetHF32Mode(bool on) { kukri::sim::Enter("SetHF32Mode").state.cube.hf32 = on; }
void AscendC::SetHF32TransMode(bool tiesToZero)
{
    kukri::sim::Enter("SetHF32TransMode").state.cube.hf32TiesToZero = tiesToZero;
}
