// LayerNorm and RmsNorm.
#include "kukri/sim/high_level/norm.hpp"

#include <numeric>

#include "execute/high_level/formula.hpp"

namespace kukri::sim::vec {

void Normalize(const NormCall& call)
{
    const bool centres = call.kind != NormCall::Kind::Rms;
    Core& core = Enter(centres ? "LayerNorm" : "RmsNorm");
    if (!core.OnVector()) return;
    core.CheckMemory("x", call.x, {Memory::UB});
    core.CheckType("x", call.x, kFloats);
    core.CheckMultiple("the padded row length", call.pitch, PerBlock(call.x));
    core.CheckRange("the real row length", call.cols, 1, call.pitch);

    const Matrix x{"x", call.x, call.rows, call.cols, call.pitch};
    const Matrix y{"y", call.y, call.rows, call.pitch, call.pitch};
    const Matrix gamma = Vector("gamma", call.gamma, call.cols);
    const Matrix beta = Vector("beta", call.beta, call.cols);
    const Matrix means{"the means", call.mean, call.rows, 1, 1};
    const Matrix spreads{"the variances", call.spread, call.rows, 1, 1};
    Formula formula(core, {x, gamma, beta}, {y, means, spreads}, call.tmp);
    if (!formula) return;
    const Row scale = formula.Load(gamma, 0, 1);
    const Row shift = formula.Load(beta, 0, 0);
    const auto count = static_cast<double>(call.cols);
    for (int64_t row = 0; row < call.rows; ++row) {
        Row values = formula.Load(x, row);
        const auto mean = static_cast<float>(centres ? std::accumulate(values.begin(), values.end(), 0.0) / count : 0);
        for (float& value : values) value -= mean;
        const auto variance =
            static_cast<float>(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count);
        const float rstd = 1 / std::sqrt(variance + call.epsilon);
        for (int64_t i = 0; i < call.cols; ++i) values[i] = values[i] * rstd * scale[i] + shift[i];
        formula.Store(y, row, values);
        formula.Store(means, row, {mean});
        formula.Store(spreads, row, {call.kind == NormCall::Kind::WithRstd ? rstd : variance});
    }
}

} // namespace kukri::sim::vec
