// The library's device code that the catalogue does not instantiate.
#include "kukri/kukri.hpp"

using namespace kukri;

using Dynamic = Gemm<Arch::AtlasA2, half, RuntimeTiles, Bias<half>, MainLoop<AccumulatorStages<2>>>;
using Guest = Gemm<Arch::AtlasA2, float, Beside<UserBytes<Memory::L1, 1024>>, Schedule<Swizzle<2, Bands::Rows>>>;

Status LaunchDynamic(const Dynamic::Arguments& args) { return Dynamic{}(args); }

__global__ __aicore__ void OwnKernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, int64_t side)
{
    AscendC::TPipe pipe;
    Guest::Kernel{}({{side, side, side}, (__gm__ float*)a, (__gm__ float*)b, (__gm__ float*)c});
}
