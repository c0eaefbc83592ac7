// `Kernel{}(params)` inside a kernel of the user's.
#include "gemm/harness.hpp"
#include "kukri/sim/check.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

constexpr uint32_t kKept = 4096; // bytes

/// Holds data of its own in L1, and events of its own, while the GEMM runs.
template <class Kernel>
__global__ __aicore__ void BesideTPipe(typename Kernel::Params params, GM_ADDR input, GM_ADDR output)
{
    TPipe pipe;
    TQue<TPosition::A1, 1> queue;
    pipe.InitBuffer(queue, 2, kKept);
    GlobalTensor<uint8_t> from;
    GlobalTensor<uint8_t> to;
    from.SetGlobalBuffer(input);
    to.SetGlobalBuffer(output + GetBlockIdx() * kKept);

    LocalTensor<uint8_t> kept = queue.AllocTensor<uint8_t>();
    DataCopy(kept, from, kKept);
    queue.EnQue(kept);
    Kernel{}(params);
    kept = queue.DeQue<uint8_t>();
    DataCopy(to, kept, kKept);
    queue.FreeTensor(kept);
}

template <class Matmul>
struct Outcome {
    using H = Harness<Matmul>;
    static constexpr uint32_t kBlocks = 2;

    explicit Outcome(sim::KernelType type) : product(H::Case(300, 270, 300), kDeviceMemory)
    {
        const DeviceArray<Arch::AtlasA2, uint8_t> input(std::vector<uint8_t>(kKept, 42));
        const DeviceArray<Arch::AtlasA2, uint8_t> output(size_t{kBlocks} * kKept);
        sim::Launch({type, kBlocks}, BesideTPipe<typename Matmul::Kernel>, H::ArgumentsFor(product), input.Data(),
                    output.Data());
        status = Runtime<Arch::AtlasA2>::Synchronize();
        dataSurvived = output.ToHost() == std::vector<uint8_t>(output.Size(), 42);
    }

    GemmData product;
    Status status;
    bool dataSurvived;
};

TEST(OwnKernel, LeavesTheTPipesMemoryAndEventsAlone)
{
    using Matmul = Gemm<Arch::AtlasA2, half, Bias<half>, Beside<UserBytes<Memory::L1, 2 * kKept>>>;
    for (const sim::KernelType type : {sim::kCubeKernel, sim::kMixedKernel}) {
        const Outcome<Matmul> outcome(type);
        EXPECT_TRUE(Harness<Matmul>::Finishes(outcome.status, outcome.product));
        EXPECT_TRUE(outcome.dataSurvived);
    }
}

// These show that the test above can fail.
TEST(OwnKernel, UndeclaredMemoryIsOverwritten)
{
    EXPECT_FALSE((Outcome<Gemm<Arch::AtlasA2, half>>(sim::kCubeKernel).dataSurvived));
}

TEST(OwnKernel, UndeclaredEventsCollide)
{
    using Matmul = Gemm<Arch::AtlasA2, half, Beside<UserBytes<Memory::L1, 2 * kKept>, UserEventIds<0>>>;
    const sim::CheckScope check;
    const Outcome<Matmul> outcome(sim::kCubeKernel);
    EXPECT_NE(Format(check.Findings().at(0)).find("set a second time"), std::string::npos);
}

TEST(OwnKernel, DefaultTilesShrinkToTheRoomLeft)
{
    using H = Harness<
        Gemm<Arch::AtlasA2, half,
             Beside<UserBytes<Memory::L1, 400'000>, UserBytes<Memory::L0C, 70'000>, UserBytes<Memory::L0A, 50'000>>>>;
    EXPECT_TRUE(H::Multiplies(H::Case(150, 200, 300)));
}

using Fp16 = Gemm<Arch::AtlasA2, half>;

__global__ __cube__ void Twice(GM_ADDR a, GM_ADDR b, GM_ADDR between, GM_ADDR c, int64_t side)
{
    InitSocState();
    Fp16::Kernel{}({{side, side, side}, (__gm__ half*)a, (__gm__ half*)b, (__gm__ half*)between});
    Fp16::Kernel{}({{side, side, side}, (__gm__ half*)between, (__gm__ half*)b, (__gm__ half*)c});
}

TEST(OwnKernel, OneProductFeedsTheNext)
{
    constexpr int64_t kSide = 20;
    using Array = DeviceArray<Arch::AtlasA2, half>;
    const Array ones(std::vector<half>(kSide * kSide, 1.0F));
    const Array between(ones.Size());
    const Array c(ones.Size());
    const auto address = [](const Array& array) { return reinterpret_cast<uint8_t*>(array.Data()); };
    sim::Launch({sim::kCubeKernel, 1}, Twice, address(ones), address(ones), address(between), address(c), kSide);
    for (const float value : c.ToHost()) ASSERT_EQ(value, kSide * kSide);
}

TEST(OwnKernel, OnTheCpuTheCallerIsTheOnlyCore)
{
    using Matmul = Gemm<Arch::Cpu, float>;
    const GemmData data(Harness<Matmul>::Case(200, 210, 220));
    Matmul::Kernel{}(Harness<Matmul>::ArgumentsFor(data));
    EXPECT_TRUE(data.Verify());
}

} // namespace
} // namespace kukri::test
