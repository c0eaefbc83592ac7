// The Matmul object. The core that calls it computes the product on the SIMD core, between two full barriers.
#include "kukri/sim/high_level/matmul.hpp"

#include "execute/convert.hpp"
#include "execute/flags.hpp"
#include "execute/high_level/matmul_schedule.hpp"
#include "execute/product_shadows.hpp"
#include "execute/store.hpp"
#include "kukri/simd/elementwise.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri::sim {

// The driver looks for these two in a kernel, to see which cores it needs.
void cube::OfferMatmul() { Enter("REGIST_MATMUL_OBJ"); }
void vec::RequestMatmul() { Enter("REGIST_MATMUL_OBJ"); }

namespace matmul {
namespace {

Type SumTypeOf(const Object& object) { return IsFloating(object.a.operand.type) ? Type::Float : Type::Int32; }

/// The timing model sees the schedule instead of these instructions.
Instruction& BeginUntimed(Core& core, pipe_t pipe, Instruction::Kind kind = Instruction::Kind::Work)
{
    Instruction& instruction = core.Begin(pipe, kind);
    instruction.timed = false;
    return instruction;
}

void Fence(Core& core)
{
    BeginUntimed(core, PIPE_ALL, Instruction::Kind::Barrier);
    core.Issue();
}

void CheckOperands(Core& core, const Object& object)
{
    const TCubeTiling& tiling = object.tiling;
    if (!object.initialized)
        core.Fail(Problem::Parameter, "the object has no tiling: pass one to REGIST_MATMUL_OBJ or Init");
    core.CheckType("A", object.a.operand, kFloats | TypeSet{Type::BFloat16, Type::Int8, Type::Int4});
    core.CheckType("B", object.b.operand, {object.a.operand.type});
    for (const Matrix* matrix : {&object.a, &object.b}) {
        const char* role = matrix == &object.a ? "A" : "B";
        core.CheckMemory(role, matrix->operand, {Memory::GM, Memory::UB});
        if (matrix->transposed && !matrix->transposable)
            core.Fail(Problem::Parameter, role, " is transposed, which its MatmulType must allow");
        if (matrix->format != CubeFormat::ND && matrix->format != CubeFormat::NZ &&
            matrix->format != CubeFormat::VECTOR) {
            core.Fail(Problem::Parameter, role, " must be in ND, NZ or VECTOR format");
        }
    }
    if (object.bias.memory != Memory::None) {
        core.CheckType("the bias", object.bias, SumTypeOf(object) == Type::Float ? kFloats : TypeSet{Type::Int32});
        if (tiling.isBias == 0) core.Flag(Problem::Parameter, "there is a bias, but the tiling's isBias is 0");
    }
    core.CheckRange("singleCoreM", tiling.singleCoreM, 0, INT32_MAX);
    core.CheckRange("singleCoreN", tiling.singleCoreN, 0, INT32_MAX);
    core.CheckRange("singleCoreK", tiling.singleCoreK, 0, INT32_MAX);
}

/// A part of an operand, as the matrix that is stored.
struct Panel {
    Panel(Core& core, const Object& object, bool left, Span lines)
        : matrix(left ? object.a : object.b),
          depthRunsAlongRows(left != matrix.transposed),
          count(lines.count),
          depth(object.tiling.singleCoreK)
    {
        const TCubeTiling& tiling = object.tiling;
        const bool global = matrix.operand.memory == Memory::GM;
        const int64_t allLines =
            left ? (global ? tiling.M : tiling.singleCoreM) : (global ? tiling.N : tiling.singleCoreN);
        const int64_t allDepth = global ? (left ? tiling.Ka : tiling.Kb) : depth;
        const int64_t pitch = depthRunsAlongRows ? allDepth : allLines;
        if (global && matrix.format == CubeFormat::ND && !object.longRows)
            core.CheckRange("a row's length, without intrinsicsCheck,", pitch, 0, 65535);
        layout = {matrix.operand, matrix.format == CubeFormat::NZ ? PerBlock(matrix.operand) : 0,
                  matrix.format == CubeFormat::NZ ? RoundUp(depthRunsAlongRows ? allLines : allDepth, kLines) : pitch};
        rows = depthRunsAlongRows ? lines : Span{0, depth};
        cols = depthRunsAlongRows ? Span{0, depth} : lines;
    }

