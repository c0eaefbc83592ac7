// The byte-granular copies, slices and atomic stores against their formulas.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

template <class T>
void CheckLoad(Model& model)
{
    constexpr int64_t kC0 = 32 / sizeof(T);
    const auto [dst, out] = model.Local<T>(TPosition::VECIN, 64);
    const auto [src, in] = model.Global<T>(sizeof(T) * model.Pick(0, 9));
    const int64_t length = model.Pick(0, 70);
    const int64_t gap = model.Pick(0, 9);
    const DataCopyExtParams p(model.Pick(0, 9), length * sizeof(T), gap * sizeof(T), model.Pick(0, 2), 0);
    const bool pads = model.Pick(0, 1) == 1;
    const DataCopyPadExtParams<T> pad(model.Pick(0, 1) == 1, pads ? model.Pick(0, kC0) : 0,
                                      pads ? model.Pick(1, kC0) : 0, sizeof(T) == 8 ? 0 : 9);
    SetPadValue<T>(5);
    DataCopyPad(dst, src, p, pad);
    const int64_t span = Up(pad.leftPadding + length + pad.rightPadding, kC0);
    for (int64_t x = 0; length > 0 && x < p.blockCount * span; ++x) {
        const T* burst = in.before + x / span * (length + gap);
        const int64_t i = x % span - pad.leftPadding;
        out.expected[x / span * (span + p.dstStride * kC0) + x % span] =
            i >= 0 && i < length ? burst[i] : (!pads ? burst[0] : (pad.isPad ? pad.paddingValue : 5));
    }
}

template <class T>
void CheckStore(Model& model)
{
    const auto [src, in] = model.Local<T>(TPosition::VECOUT, 32);
    const auto [dst, out] = model.Global<T>(sizeof(T) * model.Pick(0, 9));
    const int64_t length = model.Pick(0, 70);
    const int64_t gap = model.Pick(0, 9);
    const DataCopyParams p(model.Pick(0, 9), length * sizeof(T), model.Pick(0, 2), gap * sizeof(T));
    DataCopyPad(dst, src, p);
    for (int64_t i = 0; i < p.blockCount; ++i)
        std::copy_n(in.before + i * (Up(p.blockLen, 32) + 32 * p.srcGap) / sizeof(T), length,
                    out.expected + i * (length + gap));
}

TEST(DataCopyPad, BothDirections)
{
    ForTypes<int8_t, int16_t, int32_t, int64_t>([](auto element) {
        Model::CheckVector(30, CheckLoad<decltype(element)>);
        Model::CheckVector(30, CheckStore<decltype(element)>);
    });
}

TEST(DataCopy, FractalsToRows)
{
    Model::CheckVector(30, [](Model& model) {
        const auto [src, in] = model.Local<uint32_t>(TPosition::VECOUT);
        const auto [dst, out] = model.Global<uint32_t>(4);
        const Nz2NdParamsFull p(model.Pick(0, 3), model.Pick(1, 20), 16 * model.Pick(1, 3), model.Pick(1, 9),
                                model.Pick(0, 30), model.Pick(48, 60), 1300);
        DataCopy(dst, src, p);
        for (int64_t x = 0; x < p.ndNum * p.nValue * p.dValue; ++x) {
            const int64_t b = x / (p.nValue * p.dValue);
            const int64_t r = x / p.dValue % p.nValue;
            const int64_t c = x % p.dValue;
            out.expected[b * p.dstNdMatrixStride + r * p.dstDStride + c] =
                in.before[b * p.srcNdMatrixStride * 256 + (c / 16 * p.srcNStride + r) * 16 + c % 16];
        }
    });
}

TEST(DataCopy, Slices)
{
    Model::CheckVector(20, [](Model& model) {
        const auto [dst, out] = model.Local<uint32_t>(TPosition::VECIN);
        const auto [src, in] = model.Global<uint32_t>();
        const auto pick = [&](int64_t low, int64_t high) { return static_cast<uint32_t>(model.Pick(low, high)); };
        const uint32_t runs = pick(1, 3), rows = pick(1, 4), first = pick(0, 9), gap = pick(0, 5), skip = pick(0, 2);
        const SliceInfo from[] = {{first, first + runs * (8 + gap) - gap - 1, gap, 1, 60},
                                  {1, rows * (1 + skip) - skip, skip, 1, 20}};
        const SliceInfo to[] = {{0, runs * 8 - 1, 0, 1, 24}, {0, rows - 1, 0, 1, 4}};
        DataCopy(dst, src, to, from, 2);
        for (uint32_t x = 0; x < rows * runs * 8; ++x) {
            const uint32_t row = x / (runs * 8), col = x % (runs * 8);
            out.expected[row * 24 + col] =
                in.before[(1 + row * (1 + skip)) * 60 + first + col / 8 * (8 + gap) + col % 8];
        }
    });
}

template <class T>
void CheckAtomics(Model& model)
{
    const auto [src, in] = model.Local<T>(TPosition::VECOUT);
    const auto [dst, out] = model.Global<T>();
    model.Fill(in, 100, -99, 99);
    model.Fill(out, 100, -99, 99);
    const int64_t op = model.Pick(0, 2);
    const int64_t count = model.Pick(1, 100);
    op == 0 ? SetAtomicAdd<T>() : (op == 1 ? SetAtomicMax<T>() : SetAtomicMin<T>());
    DataCopyPad(dst, src, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
    SetAtomicNone();
    for (int64_t i = 0; i < count; ++i) {
        const double a = out.before[i], b = in.before[i];
        Model::Expect(out, i, op == 0 ? a + b : (op == 1 ? std::max(a, b) : std::min(a, b)));
    }
}

TEST(Atomics, EveryTypeAndOperation)
{
    ForTypes<int8_t, int16_t, int32_t, half, bfloat16_t, float>(
        [](auto element) { Model::CheckVector(12, CheckAtomics<decltype(element)>); });
}

TEST(Atomics, ThreadsLoseNoUpdate)
{
    const DeviceBytes total(32);
    const auto kernel = [&] {
        const LocalTensor<int32_t> ones(TPosition::VECOUT, 0, 8);
        Duplicate(ones, 1, 8);
        SetAtomicAdd<int32_t>();
        for (int i = 0; i < 500; ++i) DataCopy(total.As<int32_t>(), ones, 8);
    };
    EXPECT_EQ(RunKernel({sim::kVectorKernel, 200}, kernel), "");
    EXPECT_EQ(total.Data<int32_t>()[7], 100000);
}

} // namespace
} // namespace kukri::test
