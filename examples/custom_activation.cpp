// A linear layer with a fused GELU, and then with an activation that the library lacks.
#include "support.hpp"

using namespace kukri;
using namespace example;

struct Mish {
    template <class X>
    KUKRI_DEVICE auto operator()(const X& x) const
    {
        return x * Tanh(Log(1 + Exp(x)));
    }
};

void Run()
{
    constexpr int64_t m = 200, n = 300, k = 64;
    const std::vector<half> hostX = Random<half>(m * k, 1), hostW = Random<half>(k * n, 2),
                            hostBias = Random<half>(n, 3);
    const Array<half> x(hostX), w(hostW), bias(hostBias), y(m * n);
    const auto linear = [&](int64_t i) { return example::Product(hostX, hostW, n, k, i) + float(hostBias[i % n]); };

    const auto gelu = Gelu(acc + PerColumn(bias.Data(), n));
    using LinearGelu = Gemm<Target, half, Epilogue<decltype(gelu)>>;
    LinearGelu{}({{{m, n, k}, x.Data(), w.Data(), y.Data()}, gelu}).ThrowIfFailed();
    Compare("matmul + bias + GELU", y,
            [&](int64_t i) { return linear(i) * std::erfc(-linear(i) / std::sqrt(2.0)) / 2; });

    const auto mish = Apply(Mish{}, acc + PerColumn(bias.Data(), n));
    using LinearMish = Gemm<Target, half, Epilogue<decltype(mish)>>;
    LinearMish{}({{{m, n, k}, x.Data(), w.Data(), y.Data()}, mish}).ThrowIfFailed();
    Compare("matmul + bias + Mish", y,
            [&](int64_t i) { return linear(i) * std::tanh(std::log1p(std::exp(linear(i)))); });
}

int main() { return Main(Run); }
