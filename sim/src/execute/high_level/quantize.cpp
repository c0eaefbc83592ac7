// Quantisation and its inverses.
#include "kukri/sim/high_level/quantize.hpp"

#include "execute/high_level/formula.hpp"

namespace kukri::sim::vec {
namespace {

float ToHalf(float value) { return half(value); }

} // namespace

/// Every step rounds to half, whatever the source's type.
void Quantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale, const Input& offset,
              int64_t period, int64_t count)
{
    Core& core = Enter("AscendQuant");
    if (!core.OnVector() || count == 0) return;
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("src", src, kFloats);
    if (scale.tensor.memory == Memory::None) period = 1;
    core.CheckRange("scaleCount", period, 1, count);
    core.CheckMultiple("the count", count, period);
    const Matrix in = Vector("src", src, count);
    const Matrix out = Vector("dst", dst, count);
    const Matrix scales = Vector("the scales", scale.tensor, period);
    const Matrix offsets = Vector("the offsets", offset.tensor, period);
    Formula formula(core, {in, scales, offsets}, {out}, tmp, "Quantize");
    if (!formula) return;
    Row values = formula.Load(in, 0);
    const Row by = formula.Load(scales, 0, scale.scalar);
    const Row plus = formula.Load(offsets, 0, offset.scalar);
    for (int64_t i = 0; i < count; ++i)
        values[i] = ToHalf(ToHalf(ToHalf(values[i]) * ToHalf(by[i % period])) + ToHalf(plus[i % period]));
    formula.Store(out, 0, values);
}

void Dequantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale,
                AscendC::DequantParams params, bool foldsOneRow)
{
    Core& core = Enter("AscendDequant");
    if (!core.OnVector()) return;
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("dst", dst, kFloats | TypeSet{Type::BFloat16});
    if (scale.tensor.memory != Memory::None)
        core.CheckType("the scales", scale.tensor,
                       dst.type == Type::Half ? TypeSet{Type::UInt64} : TypeSet{Type::Float, Type::BFloat16});
    core.CheckMultiple("n", params.n, 8);
    core.CheckRange("calCount", params.calCount, 1, params.n);
    if (foldsOneRow && params.m == 1 && params.n % params.calCount == 0 && params.calCount % PerBlock(dst) == 0) {
        params = {params.n / params.calCount, params.calCount, params.calCount};
    }
    const int64_t pitch = RoundUp(params.n, PerBlock(dst));
    const Matrix in{"src", src, params.m, params.calCount, params.n};
    const Matrix out{"dst", dst, params.m, pitch, pitch};
    const Matrix scales = Vector("the scales", scale.tensor, params.calCount);
    Formula formula(core, {in, scales}, {out}, tmp, "Quantize");
    if (!formula) return;
    const Row by = formula.Load(scales, 0, scale.scalar);
    for (int64_t row = 0; row < in.rows; ++row) {
        Row values = formula.Load(in, row);
        for (int64_t i = 0; i < in.cols; ++i) values[i] *= by[i];
        formula.Store(out, row, values);
    }
}

void AntiQuantize(const Operand& dst, const Operand& src, const Operand& tmp, const Input& scale, const Input& offset,
                  Extents scales, int64_t count, int64_t k, bool transposed)
{
    Core& core = Enter("AscendAntiQuant");
    if (!core.OnVector() || count == 0) return;
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("src", src, {Type::Int8, Type::Int4});
    core.CheckType("dst", dst, {Type::Half, Type::BFloat16});
    const bool uniform = scale.tensor.memory == Memory::None;
    if (uniform) k = 1;
    core.CheckRange("k", k, 1, count);
    core.CheckMultiple("the size of src", count, k);
    const int64_t n = count / k;
    // Without a shape, the scales' size decides how many groups there are.
    const int64_t groups =
        uniform ? 1 : (scales.rows == 0 ? scales.cols / n : (transposed ? scales.cols : scales.rows));
    core.CheckRange("the number of groups", groups, 1, k);
    const int64_t entries = uniform ? 1 : groups * n;
    const Matrix in = Vector("src", src, count);
    const Matrix out = Vector("dst", dst, count);
    const Matrix factors = Vector("the scales", scale.tensor, entries);
    const Matrix offsets = Vector("the offsets", offset.tensor, entries);
    Formula formula(core, {in, factors, offsets}, {out}, tmp, "Quantize");
    if (!formula) return;
    Row values = formula.Load(in, 0);
    const Row by = formula.Load(factors, 0, scale.scalar);
    const Row plus = formula.Load(offsets, 0, offset.scalar);
    const int64_t perGroup = CeilDiv(k, groups);
    for (int64_t i = 0; i < count; ++i) {
        const int64_t entry =
            uniform ? 0 : (transposed ? i / k * groups + i % k / perGroup : i / n / perGroup * n + i % n);
        const float shifted = values[i] + plus[entry];
        values[i] = (dst.type == Type::Half ? ToHalf(shifted) : shifted) * by[entry];
    }
    formula.Store(out, 0, values);
}

} // namespace kukri::sim::vec
