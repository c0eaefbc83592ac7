// The SoftMax family.
#include "kukri/sim/high_level/softmax.hpp"

#include <numeric>

#include "execute/high_level/formula.hpp"
#include "kukri/simd/elementwise.hpp"

namespace kukri::sim::vec {
namespace {

using Kind = SoftmaxCall::Kind;

// In the order of Kind.
constexpr const char* kNames[] = {"SoftMax",    "SimpleSoftMax", "SoftmaxFlashV2", "SoftmaxFlashV2",
                                  "LogSoftMax", "SoftmaxGrad",   "SoftmaxGrad"};

AscendC::SoftMaxShapeInfo Complete(Core& core, AscendC::SoftMaxShapeInfo shape, const AscendC::ShapeInfo& fallback,
                                   const AscendC::SoftmaxConfig& config, int64_t perBlock)
{
    if (config.oriSrcM != 0 && config.oriSrcK != 0) {
        shape = {config.oriSrcM, static_cast<uint32_t>(RoundUp(config.oriSrcK, perBlock)), config.oriSrcM,
                 config.oriSrcK};
    } else if (shape.srcM == 0 || shape.srcK == 0) {
        if (fallback.shapeDim == 0)
            core.Fail(Problem::Parameter, "it needs a SoftMaxShapeInfo, or a source with a ShapeInfo");
        const Extents padded = ExtentsOf(fallback.shape, fallback.shapeDim);
        const Extents real =
            fallback.originalShapeDim > 0 ? ExtentsOf(fallback.originalShape, fallback.originalShapeDim) : padded;
        shape = {static_cast<uint32_t>(padded.rows), static_cast<uint32_t>(padded.cols),
                 static_cast<uint32_t>(real.rows), static_cast<uint32_t>(real.cols)};
    }
    core.CheckMultiple("srcK", shape.srcK, perBlock);
    core.CheckRange("oriSrcK", shape.oriSrcK, 1, shape.srcK);
    return shape;
}

float Sum(const Row& values) { return static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0)); }

void Differentiate(Formula& formula, const Matrix& dst, const Matrix& y, const Matrix& grad, bool front)
{
    for (int64_t row = 0; row < y.rows; ++row) {
        const Row outputs = formula.Load(y, row);
        Row values = formula.Load(grad, row);
        const auto dot = static_cast<float>(std::inner_product(values.begin(), values.end(), outputs.begin(), 0.0));
        for (int64_t i = 0; i < y.cols; ++i) values[i] = (values[i] - dot) * outputs[i];
        formula.Store(dst, row, front ? Row(dst.cols, dot) : values);
    }
}

} // namespace

void Softmax(const SoftmaxCall& call, AscendC::SoftMaxShapeInfo shape, const AscendC::ShapeInfo& fallback, bool fractal,
             AscendC::SoftmaxConfig config)
{
    const Kind kind = call.kind;
    Core& core = Enter(kNames[static_cast<int>(kind)]);
    if (!core.OnVector()) return;
    if (fractal) core.Fail(Problem::Parameter, "the virtual NPU lacks this call's NZ format");
    core.CheckMemory("src", call.src, {Memory::UB});
    core.CheckType("src", call.src, kFloats);
    shape = Complete(core, shape, fallback, config, PerBlock(call.src));

    const int64_t rows = shape.srcM;
    const auto statistic = [&](const char* role, const Operand& operand) {
        const int64_t width = config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL ? PerBlock(operand) : 1;
        return Matrix{role, operand, rows, width, width};
    };
    const Matrix src{"src", call.src, rows, shape.oriSrcK, shape.srcK};
    const Matrix grad{"grad", call.grad, rows, shape.oriSrcK, shape.srcK};
    const Matrix dst =
        kind == Kind::GradFront ? statistic("dst", call.dst) : Matrix{"dst", call.dst, rows, shape.srcK, shape.srcK};
    const Matrix sums = statistic("the sums", call.sum);
    const Matrix maxima = statistic("the maxima", call.max);
    const Matrix factors = statistic("expMax", call.expMax);
    const Matrix oldSums = statistic("the incoming sums", call.inSum);
    const Matrix oldMaxima = statistic("the incoming maxima", call.inMax);
    Formula formula(core, {src, grad, oldSums, oldMaxima}, {dst, sums, maxima, factors}, call.tmp, "SoftMax");
    if (!formula) return;
    if (grad.Present()) return Differentiate(formula, dst, src, grad, kind == Kind::GradFront);

    for (int64_t row = 0; row < rows; ++row) {
        Row x = formula.Load(src, row);
        const float oldMax = formula.Load(oldMaxima, row, -INFINITY)[0];
        const float oldSum = formula.Load(oldSums, row, 0)[0];
        const float max = kind == Kind::Simple ? oldMax : std::accumulate(x.begin(), x.end(), oldMax, Max);
        Apply(simd::BinaryOp::Sub, x.data(), x.data(), max, src.cols);
        Apply(simd::UnaryOp::Exp, x.data(), x.data(), src.cols);
        const float factor = kind == Kind::FlashUpdate ? std::exp(oldMax - max) : 0;
        const float sum = kind == Kind::Simple ? oldSum : factor * oldSum + Sum(x);
        if (kind != Kind::Flash && kind != Kind::FlashUpdate)
            Apply(simd::BinaryOp::Div, x.data(), x.data(), sum, src.cols);
        for (int64_t i = 0; kind == Kind::Log && i < src.cols; ++i) x[i] = std::log10(x[i]);
        formula.Store(dst, row, x);
        formula.Store(sums, row, Row(sums.cols, sum));
        formula.Store(maxima, row, Row(maxima.cols, max));
        formula.Store(factors, row, Row(factors.cols, factor));
    }
}

} // namespace kukri::sim::vec
