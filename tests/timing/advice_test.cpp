// Each piece of advice comes for a kernel that has its fault, at its line, and not for the mended kernel.
#include "timing/profiled.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

class Advice : public testing::Test {
protected:
    /// The line that the advice names: 0 for none, and -1 if there is no such advice.
    static int LineOf(const std::string& kind, uint32_t blocks, const std::function<void()>& kernel)
    {
        const sim::KernelProfile profile = Profiled({sim::kVectorKernel, blocks}, kernel);
        for (const sim::Advice& advice : profile.advice) {
            if (advice.kind == kind) return advice.line < 0 ? 0 : profile.lines[advice.line].stack.at(0).line;
        }
        return -1;
    }

    DeviceBytes memory{size_t{64} << 20, false};
    GlobalTensor<float> gm = memory.As<float>();
};

TEST_F(Advice, SingleBuffered)
{
    const auto kernel = [&](uint8_t buffers) {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, buffers, 8192);
        for (int i = 0; i < 8; ++i) {
            LocalTensor<float> tile = queue.AllocTensor<float>();
            DataCopy(tile, gm[i * 2048], 2048);
            queue.EnQue(tile);
            tile = queue.DeQue<float>();
            Exp(tile, tile, 2048);
            queue.FreeTensor(tile);
        }
    };
    EXPECT_EQ(LineOf("single-buffered", 1, [&] { kernel(1); }), __LINE__ - 7);
    EXPECT_EQ(LineOf("single-buffered", 1, [&] { kernel(2); }), -1);
}

TEST_F(Advice, PitchesAndBursts)
{
    const auto rows = [&](const char* kind, uint32_t bytes, uint32_t pitch) {
        const DataCopyExtParams params{64, bytes, pitch - bytes, 0, 0};
        return LineOf(kind, 1, [&] {
            for (int i = 0; i < 8; ++i) DataCopyPad(Ub(0, 16384), gm, params, DataCopyPadExtParams<float>{});
        });
    };
    EXPECT_GT(rows("misaligned-pitch", 512, 2044), 0);
    EXPECT_GT(rows("misaligned-pitch", 512, 2048 + 32), 0);
    EXPECT_EQ(rows("misaligned-pitch", 512, 2048), -1);
    EXPECT_GT(rows("short-bursts", 64, 2048), 0);
    EXPECT_EQ(rows("short-bursts", 512, 2048), -1);
}

TEST_F(Advice, BankConflict)
{
    const auto add = [](uint32_t second) {
        return LineOf("bank-conflict", 1, [=] { Add(Ub(0x20000, 8192), Ub(0, 8192), Ub(second, 8192), 8192); });
    };
    EXPECT_EQ(add(0x10000), __LINE__ - 2);
    EXPECT_EQ(add(0x10100), -1);
}

TEST_F(Advice, IdleAndUnevenCores)
{
    const auto work = [](int64_t calls) {
        for (int i = 0; i < calls; ++i) Duplicate(Ub(0, 8192), 0.0F, 8192);
    };
    EXPECT_EQ(LineOf("idle-cores", 8, [&] { work(100); }), 0);
    EXPECT_EQ(LineOf("idle-cores", 48, [&] { work(100); }), -1);
    EXPECT_EQ(LineOf("imbalance", 48, [&] { work(GetBlockIdx() == 0 ? 200 : 100); }), 0);
    EXPECT_EQ(LineOf("imbalance", 48, [&] { work(100); }), -1);
}

TEST_F(Advice, ScalarLoop)
{
    const auto fill = [](uint32_t count) {
        for (uint32_t i = 0; i < count; ++i) Ub(0, 1024).SetValue(i, 1);
    };
    EXPECT_EQ(LineOf("scalar-loop", 1, [&] { fill(1024); }), __LINE__ - 2);
    EXPECT_EQ(LineOf("scalar-loop", 1, [&] { fill(4); }), -1);
}

} // namespace
} // namespace kukri::test
