// One kernel from each part of the library, for whichever chip this is built for.
#include "kukri/gemm/tiling/generator.hpp"
#include "kukri/kukri.hpp"

using namespace kukri;
using Arch::Npu;

template <class Operator>
Status Launch()
{
    return Operator{}({});
}

const InputArray<half> kIn = Input(static_cast<const half*>(nullptr), {1, 1});
const auto kOut = Output(static_cast<half*>(nullptr), {1, 1});

Status OnEveryChip()
{
    const auto epilogue = Activate(acc + kIn, {});
    KUKRI_TRY((Launch<Gemm<Npu, half, RuntimeTiles, Bias<half>, MainLoop<AccumulatorStages<2>>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, int8_t, Schedule<Batched<>>, LayoutA<ColumnMajor>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Epilogue<decltype(epilogue)>>>()));
    return Elementwise<Npu>{}(kOut, Pow(Erf(kIn), Sin(kIn)) + Log(Cos(kIn)) * Rsqrt(kIn));
}

struct OwnBody : VectorLoop<OwnBody, Npu, int8_t, int8_t, int32_t> {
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

#if KUKRI_ARCH != 1001
Status OnLaterChips()
{
    KUKRI_TRY((Launch<Gemm<Npu, half, Schedule<StreamK<>>, MainLoop<ResidentA<true>>, LayoutB<nZ<half>>>>()));
    KUKRI_TRY(
        (Launch<
            Gemm<Npu, half, RuntimeTiles, RuntimeLoop, Schedule<RuntimeSplit<RuntimeSwizzle>>, Prologue<Repack>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Schedule<GroupedByM<>>, Prologue<Dequantize<Int4x2>>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, bfloat16_t, Schedule<GroupedByK<>>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Prologue<BackToBack>, LayoutC<zN<half>>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Schedule<SmallShape>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Schedule<Gemv>>>()));
    KUKRI_TRY((Launch<Gemm<Npu, half, Masked, Epilogue<decltype(Silu(gate) * up)>>>()));
    KUKRI_TRY((Launch<Attention<Npu, half>>()));
    KUKRI_TRY((Launch<Convolution<Npu, half>>()));
    KUKRI_TRY(Rowwise<Npu>{}(row::Softmax{}, kOut, kIn));
    return Relayout<Npu>{}(InNz(static_cast<half*>(nullptr), 1, 1), InNd(static_cast<const half*>(nullptr), 1, 1));
}

__global__ __aicore__ void OwnKernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, int64_t side)
{
    using Guest = Gemm<Npu, float, Beside<UserBytes<Memory::L1, 1024>>, Schedule<Swizzle<2, Bands::Rows>>>;
    AscendC::TPipe pipe;
    Guest::Kernel{}({{side, side, side}, (__gm__ float*)a, (__gm__ float*)b, (__gm__ float*)c});
}

__global__ __mix__(1, 2) void OwnFusedKernel(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR bias, GM_ADDR workspace,
                                             int64_t n)
{
    const auto epilogue = Gelu(Product<0>{} + PerColumn((__gm__ half*)bias, n));
    using Fused = Gemm<Npu, half, Epilogue<decltype(epilogue)>>;
    Fused::Kernel{}({{{n, n, n}, (__gm__ half*)a, (__gm__ half*)b, (__gm__ half*)c}, epilogue, {workspace, 0}});
}
#endif

#if KUKRI_ARCH == 2201
Status OnAtlasA2() { return Launch<Gemm<Npu, Int4x2>>(); }
#elif KUKRI_ARCH == 3510
Status OnThe950()
{
    KUKRI_TRY((Launch<Gemm<Npu, Float8E4M3>>()));
    return Launch<Gemm<Npu, Mx<Float4x2E2M1>, Bias<float>>>();
}
#endif
