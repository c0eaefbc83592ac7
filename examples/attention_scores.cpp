// Attention with changed scores: ALiBi's penalty for distance, and soft-capping.
#include <numeric>

#include "support.hpp"

using namespace kukri;
using namespace example;

constexpr int64_t kHeads = 4, kTokens = 200, kDim = 64, kElements = kHeads * kTokens * kDim;

/// Element `index` of causal attention, where `change(score, head, distance)` gives each score.
template <class Change>
double Exact(const std::vector<float>& q, const std::vector<float>& k, const std::vector<float>& v, int64_t index,
             const Change& change)
{
    const int64_t row = index / kDim;
    double total = 0, sum = 0;
    for (int64_t key = row - row % kTokens; key <= row; ++key) {
        const double product = std::inner_product(&q[row * kDim], &q[row * kDim] + kDim, &k[key * kDim], 0.0);
        const double weight =
            std::exp(change(product / std::sqrt(kDim), row / kTokens, static_cast<double>(row - key)));
        total += weight;
        sum += weight * v[key * kDim + index % kDim];
    }
    return sum / total;
}

void Run()
{
    const auto hostQ = Random<float>(kElements, 1), hostK = Random<float>(kElements, 2),
               hostV = Random<float>(kElements, 3);
    const std::vector<float> hostSlopes{0.25F, 0.0625F, 0.015625F, 0.00390625F};
    const Array<float> q(hostQ), k(hostK), v(hostV), slopes(hostSlopes), out(kElements);
    const AttentionOperands<float> causal{
        {1, kHeads, kHeads, kTokens, kTokens, kDim}, q.Data(), k.Data(), v.Data(), out.Data(), kCausal};

    const auto alibi = score + (keyPosition - queryPosition) * Input(slopes.Data(), {kHeads, 1, 1});
    Attention<Target, float, Scores<decltype(alibi)>>{}({causal, alibi}).ThrowIfFailed();
    Compare("ALiBi", out, [&](int64_t i) {
        return Exact(hostQ, hostK, hostV, i,
                     [&](double x, int64_t head, double distance) { return x - distance * hostSlopes[head]; });
    });

    const auto capped = Tanh(score * 2) * 0.5F;
    Attention<Target, float, Scores<decltype(capped)>>{}({causal, capped}).ThrowIfFailed();
    Compare("soft-capping", out, [&](int64_t i) {
        return Exact(hostQ, hostK, hostV, i,
                     [](double x, int64_t /*head*/, double /*distance*/) { return std::tanh(2 * x) / 2; });
    });
}

int main() { return Main(Run); }
