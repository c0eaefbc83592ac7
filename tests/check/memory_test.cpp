// Unwritten bytes, bounds, overlaps, and the warnings.
#include "check/findings.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

class Unwritten : public testing::Test {
protected:
    /// Stores the first `count` floats of the tensor that `compute` returns, and copies them to the host.
    static std::string Output(uint32_t count,
                              const std::function<LocalTensor<float>(GlobalTensor<float> unwritten)>& compute)
    {
        return Program(count, [&](GlobalTensor<float> input, GlobalTensor<float> output) {
            const LocalTensor<float> result = compute(input);
            Drain();
            DataCopyPad(output, result, DataCopyExtParams(1, count * sizeof(float), 0, 0, 0));
        });
    }

    static std::string Program(uint32_t downloaded,
                               const std::function<void(GlobalTensor<float> input, GlobalTensor<float> output)>& kernel,
                               const sim::LaunchConfig& config = kOneVector)
    {
        const sim::CheckScope scope;
        aclrtSetDevice(0);
        std::array<GlobalTensor<float>, 2> tensors;
        for (GlobalTensor<float>& tensor : tensors) {
            void* memory = nullptr;
            aclrtMalloc(&memory, 4096, ACL_MEM_MALLOC_HUGE_FIRST);
            tensor.SetGlobalBuffer(static_cast<float*>(memory));
        }
        const std::string report = RunKernel(config, [&] { kernel(tensors[0], tensors[1]), Drain(); });
        testing::internal::CaptureStderr();
        float host[1024];
        aclrtMemcpy(host, sizeof host, tensors[1].GetPhyAddr(), downloaded * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
        for (const GlobalTensor<float>& tensor : tensors) aclrtFree(tensor.GetPhyAddr(0));
        return report + testing::internal::GetCapturedStderr();
    }

    /// `compute` turns 20 ones and 44 unwritten floats into a tensor whose first `clean` floats alone are sound.
    static void ExpectSound(uint32_t clean, const char* culprit,
                            const std::function<void(LocalTensor<float> y, LocalTensor<float> x)>& compute)
    {
        const auto run = [&](GlobalTensor<float> /*unwritten*/) {
            compute(Ub(1024, 512), (Ones(0, 20), Ub(0, 256)));
            return Ub(1024, 512);
        };
        EXPECT_EQ(Output(clean, run), "") << culprit;
        EXPECT_THAT(Output(clean + 1, run), IsError("uninitialized", std::string("uninitialized: ") + culprit));
    }
};

TEST_F(Unwritten, PassesThroughEachKindOfInstructionLaneByLane)
{
    ExpectSound(20, "Exp", [](auto y, auto x) { Exp(x, x, 64), Add(y, x, x, 64); });
    ExpectSound(20, "Cast", [](auto y, auto x) {
        Cast(Ub<half>(4096), x, RoundMode::CAST_NONE, 64), Cast(y, Ub<half>(4096), RoundMode::CAST_NONE, 64);
    });
    ExpectSound(20, "DataCopyPad", [](auto y, auto x) { DataCopy(y, x, 64); });
    ExpectSound(160, "DataCopyPad", [](auto y, auto x) { Brcb(y, x, 4, {1, 8}); });
    ExpectSound(2, "BlockReduceSum", [](auto y, auto x) { BlockReduceSum(y, x, 1, 64, 1, 1, 8); });
    ExpectSound(20, "Select", [](auto y, auto x) {
        CompareScalar(Ub<uint8_t>(4096), x, 0.0F, CMPMODE::GT, 64);
        Select(y, Ub<uint8_t>(4096), x, x, SELMODE::VSEL_TENSOR_TENSOR_MODE, 24);
    });
    ExpectSound(10, "DataCopyPad", [](auto y, auto x) {
        uint64_t kept = 0;
        GatherMask(y, x, 1, false, 0, {1, 1, 8, 8}, kept);
    });
    ExpectSound(20, "Tanh", [](auto y, auto x) { Tanh(y, x, 64); });
    ExpectSound(16, "SoftMax", [](auto y, auto x) { SoftMax(y, x, SoftMaxTiling{}, {4, 8, 4, 8}); });
}

TEST_F(Unwritten, IsReportedWhereTheScalarUnitTakesIt)
{
    EXPECT_THAT(Checked(kOneVector, [] { Ub(0).GetValue(3); }), IsError("uninitialized", "GetValue"));
    EXPECT_THAT(Checked(kOneVector, [] { Ub(0)(2) = Ub(0)(3); }), IsError("uninitialized", "operator()"));
    EXPECT_EQ(Checked(kOneVector, [] { Ub(0)(3) = 1, Ub(0)(2) = Ub(0)(3), Ub(0).GetValue(2); }), "");
}

TEST_F(Unwritten, AnInputThatWasNeverUploaded)
{
    const auto doubled = [](GlobalTensor<float> input) {
        DataCopy(Ub(0), input, 64);
        Drain();
        Muls(Ub(0), Ub(0), 2.0F, 64);
        return Ub(0);
    };
    EXPECT_THAT(Output(64, doubled), AllOf(IsError("uninitialized", "uninitialized: Muls"), HasSubstr("aclrtMemcpy")));
    const auto adds = [](auto /*input*/, auto output) {
        SetAtomicAdd<float>(), DataCopy(output, Ones(0), 64), SetAtomicNone();
    };
    EXPECT_THAT(Program(64, adds), IsError("uninitialized", "uninitialized: DataCopy"));
    EXPECT_THAT(Program(65, [](auto /*input*/, auto output) { DataCopy(output, Ones(0), 64); }),
                IsWarning("4 bytes, the first at offset 256"));
}

TEST_F(Unwritten, ThePaddingOfABlockMattersOnlyIfItIsUsed)
{
    const auto kernel = [](auto /*input*/, auto output) { DataCopy(output, Ones(0, 1), 8); };
    EXPECT_EQ(Program(1, kernel), "");
    EXPECT_THAT(Program(2, kernel), IsError("uninitialized", "DataCopy: stores bytes"));
}

TEST_F(Unwritten, StoresThroughRawPointersCount)
{
    const auto kernel = [](GlobalTensor<float> input) {
        std::fill_n(input.GetPhyAddr(0), 8, -1.0F);
        std::fill_n(Peek(Ub(32)), 8, 0.0F);
        DataCopy(Ub(0), input, 8);
        return Ub(0);
    };
    EXPECT_EQ(Output(16, kernel), "");
}

TEST_F(Unwritten, RowsThatAProductOnlyPadsAreHarmless)
{
    const DeviceBytes zeros(4096);
    const auto kernel = [&](uint16_t stored, uint16_t k, GlobalTensor<float> output) {
        const LocalTensor<half> l1(TPosition::A1, 0, 512), a(TPosition::A2, 0, 512), b(TPosition::B2, 0, 512);
        const LocalTensor<float> c(TPosition::CO1, 0, 256);
        DataCopy(l1, zeros.As<half>(), Nd2NzParams(1, 5, 16, 0, 16, 16, 1, 0));
        Drain();
        LoadData(a, l1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
        LoadData(b, l1, LoadData2DParams(0, 1, 1, 0, 0, true, 0));
        Drain();
        Mmad(c, a, b, MmadParams(16, 16, k, 0, false, true));
        Drain();
        Fixpipe(output, c, FixpipeParamsV220(16, stored, 16, 16, false));
    };
    EXPECT_EQ(Program(
                  0, [&](auto /*input*/, auto output) { kernel(5, 5, output); }, kOneCube),
              "");
    EXPECT_THAT(Program(
                    0, [&](auto /*input*/, auto output) { kernel(6, 5, output); }, kOneCube),
                IsError("uninitialized", "uninitialized: Mmad"));
    EXPECT_THAT(Program(
                    0, [&](auto /*input*/, auto output) { kernel(5, 6, output); }, kOneCube),
                IsError("uninitialized", "uninitialized: Mmad"));
}

TEST(Bounds, UseAfterFree)
{
    GlobalTensor<float> stale = DeviceBytes(256).As<float>();
    EXPECT_THAT(Checked(kOneVector, [&] { DataCopy(Ub(0), stale, 64); }), IsError("bounds", "it was freed here"));
    EXPECT_THAT(Checked(kOneVector, [&] { *static_cast<volatile float*>(stale.GetPhyAddr(0)) = 1; }),
                AllOf(IsError("bounds", "freed GM"), NamesLine(__LINE__ - 1)));
}

TEST(Bounds, APipesTensorEndsWithItsBlock)
{
    const auto kernel = [](int32_t count) {
        TPipe pipe;
        TBuf<> first, second;
        pipe.InitBuffer(first, 100);
        pipe.InitBuffer(second, 100);
        Duplicate(first.Get<float>(8).ReinterpretCast<int32_t>(), 0, count);
    };
    EXPECT_EQ(Checked(kOneVector, [&] { kernel(32); }), "");
    EXPECT_THAT(Checked(kOneVector, [&] { kernel(33); }), IsError("bounds", "4 bytes past its tensor"));
    EXPECT_THAT(RunKernel(kOneVector, [&] { kernel(33); }), IsWarning("bounds"));
}

TEST(Bounds, SetSizeDoesNotEnlargeAPipesBlock)
{
    const auto kernel = [] {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 256);
        LocalTensor<float> tensor = buffer.Get<float>();
        tensor.SetSize(128);
        Duplicate(tensor, 0.0F, 128);
    };
    EXPECT_THAT(Checked(kOneVector, kernel), IsError("bounds", "256 bytes past its tensor"));
}

TEST(Parameters, ScratchMustNotOverlapAnOperand)
{
    const auto kernel = [](uint32_t scratch) { Sigmoid(Ub(256), Ones(0), Ub<uint8_t>(scratch, 256), 64), Drain(); };
    EXPECT_THAT(Checked(kOneVector, [&] { kernel(224); }), IsError("parameter", "tmp overlaps"));
    EXPECT_EQ(Checked(kOneVector, [&] { kernel(512); }), "");
}

TEST(Parameters, OverlapWithinAnInstruction)
{
    const auto run = [](const std::function<void(LocalTensor<float>)>& call) {
        return Checked(kOneVector, [&] { call(Ones(0, 1024)); });
    };
    EXPECT_THAT(run([](auto x) { Abs(x, x[8], 64); }), IsError("parameter", "overlap in part"));
    EXPECT_THAT(run([](auto x) { Abs(x[64], x, 128); }), IsError("parameter", "an earlier repeat"));
    EXPECT_THAT(run([](auto x) { Brcb(x, x, 1, {1, 8}); }), IsError("parameter", "does not allow"));
    EXPECT_THAT(run([](auto x) { Cast(x, x.template ReinterpretCast<half>(), RoundMode::CAST_NONE, 256); }),
                IsError("parameter", "an earlier repeat"));
    EXPECT_EQ(run([](auto x) { Cast(x, x[128].template ReinterpretCast<half>(), RoundMode::CAST_NONE, 256); }), "");
    EXPECT_EQ(run([](auto x) { Cast(x.template ReinterpretCast<half>(), x, RoundMode::CAST_NONE, 256); }), "");
    EXPECT_EQ(
        run([](auto x) {
            Add(x, x, x[32], 32), Add(x, x[64], x, 64, 15, {1, 1, 1, 0, 8, 0}), WholeReduceSum(x, x, 64, 16, 1, 1, 8);
        }),
        "");
}

TEST(Parameters, TypesAndModes)
{
    const auto error = [](const char* text) { return IsError("parameter", text); };
    EXPECT_THAT(Checked(kOneVector, [] { Abs(Ub<int32_t>(0), Ub<int32_t>(0), 8); }), error("cannot hold int32_t"));
    EXPECT_THAT(Checked(kOneVector, [] { Add(Ub<bfloat16_t>(0), Ub<bfloat16_t>(0), Ub<bfloat16_t>(0), 8); }),
                error("cannot hold bfloat16_t"));
    EXPECT_THAT(Checked(kOneVector, [] { Cast(Ub<bfloat16_t>(256), Ub(0), RoundMode::CAST_NONE, 8); }),
                error("cannot use CAST_NONE"));
    EXPECT_THAT(Checked(kOneVector, [] { Cast(Ub<int8_t>(256), Ub(0), RoundMode::CAST_RINT, 8); }),
                error("in one step"));
    EXPECT_THAT(Checked(kOneVector, [] { Cast(Ub<half>(256), Ub<int32_t>(0), RoundMode::CAST_NONE, 8); }),
                error("SetDeqScale"));
    EXPECT_THAT(Checked(kOneVector, [] { CompareScalar(Ub<uint8_t>(256), Ub(0), 0.0F, CMPMODE::EQ, 40); }),
                error("multiple of 64"));
    EXPECT_THAT(Checked(kOneVector, [] { SetMaskCount(), Abs(Ub(0), Ub(0), 64, 1, {}); }), error("counter mode"));
    EXPECT_THAT(Checked(kOneVector, [] { WholeReduceSum(Ub(256), Ub(0), 64, 256, 1, 1, 0); }),
                error("repeatTime is 256"));
    EXPECT_THAT(Checked(kOneVector, [] { ShiftLeft(Ub<int16_t>(0), Ub<int16_t>(0), 17, 8); }), error("distance is 17"));
    EXPECT_THAT(Checked(kOneCube, [] { set_flag(PIPE_V, PIPE_MTE3, 0); }), error("no PIPE_V"));
}

TEST(Warnings, OfStateLeftBehindAndOfLikelySlips)
{
    const DeviceBytes memory(40);
    EXPECT_THAT(Checked(kOneVector, [] { SetFlag<HardEvent::MTE3_V>(2); }), IsWarning("MTE3_V id 2 is still set"));
    EXPECT_THAT(Checked(kOneGroup, [] { CrossCoreSetFlag<2, PIPE_MTE3>(4); }), IsWarning("cross-core flag 4"));
    EXPECT_THAT(Checked(kOneVector, [] { SetMaskCount(); }), IsWarning("counter mode"));
    EXPECT_THAT(Checked(kOneVector, [] { SetVectorMask<half>(7); }), IsWarning("ResetMask"));
    EXPECT_THAT(Checked(kOneVector, [&] { DataCopy(memory.As<float>(), Ones(0), 8); }),
                IsWarning("PipeBarrier<PIPE_ALL>"));
    EXPECT_THAT(Checked(kOneVector, [&] { DataCopy(memory.As<float>(), Ones(0), 16), Drain(); }),
                IsWarning("24 bytes past"));
    EXPECT_THAT(Checked(kOneCube, [] { Duplicate(Ub(0), 0.0F, 8); }), IsWarning("it is for vector cores"));
    EXPECT_EQ(Checked(kOneGroup, [] { Duplicate(Ub(0), 0.0F, 8); }), "");
}

TEST(Warnings, OnlyTheFirstOverflowOfHalf)
{
    const int line = __LINE__;
    const auto kernel = [] {
        Muls(Ub<half>(256), Ones<half>(0), half(300), 64);
        Mul(Ub<half>(0), Ub<half>(256), Ub<half>(256), 64);
        Exp(Ub<half>(0), Ub<half>(256), 64), Muls(Ub<half>(0), Ub<half>(256), half(1000), 64);
    };
    EXPECT_THAT(Checked(kTwoVectors, kernel),
                AllOf(IsWarning("90000 overflows half"), NamesLine(line + 3), Not(NamesLine(line + 4))));
}

} // namespace
} // namespace kukri::test
