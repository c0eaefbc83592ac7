// A layout that the library lacks: a matrix stored as 32 x 32 squares. It converts to and from every other layout.
#include "support.hpp"

using namespace kukri;
using namespace example;

struct Squares {
    static constexpr int64_t kSide = 32;
    using RowMajorIn = Pieces<kSide, kSide>;
    int64_t rows, cols;

    KUKRI_HOST_DEVICE int64_t Offset(int64_t row, int64_t col) const
    {
        const int64_t square = row / kSide * CeilDiv(cols, kSide) + col / kSide;
        return (square * kSide + row % kSide) * kSide + col % kSide;
    }
};

void Run()
{
    constexpr int64_t m = 96, n = 160, k = 64;
    const std::vector<half> hostA = Random<half>(m * k, 1), stored = Random<half>(k * n, 2);
    const Array<half> a(hostA), squares(stored), b(k * n), c(m * n);
    const Squares layout{k, n};

    Relayout<Target>{}(InNd(b.Data(), k, n), Matrices(squares.Data(), layout)).ThrowIfFailed();
    Gemm<Target, half>{}({{m, n, k}, a.Data(), b.Data(), c.Data()}).ThrowIfFailed();

    Compare("GEMM on weights in squares", c, [&](int64_t index) {
        double sum = 0;
        for (int64_t i = 0; i < k; ++i)
            sum += double{float(hostA[index / n * k + i])} * float(stored[layout.Offset(i, index % n)]);
        return sum;
    });
}

int main() { return Main(Run); }
