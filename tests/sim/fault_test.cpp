// What the hardware would refuse, or hang on, stops the kernel with its kind and its line.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;
using testing::AllOf;
using testing::HasSubstr;

class Faults : public testing::Test {
protected:
    static auto L1() { return LocalTensor<half>(TPosition::A1, 0, 1024); }
    static auto Left() { return LocalTensor<half>(TPosition::A2, 0, 1024); }
    static auto Right() { return LocalTensor<half>(TPosition::B2, 0, 1024); }
    static auto Acc() { return LocalTensor<float>(TPosition::CO1, 0, 1024); }

    /// Defined operands, so that nothing but the fault is wrong.
    static void Multiply(uint16_t n, uint8_t unitFlag)
    {
        Fill(Left(), InitConstValueParams<half>(1, 4, 0, 0.0F));
        Fill(Right(), InitConstValueParams<half>(1, 4, 0, 0.0F));
        PipeBarrier<PIPE_ALL>();
        Mmad(Acc(), Left(), Right(), MmadParams(16, n, 16, unitFlag, false, true));
    }

    DeviceBytes memory{1024};
    GlobalTensor<half> gm = memory.As<half>();
    GlobalTensor<float> out = memory.As<float>();
};

#define EXPECT_FAULT(kind, text, ...)                                 \
    EXPECT_THAT(Checked({sim::kCubeKernel, 1}, [&] { __VA_ARGS__; }), \
                AllOf(HasSubstr("fault_test.cpp:"), HasSubstr("error: " kind ": "), HasSubstr(text)))

TEST_F(Faults, NameTheLineAndItsCallers)
{
    const int line = __LINE__;
    const auto inner = [&] { WaitFlag<HardEvent::M_MTE1>(3); };
    const auto kernel = [&] { inner(); };
    EXPECT_THAT(OnCube(kernel),
                AllOf(HasSubstr("fault_test.cpp:" + std::to_string(line + 1) +
                                ": error: deadlock: WaitFlag: waits for M_MTE1 id 3"),
                      HasSubstr("fault_test.cpp:" + std::to_string(line + 2) + ": note: called from here")));
}

TEST_F(Faults, Parameters)
{
    EXPECT_FAULT("parameter", "dstNzNStride is 0", DataCopy(L1(), gm, Nd2NzParams(1, 2, 16, 0, 16, 16, 0, 0)));
    EXPECT_FAULT("parameter", "nValue is 16385", DataCopy(L1(), gm, Nd2NzParams(1, 16385, 16, 0, 16, 16, 1, 0)));
    EXPECT_FAULT("parameter", "no path from L0A to GM", DataCopy(gm, Left(), 16));
    EXPECT_FAULT("parameter", "k is 4096", Mmad(Acc(), Left(), Right(), MmadParams(16, 16, 4096, 0, false, true)));
    EXPECT_FAULT("parameter", "a is in L0B", Mmad(Acc(), Right(), Right(), MmadParams(16, 16, 16, 0, false, true)));
    EXPECT_FAULT("parameter", "b cannot hold int8_t",
                 Mmad(Acc(), Left(), Right().ReinterpretCast<int8_t>(), MmadParams()));
    EXPECT_FAULT("parameter", "unitFlag is 1", Multiply(16, 1));
    EXPECT_FAULT("parameter", "never deduced", Fixpipe(gm, Acc(), FixpipeParamsV220(16, 16, 16, 16, false)));
    EXPECT_FAULT("parameter", "needs a 16-bit type",
                 LoadData(Left().ReinterpretCast<float>(), L1().ReinterpretCast<float>(),
                          LoadData2DParams(0, 1, 1, 0, 0, true, 0)));
    EXPECT_FAULT(
        "parameter", "overlap",
        LoadDataWithTranspose(Left().ReinterpretCast<int8_t>(), L1().ReinterpretCast<int8_t>(), {0, 2, 1, 0, 0}));
    EXPECT_FAULT("parameter", "event id is 8", SetFlag<HardEvent::M_FIX>(8));
    EXPECT_FAULT("parameter", "no event M_V", SetFlag<HardEvent::M_V>(0));
}

TEST_F(Faults, Alignment)
{
    EXPECT_FAULT("alignment", "aligned to 512", LoadData(Left()[16], L1(), LoadData2DParams(0, 1, 1, 0, 0, false, 0)));
    EXPECT_FAULT("alignment", "the last 16 bytes are dropped", DataCopy(L1(), gm, 8));
}

TEST_F(Faults, Bounds)
{
    std::vector<half> host(16);
    GlobalTensor<half> hostTensor;
    hostTensor.SetGlobalBuffer(host.data());
    EXPECT_FAULT("bounds", "64 bytes past its GM allocation of 1024", DataCopy(L1(), gm, 544));
    EXPECT_FAULT("bounds", "512 bytes past its tensor",
                 LoadData(Left(), L1(), LoadData2DParams(0, 5, 0, 0, 0, false, 0)));
    EXPECT_FAULT("bounds", "not device memory", DataCopy(L1(), hostTensor, 16));
    EXPECT_FAULT("bounds", "null", DataCopy(L1(), GlobalTensor<half>(), 16));
}

TEST_F(Faults, Capacity)
{
    EXPECT_FAULT("capacity", "131072 bytes of L0B, which has 65536", LocalTensor<half>(TPosition::B2, 0, 512 * 128));
    EXPECT_FAULT("capacity", "524320 bytes of L1", TPipe pipe; TBuf<TPosition::A1> buffer;
                 pipe.InitBuffer(buffer, 524289));
}

TEST_F(Faults, UnitFlags)
{
    FixpipeParamsV220 store(16, 16, 16, 16, false);
    store.unitFlag = 3;
    EXPECT_FAULT("deadlock", "no Mmad with unitFlag 3", Multiply(16, 2); Fixpipe(out, Acc(), store));
    EXPECT_FAULT("deadlock", "no Fixpipe with unitFlag 3", Multiply(32, 3); Fixpipe(out, Acc(), store);
                 PipeBarrier<PIPE_ALL>(); Multiply(32, 3));
}

} // namespace
} // namespace kukri::test
