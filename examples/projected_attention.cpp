// Cross-attention whose query projection is fused into it, against a GEMM and then attention.
//
//     kukri profile examples/projected_attention.cpp -- TOKENS    # modelled times: the last kernel is the fused one
//     build/examples/projected_attention_cpu TOKENS               # measured times
#include <chrono>

#include "support.hpp"

using namespace kukri;
using namespace example;

constexpr int64_t kHeads = 5, kDim = 64, kWidth = kHeads * kDim, kKeys = 77;

template <class Call>
void Time(const char* name, const Call& call)
{
    call();
    if (!std::is_same_v<Target, Arch::Cpu>) return;
    std::chrono::duration<double, std::micro> best(HUGE_VAL);
    for (int round = 0; round < 20; ++round) {
        const auto start = std::chrono::steady_clock::now();
        call();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    std::printf("%s: %.0f us\n", name, best.count());
}

void Run(int64_t tokens)
{
    std::vector<half> hostWeights = Random<half>(kWidth * kWidth, 1);
    for (half& weight : hostWeights) weight = weight / 8;
    const Array<half> x(Random<half>(tokens * kWidth, 2)), weights(hostWeights);
    const Array<half> k(Random<half>(kKeys * kWidth, 3)), v(Random<half>(kKeys * kWidth, 4));
    const Array<half> q(tokens * kWidth), unfused(tokens * kWidth), fused(tokens * kWidth);
    const AttentionShape shape{1, kHeads, kHeads, tokens, kKeys, kDim};

    Time("unfused", [&] {
        Gemm<Target, half, LayoutB<ColumnMajor>>{}({{tokens, kWidth, kWidth}, x.Data(), weights.Data(), q.Data()})
            .ThrowIfFailed();
        Attention<Target, half>{}({{shape, {q.Data(), 0, kDim, kWidth}, k.Data(), v.Data(), unfused.Data()}})
            .ThrowIfFailed();
    });
    Time("fused", [&] {
        AttentionOperands<half> operands{shape, x.Data(), k.Data(), v.Data(), fused.Data()};
        operands.projection = {weights.Data(), kWidth};
        Attention<Target, half, ProjectedQueries>{}({operands}).ThrowIfFailed();
    });

    const std::vector<half> expected = unfused.ToHost();
    Compare(
        "projected attention", fused, [&](int64_t i) { return float(expected[i]); }, "the unfused form");
}

int main(int argc, char** argv)
{
    return Main([&] { Run(argc > 1 ? std::stol(argv[1]) : 300); });
}