    /// Copies it, or its shadows, into lines along K. An int4 element takes a byte.
    std::vector<char> Lines(const char* base, bool shadows) const
    {
        const int64_t size = matrix.operand.elementBytes;
        std::vector<char> lines(count * depth * size);
        for (int64_t i = 0; i < rows.count; ++i) {
            for (int64_t j = 0; j < cols.count; ++j) {
                const int64_t index = layout.Index(rows.first + i, cols.first + j);
                char* const to = &lines[(depthRunsAlongRows ? i * depth + j : j * depth + i) * size];
                if (matrix.operand.type == Type::Int4) {
                    *to = shadows ? base[index / 2] : LoadNibble(base, index);
                } else {
                    std::memcpy(to, base + index * size, size);
                }
            }
        }
        return lines;
    }

    /// With strides for (line, depth).
    simd::MatrixRef View(const Core& core, std::vector<char>& storage) const
    {
        const char* data = core.Data(matrix.operand);
        if (layout.group == 0 && matrix.operand.type != Type::Int4) {
            const char* start = data + layout.Index(rows.first, cols.first) * matrix.operand.elementBytes;
            return {start, depthRunsAlongRows ? layout.pitch : 1, depthRunsAlongRows ? 1 : layout.pitch};
        }
        storage = Lines(data, false);
        return {storage.data(), depth, 1};
    }

