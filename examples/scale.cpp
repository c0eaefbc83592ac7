// y = factor * x, twice: as an expression, and as a loop body in Ascend C's Init and Process style.
#include "support.hpp"

using namespace kukri;
using namespace example;

struct KernelScale : VectorLoop<KernelScale, Target, half, half> {
    float factor = 1;

    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x) const { Mul(y, x, factor); }
};

void Run()
{
    constexpr int64_t kLength = 100003;
    const std::vector<half> values = Random<half>(kLength, 1);
    const Array<half> x(values), y(kLength), z(kLength);
    const auto exact = [&](int64_t i) { return 3.0 * float(values[i]); };

    Elementwise<Target>{}(Output(y.Data(), {kLength}), Input(x.Data(), {kLength}) * 3).ThrowIfFailed();
    Compare("scale as an expression", y, exact);

    KernelScale op;
    op.factor = 3;
    op.Init(kLength, z.Data(), x.Data());
    op.Launch().ThrowIfFailed(); // in a kernel of your own, op.Process()
    Compare("scale as a loop body", z, exact);
}

int main() { return Main(Run); }
