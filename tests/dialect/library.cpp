// The library's device code that the catalogue does not instantiate.
#include "kukri/kukri.hpp"

using namespace kukri;

using Dynamic = Gemm<Arch::AtlasA2, half, RuntimeTiles, Bias<half>, MainLoop<AccumulatorStages<2>>>;
using Guest = Gemm<Arch::AtlasA2, float, Beside<UserBytes<Memory::L1, 1024>>, Schedule<Swizzle<2, Bands::Rows>>>;

using Streamed = Gemm<Arch::AtlasA2, half, Schedule<StreamK<>>, MainLoop<ResidentA<true>>, LayoutB<nZ<half>>>;

Status LaunchStreamed(const Streamed::Arguments& args) { return Streamed{}(args); }
Status LaunchDynamic(const Dynamic::Arguments& args) { return Dynamic{}(args); }

__global__ __aicore__ void OwnKernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, int64_t side)
{
    AscendC::TPipe pipe;
    Guest::Kernel{}({{side, side, side}, (__gm__ float*)a, (__gm__ float*)b, (__gm__ float*)c});
}

struct OwnBody : VectorLoop<OwnBody, Arch::AtlasA2, int8_t, int8_t, int32_t> {
    static constexpr int kTemporaries = 1;

    template <class Spare>
    KUKRI_DEVICE void Compute(const Tile& z, const Tile& x, const Tile& y, const Spare& spare) const
    {
        AscendC::Add(AsLocalTensor(z), AsLocalTensor(x), AsLocalTensor(y), z.rows * z.pitch);
        AwaitVectorUnit();
        Cast<half>(z, z, spare);
    }
};

__global__ __vector__ void OwnVectorKernel(GM_ADDR z, GM_ADDR x, GM_ADDR y, int64_t length)
{
    OwnBody op;
    op.Init(length, z, x, y);
    op.Process();
}

__global__ __mix__(1, 2) void OwnFusedKernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR bias, GM_ADDR workspace,
                                             int64_t n)
{
    const auto epilogue = Gelu(Product<0>{} + PerColumn((__gm__ half*)bias, n));
    using Fused = Gemm<Arch::AtlasA2, half, Epilogue<decltype(epilogue)>>;
    Fused::Kernel{}({{{n, n, n}, (__gm__ half*)a, (__gm__ half*)b, (__gm__ half*)c}, epilogue, {workspace, 0}});
}
