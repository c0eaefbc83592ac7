// Broadcasts, reductions and running sums along an axis of a matrix.
#include "kukri/sim/high_level/axes.hpp"

#include <numeric>

#include "execute/high_level/formula.hpp"

namespace kukri::sim::vec {
namespace {

// In the order of Fold.
constexpr const char* kNames[] = {"ReduceSum", "ReduceMean", "ReduceProd", "ReduceMax",
                                  "ReduceMin", "ReduceAny",  "ReduceAll"};

double Combine(Fold fold, double total, float value)
{
    if (fold == Fold::Sum || fold == Fold::Mean) return total + value;
    if (fold == Fold::Prod) return total * value;
    return fold == Fold::Max || fold == Fold::Any ? Max(static_cast<float>(total), value)
                                                  : Min(static_cast<float>(total), value);
}

void FoldMatrix(Core& core, Fold fold, bool alongRows, const Operand& dst, const Matrix& src, const Operand& tmp)
{
    core.CheckMemory("src", src.operand, {Memory::UB});
    core.CheckRange("the number of rows", src.rows, 1, UINT32_MAX);
    core.CheckRange("the row length", src.cols, 1, src.pitch);
    const Matrix out = Vector("dst", dst, alongRows ? src.rows : src.cols);
    Formula formula(core, {src}, {out}, tmp, "Reduction");
    if (!formula) return;
    std::vector<double> totals(out.cols);
    for (int64_t row = 0; row < src.rows; ++row) {
        const Row values = formula.Load(src, row);
        for (int64_t col = 0; col < src.cols; ++col) {
            double& total = totals[alongRows ? row : col];
            total = (alongRows ? col : row) == 0 ? values[col] : Combine(fold, total, values[col]);
        }
    }
    const auto divisor = static_cast<double>(fold != Fold::Mean ? 1 : (alongRows ? src.cols : src.rows));
    Row results(out.cols);
    std::transform(totals.begin(), totals.end(), results.begin(),
                   [&](double total) { return static_cast<float>(total / divisor); });
    formula.Store(out, 0, results);
}

} // namespace

void Broadcast(const Operand& dst, const Operand& src, const Operand& tmp, Extents to, Extents from)
{
    Core& core = Enter("Broadcast");
    if (!core.OnVector()) return;
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("src", src, kFloats | kBytes);
    if ((from.rows != 1 && from.rows != to.rows) || (from.cols != 1 && from.cols != to.cols)) {
        core.Fail(Problem::Parameter, "[", from.rows, ", ", from.cols, "] does not broadcast to [", to.rows, ", ",
                  to.cols, "]");
    }
    if (from.rows < to.rows && from.cols > 1) core.CheckMultiple("the row length", from.cols, PerBlock(src));
    const Formula formula(core, {{"src", src, from.rows, from.cols, from.cols}},
                          {{"dst", dst, to.rows, to.cols, to.cols}}, tmp);
    if (!formula) return;
    const int64_t size = src.elementBytes;
    core.Move(dst, src, [&](char* target, const char* source) {
        for (int64_t row = 0; row < to.rows && to.cols > 0; ++row, target += to.cols * size) {
            const char* line = source + (from.rows == 1 ? 0 : row * from.cols * size);
            uint64_t value = 0;
            std::memcpy(&value, line, size);
            from.cols == 1 ? FillWith(target, to.cols * size, value, size)
                           : void(std::memmove(target, line, to.cols * size));
        }
    });
}

void SumRows(bool mean, Type accumulator, const Operand& dst, const Operand& src, const Operand& tmp,
             const AscendC::SumParams& params)
{
    Core& core = Enter(mean ? "Mean" : "Sum");
    if (!core.OnVector()) return;
    core.CheckType("src", src, kFloats);
    core.CheckType("the accumulator", {Memory::UB, accumulator}, {src.type, Type::Float});
    core.CheckMultiple("inner", params.inner, PerBlock(src));
    FoldMatrix(core, mean ? Fold::Mean : Fold::Sum, true, dst, {"src", src, params.outter, params.n, params.inner},
               tmp);
}

void FoldAxis(Fold fold, bool alongRows, const Operand& dst, const Operand& src, const Operand& tmp, Extents extents,
              bool padded)
{
    Core& core = Enter(kNames[static_cast<int>(fold)]);
    if (!core.OnVector()) return;
    core.CheckType(
        "src", src,
        fold <= Fold::Prod ? TypeSet{Type::Float} : (fold <= Fold::Min ? kFloats : TypeSet{Type::UInt8, Type::Float}));
    if (!padded && extents.cols % PerBlock(src) != 0)
        core.Fail(Problem::Parameter, "this chip needs rows padded to 32 bytes, and srcInnerPad true");
    FoldMatrix(core, fold, alongRows, dst,
               {"src", src, extents.rows, extents.cols, RoundUp(extents.cols, PerBlock(src))}, tmp);
}

void RunningSums(const AscendC::CumSumConfig& config, const Operand& dst, const Operand& lastRow, const Operand& src,
                 const Operand& tmp, const AscendC::CumSumInfo& shape)
{
    Core& core = Enter("CumSum");
    if (!core.OnVector()) return;
    core.CheckType("src", src, kFloats);
    core.CheckRange("outter", shape.outter, 1, UINT32_MAX);
    core.CheckMultiple("inner", shape.inner, PerBlock(src));
    const Matrix in{"src", src, shape.outter, shape.inner, shape.inner};
    const Matrix out{"dst", dst, shape.outter, shape.inner, shape.inner};
    const Matrix last = Vector("the last row", config.outputLastRow ? lastRow : Operand{}, shape.inner);
    Formula formula(core, {in}, {out, last}, tmp);
    if (!formula) return;
    Row sums(in.cols);
    for (int64_t row = 0; row < in.rows; ++row) {
        const Row values = formula.Load(in, row);
        config.isLastAxis ? std::partial_sum(values.begin(), values.end(), sums.begin())
                          : std::transform(values.begin(), values.end(), sums.begin(), sums.begin(), std::plus<>());
        formula.Store(out, row, sums);
    }
    formula.Store(last, 0, sums);
}

} // namespace kukri::sim::vec
