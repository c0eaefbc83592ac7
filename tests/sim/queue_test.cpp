// TPipe's allocator, pools, and the kinds of queue.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;
using testing::HasSubstr;

template <class T>
uint32_t AddressOf(const LocalTensor<T>& tensor)
{
    return static_cast<uint32_t>(tensor.GetPhyAddr());
}

std::string Check(const std::function<void()>& kernel) { return Checked({sim::kVectorKernel, 1}, kernel, false); }

TEST(TPipe, PoolsHandOutTheirOwnRanges)
{
    const auto kernel = [] {
        TPipe pipe;
        TBuf<> first, inPool, inOverlay;
        TBufPool<TPosition::VECCALC> pool, overlay;
        pipe.InitBuffer(first, 33);
        pipe.InitBufPool(pool, 1024);
        pipe.InitBufPool(overlay, 512, pool);
        pool.InitBuffer(inPool, 100);
        overlay.InitBuffer(inOverlay, 100);
        EXPECT_EQ(AddressOf(inPool.Get<float>()), 64U);
        EXPECT_EQ(AddressOf(inOverlay.GetWithOffset<float>(8, 32)), 96U);
        LocalTensor<float> rest;
        PopStackBuffer<float, TPosition::LCM>(rest);
        EXPECT_EQ(AddressOf(rest), 1088U);
        pipe.Reset();
        pipe.InitBuffer(inPool, 32);
        EXPECT_EQ(AddressOf(inPool.Get<float>()), 0U);
        EXPECT_EQ(GetTPipePtr(), &pipe);
    };
    EXPECT_EQ(Check(kernel), "");
}

TEST(TQue, KeepsItsBooks)
{
    const auto kernel = [] {
        TPipe pipe;
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, Std::make_tuple(4096, 64), Std::make_tuple(512, 64));
        LocalTensor<half> tensor = queue.AllocTensor<half>();
        tensor.SetUserTag(7);
        queue.EnQue(tensor[16]);
        EXPECT_EQ(std::tuple(queue.VacantInQue(), queue.HasIdleBuffer(), queue.GetState(tensor)),
                  std::tuple(false, true, TBufState::ENQUE));
        const LocalTensor<float> whole = queue.DeQue<float>();
        EXPECT_EQ(std::tuple(AddressOf(whole), whole.GetSize(), whole.GetUserTag()), std::tuple(4096U, 16U, 7));
        queue.FreeTensor(whole);
        queue.FreeAllEvent();
        tensor = queue.AllocTensor<half>();
        EXPECT_EQ(AddressOf(tensor), 512U);
        queue.FreeTensor(tensor);
    };
    EXPECT_EQ(Check(kernel), "");
}

TEST(TQue, InPlaceAndRedirectedQueuesOrderTheirPipes)
{
    const DeviceBytes in(4096), out(4096);
    const auto kernel = [&] {
        TPipe pipe;
        TQue<TPosition::VECIN, 0> inPlace;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> through;
        pipe.InitBuffer(inPlace, 2, 256);
        pipe.InitBuffer(through, 2, 256);
        for (int i = 0; i < 16; ++i) {
            LocalTensor<float> x, y = through.AllocTensor<float>();
            inPlace.AllocTensor(x);
            DataCopy(x, in.As<float>()[64 * i], 64);
            DataCopy(y, in.As<float>(), 64);
            inPlace.EnQue(x);
            inPlace.DeQue(x);
            Add(y, y, x, 64);
            inPlace.FreeTensor(x);
            through.EnQue<TPosition::VECOUT, TPosition::GM>(y);
            DataCopy(out.As<float>()[64 * i], through.DeQue<TPosition::VECOUT, TPosition::GM, float>(), 64);
            through.FreeTensor(y);
        }
    };
    EXPECT_EQ(Check(kernel), "");
}

TEST(TPipe, SpillsToGm)
{
    const DeviceBytes spill(1024);
    const auto kernel = [&] {
        TPipe pipe;
        const LocalTensor<float> x(TPosition::VECCALC, 0, 64);
        pipe.InitSpmBuffer(spill.As<float>(), 1024);
        Duplicate(x, 3.0F, 64);
        pipe.WriteSpmBuffer(x, 64, 8);
        Duplicate(x, 4.0F, 64);
        pipe.ReadSpmBuffer(x, 64, 8);
        EXPECT_EQ(x.GetValue(63), 3);
    };
    EXPECT_EQ(Check(kernel), "");
}

TEST(TQue, Misuse)
{
    using Queue = TQue<TPosition::VECIN, 1>;
    const auto misuse = [](const std::function<void(Queue&, LocalTensor<float>)>& use) {
        return Check([&] {
            TPipe pipe;
            Queue queue;
            pipe.InitBuffer(queue, 2, 32);
            use(queue, queue.AllocTensor<float>());
        });
    };
    EXPECT_THAT(misuse([](Queue& q, auto /*t*/) { q.DeQue<float>(); }),
                HasSubstr("error: deadlock: DeQue: the queue is empty"));
    EXPECT_THAT(misuse([](Queue& q, auto /*t*/) { q.AllocTensor<float>(), q.AllocTensor<float>(); }),
                HasSubstr("error: deadlock: AllocTensor"));
    EXPECT_THAT(misuse([](Queue& q, auto t) { q.EnQue(t), q.EnQue(q.AllocTensor<float>()); }),
                HasSubstr("error: parameter: EnQue: the queue is full"));
    EXPECT_THAT(misuse([](Queue& q, auto t) { q.FreeTensor(t), q.FreeTensor(t); }),
                HasSubstr("error: parameter: FreeTensor: the tensor was already freed"));
    EXPECT_THAT(misuse([](Queue& /*q*/, auto t) { Queue().EnQue(t); }),
                HasSubstr("error: parameter: EnQue: the queue has had no InitBuffer"));
    EXPECT_THAT(misuse([](Queue& /*q*/, auto /*t*/) {}), HasSubstr("warning: AllocTensor: this tensor is never freed"));
}

} // namespace
} // namespace kukri::test
