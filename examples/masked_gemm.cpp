// A product of which only the lower triangle is wanted. The tiles above it are never multiplied.
#include "support.hpp"

using namespace kukri;
using namespace example;

void Run()
{
    constexpr int64_t n = 600, k = 64, kBytesPerRow = CeilDiv(n, 8);
    std::vector<uint8_t> bits(n * kBytesPerRow);
    for (int64_t row = 0; row < n; ++row) {
        for (int64_t col = 0; col <= row; ++col) bits[row * kBytesPerRow + col / 8] |= 1 << col % 8;
    }
    const std::vector<half> hostA = Random<half>(n * k, 1), hostB = Random<half>(k * n, 2);
    const Array<half> a(hostA), b(hostB), c(n * n);
    const Array<uint8_t> mask(bits);

    using Matmul = Gemm<Target, half, Masked>;
    Matmul{}({{{n, n, k}, a.Data(), b.Data(), c.Data()}, {mask.Data(), n, kBytesPerRow}}).ThrowIfFailed();

    Compare("masked GEMM", c, [&](int64_t i) { return i % n <= i / n ? example::Product(hostA, hostB, n, k, i) : 0; });
}

int main() { return Main(Run); }