    const Matrix& matrix;
    bool depthRunsAlongRows;
    int64_t count, depth;
    Layout layout{};
    Span rows{}, cols{};
};

void Shade(Core& core, ProductTile& tile, const Panel& a, const Panel& b, const Operand& bias, int64_t firstCol)
{
    const int64_t bytes = a.depth * a.matrix.operand.elementBytes;
    const std::vector<char> left = a.Lines(reinterpret_cast<char*>(core.Shadow(a.matrix.operand)), true);
    const std::vector<char> right = b.Lines(reinterpret_cast<char*>(core.Shadow(b.matrix.operand)), true);
    const ShadowLines rows{left.data(), nullptr, tile.rows, bytes, bytes};
    const ShadowLines cols{right.data(), nullptr, tile.cols, bytes, bytes};
    const std::vector<uint8_t> ofRows = ShadowOfEachLine(core, rows, cols);
    const std::vector<uint8_t> ofCols = ShadowOfEachLine(core, cols, rows);
    tile.shadows.resize(tile.sums.size());
    for (int64_t j = 0; j < tile.cols; ++j) {
        const uint8_t ofBias =
            bias.memory == Memory::None ? 0 : core.Derive(core.Shadow(bias)[(firstCol + j) * bias.elementBytes]);
        for (int64_t i = 0; i < tile.rows; ++i)
            tile.shadows[i * tile.cols + j] = std::max({tile.shadows[i * tile.cols + j], ofRows[i], ofCols[j], ofBias});
    }
}

void Add(Type type, uint32_t* sums, const uint32_t* terms, int64_t count)
{
    if (type == Type::Int32) return void(std::transform(sums, sums + count, terms, sums, std::plus<>()));
    Apply(simd::BinaryOp::Add, reinterpret_cast<float*>(sums), reinterpret_cast<float*>(sums),
          reinterpret_cast<const float*>(terms), count);
}

void Compute(Core& core, const Object& object, ProductTile& tile, Span rows, Span cols, bool accumulate)
{
    const Panel a(core, object, true, rows);
    const Panel b(core, object, false, cols);
    const Operand& bias = object.bias;
    const bool biased = bias.memory != Memory::None;
    Fence(core);
    Instruction& instruction = BeginUntimed(core, PIPE_MTE2);
    a.layout.Record(instruction, "A", a.rows, a.cols, false);
    b.layout.Record(instruction, "B", b.rows, b.cols, false);
    if (biased)
        instruction.Reads("the bias", bias, Bytes(cols.count * bias.elementBytes).At(cols.first * bias.elementBytes),
                          1);
    const bool computes = core.Issue();

    ProductTile before = std::exchange(tile, {rows.count, cols.count, {}, {}});
    if (!computes) return;
    tile.sums.resize(rows.count * cols.count);
    std::vector<char> left, right;
    const simd::MatrixRef columns = b.View(core, right);
    simd::Gemm({rows.count,
                cols.count,
                a.depth,
                DTypeOf(object.a.operand.type),
                DTypeOf(SumTypeOf(object)),
                a.View(core, left),
                {columns.data, columns.colStride, columns.rowStride},
                nullptr,
                tile.sums.data(),
                cols.count},
               {1});
    if (accumulate) {
        if (before.rows != tile.rows || before.cols != tile.cols)
            core.Fail(Problem::Parameter, "enPartialSum needs an earlier tile of the same shape");
        Add(SumTypeOf(object), tile.sums.data(), before.sums.data(), before.sums.size());
        tile.shadows = std::move(before.shadows);
    } else if (biased) {
        std::vector<uint32_t> shifts(cols.count);
        simd::Widen(shifts.data(), core.Data(bias) + cols.first * bias.elementBytes, DTypeOf(bias.type), cols.count);
        for (int64_t i = 0; i < rows.count; ++i)
            Add(SumTypeOf(object), &tile.sums[i * cols.count], shifts.data(), cols.count);
    }
    if (core.Tainted()) Shade(core, tile, a, b, bias, cols.first);
    Fence(core);
}

void CheckResult(Core& core, const Object& object, const Operand& c, uint8_t atomic)
{
    core.CheckMemory("C", c, {Memory::GM, Memory::UB});
    core.CheckRange("enAtomic", atomic, 0, 3);
    const bool integers = SumTypeOf(object) == Type::Int32;
    core.CheckType(
        "C", c,
        integers ? TypeSet{Type::Int32, Type::Half, Type::Int8} : kFloats | TypeSet{Type::BFloat16, Type::Int8});
    if (!object.scaled && (c.type == Type::Int8 || (integers && c.type == Type::Half))) {
        core.Fail(Problem::Parameter, "this type of C needs an earlier SetQuantScalar or SetQuantVector");
    }
}

/// With `alone`, C is that one tile.
Layout LayoutOfC(const Object& object, const Operand& c, std::optional<std::pair<int64_t, int64_t>> alone)
{
    const TCubeTiling& tiling = object.tiling;
    const bool global = c.memory == Memory::GM;
    const auto [height, width] = alone.value_or(
        std::pair<int64_t, int64_t>(global ? tiling.M : tiling.singleCoreM,
                                    object.cPitch != 0 ? object.cPitch : (global ? tiling.N : tiling.singleCoreN)));
    if (object.cFormat == CubeFormat::NZ)
        return {c, c.elementBytes == 1 ? kBlock : kLines, global ? height : RoundUp(height, kLines)};
    return {c, 0, object.cFormat == CubeFormat::ND_ALIGN ? RoundUp(width, PerBlock(c)) : width};
}

/// `firstCol` is the tile's place in the product, and `rows` and `cols` its place in the layout.
void StoreTile(Core& core, const Object& object, const ProductTile& tile, const Layout& layout, Span rows, Span cols,
               int64_t firstCol, uint8_t atomic)
{
    const Operand& c = layout.operand;
    CheckResult(core, object, c, atomic);
    const bool scaled =
        object.scaled && (c.type == Type::Int8 || (c.type == Type::Half && SumTypeOf(object) == Type::Int32));
    const bool perColumn = scaled && object.scales.memory != Memory::None;

    const AtomicMode outer = std::exchange(core.state.atomic, {static_cast<AtomicOp>(atomic), c.type});
    Fence(core);
    Instruction& instruction = BeginUntimed(core, PIPE_MTE3);
    if (perColumn) instruction.Reads("the scales", object.scales, Bytes(cols.count * 8).At(firstCol * 8), 1);
    layout.Record(instruction, "C", rows, cols, true);
    if (!core.Issue() || tile.sums.empty()) return void(core.state.atomic = outer);
    if (!tile.shadows.empty()) core.Taint();

    const SumConversion convert{
        SumTypeOf(object), c.type, false,
        perColumn ? core.Data(object.scales) : (scaled ? reinterpret_cast<const char*>(&object.scale) : nullptr),
        perColumn};
    const Storer store(core, c);
    const int64_t size = c.elementBytes;
    std::vector<char> values(cols.count * size);
    std::vector<uint8_t> shadows(values.size());
    for (int64_t i = 0; i < rows.count; ++i) {
        convert(core, values.data(), reinterpret_cast<const char*>(&tile.sums[i * tile.cols]), cols.count, firstCol);
        for (size_t b = 0; !tile.shadows.empty() && b < shadows.size(); ++b)
            shadows[b] = tile.shadows[i * tile.cols + b / size];
        layout.ForEachStretch(cols, [&](Span part) {
            const int64_t at = (part.first - cols.first) * size;
            store(layout.Index(rows.first + i, part.first) * size, &values[at], &shadows[at], part.count * size);
        });
    }
    core.state.atomic = outer;
    Fence(core);
}

/// Nothing after the last one.
std::optional<std::pair<Span, Span>> TileAt(const TCubeTiling& tiling, int64_t index)
{
    const int64_t down = CeilDiv(tiling.singleCoreM, tiling.baseM);
    const int64_t across = CeilDiv(tiling.singleCoreN, tiling.baseN);
    if (index < 0 || index >= down * across) return std::nullopt;
    const int64_t row = (tiling.iterateOrder == 0 ? index % down : index / across) * tiling.baseM;
    const int64_t col = (tiling.iterateOrder == 0 ? index / down : index % across) * tiling.baseN;
    return std::pair(Span{row, std::min<int64_t>(tiling.baseM, tiling.singleCoreM - row)},
                     Span{col, std::min<int64_t>(tiling.baseN, tiling.singleCoreN - col)});
}

void TimeProduct(Schedule& schedule, Core& core, const Object& object, Span rows, Span cols)
{
    const Panel a(core, object, true, rows);
    const Panel b(core, object, false, cols);
    schedule.Multiply({a.layout, a.depthRunsAlongRows}, {b.layout, b.depthRunsAlongRows}, rows, cols);
}

} // namespace

void Init(Object& object, const TCubeTiling* tiling)
{
    Core& core = Enter("Matmul::Init");
    if (core.id.coupled)
        core.Fail(Problem::Parameter, "the virtual NPU has no Matmul object for the ", core.generation.name);
    if (tiling == nullptr) core.Fail(Problem::Parameter, "the tiling is null");
    for (const auto& [name, extent] :
         {std::pair("baseM", tiling->baseM), {"baseN", tiling->baseN}, {"baseK", tiling->baseK}})
        core.CheckRange(name, extent, 1, 4096);
    core.CheckMultiple("baseM", tiling->baseM, kLines);
    core.CheckMultiple("baseN", tiling->baseN, kLines);
    const auto fit = [&](Memory memory, int64_t bytes, int32_t buffers) {
        bytes *= buffers == 2 ? 2 : 1;
        if (bytes > core.Capacity(memory))
            core.Fail(Problem::Capacity, "the tiling needs ", bytes, " bytes of ", memory, ", which has ",
                      core.Capacity(memory));
    };
    fit(Memory::L0A, int64_t{tiling->baseM} * tiling->baseK * object.operandBits / 8, tiling->dbL0A);
    fit(Memory::L0B, int64_t{tiling->baseN} * tiling->baseK * object.operandBits / 8, tiling->dbL0B);
    fit(Memory::L0C, int64_t{tiling->baseM} * tiling->baseN * 4, tiling->dbL0C);
    object.tiling = *tiling;
    object.initialized = true;
    object.tile = -1;
    if (core.recorder != nullptr) Schedule(core, object).SetUp();
}

void InitConstant(Object& object, const TCubeTiling& constant, const TCubeTiling* planned)
{
    using T = TCubeTiling;
    TCubeTiling tiling = planned != nullptr ? *planned : constant;
    for (int32_t T::*field : {&T::singleCoreM, &T::singleCoreN, &T::singleCoreK, &T::baseM, &T::baseN, &T::baseK,
                              &T::depthA1, &T::depthB1, &T::stepKa, &T::stepKb, &T::dbL0A, &T::dbL0B, &T::dbL0C}) {
        if (constant.*field > 0) tiling.*field = constant.*field;
    }
    Init(object, planned != nullptr || constant.singleCoreM > 0 ? &tiling : nullptr);
}

bool Iterate(Object& object, bool partialSum)
{
    Core& core = Enter("Iterate");
    CheckOperands(core, object);
    const auto next = TileAt(object.tiling, object.tile + 1);
    if (!next) return false;
    ++object.tile;
    Compute(core, object, core.state.products[&object], next->first, next->second, partialSum);
    if (core.recorder == nullptr) return true;
    Schedule schedule(core, object);
    TimeProduct(schedule, core, object, next->first, next->second);
    return true;
}

void GetTile(Object& object, const Operand& c, uint8_t atomic, bool sequential)
{
    Core& core = Enter("GetTensorC");
    const auto current = object.initialized ? TileAt(object.tiling, object.tile) : std::nullopt;
    const ProductTile& tile = core.state.products[&object];
    if (!current || tile.rows != current->first.count || tile.cols != current->second.count)
        core.Fail(Problem::Parameter, "no Iterate has computed a tile");
    auto [rows, cols] = *current;
    if (sequential) rows.first = cols.first = 0;
    const Layout layout =
        LayoutOfC(object, c, sequential ? std::optional(std::pair(rows.count, cols.count)) : std::nullopt);
    StoreTile(core, object, tile, layout, rows, cols, current->second.first, atomic);
    if (core.recorder == nullptr) return;
    Schedule schedule(core, object);
    schedule.Store(layout, rows, cols, atomic != 0);
    Schedule::Await(core, schedule.Answer());
}

void IterateAll(Object& object, const Operand& c, uint8_t atomic, bool sequential, bool waits)
{
    // In parts, so that memory does not grow with the product.
    constexpr int64_t kPart = 1024;
    Core& core = Enter("IterateAll");
    CheckOperands(core, object);
    if (sequential) core.Fail(Problem::Parameter, "enSequentialWrite must be false");
    const int64_t m = object.tiling.singleCoreM;
    const int64_t n = object.tiling.singleCoreN;
    ProductTile& tile = core.state.products[&object];
    const Layout layout = LayoutOfC(object, c, std::nullopt);
    for (int64_t row = 0; row < m; row += kPart) {
        for (int64_t col = 0; col < n; col += kPart) {
            const Span rows{row, std::min(kPart, m - row)};
            const Span cols{col, std::min(kPart, n - col)};
            Compute(core, object, tile, rows, cols, false);
            StoreTile(core, object, tile, layout, rows, cols, col, atomic);
        }
    }
    object.tile = -1;
    if (core.recorder == nullptr) return;
    Schedule schedule(core, object);
    for (int64_t index = 0; const auto next = TileAt(object.tiling, index); ++index) {
        TimeProduct(schedule, core, object, next->first, next->second);
        schedule.Store(layout, next->first, next->second, atomic != 0);
    }
    tile.answer = schedule.Answer();
    if (waits) Schedule::Await(core, tile.answer);
}

void WaitIterateAll(Object& object)
{
    Core& core = Enter("WaitIterateAll");
    Schedule::Await(core, core.state.products[&object].answer);
}

} // namespace matmul
} // namespace kukri::sim
