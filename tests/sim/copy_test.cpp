// The copies against their formulas, over random legal parameters.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

template <class Dst, class Src>
void CheckBursts(Model& model, const Dst& dst, const Src& src, int64_t unit, int64_t most)
{
    const DataCopyParams p(model.Pick(0, most), model.Pick(0, most), model.Pick(0, 3), model.Pick(0, most / 2));
    DataCopy(dst.first, src.first, p);
    const int64_t length = p.blockLen * unit;
    for (int64_t i = 0; i < p.blockCount; ++i) {
        std::memcpy(reinterpret_cast<char*>(dst.second.expected) + i * (length + p.dstGap * unit),
                    reinterpret_cast<const char*>(src.second.before) + i * (length + p.srcGap * 32), length);
    }
}

TEST(DataCopy, BurstsOnACubeCore)
{
    Model::Check(sim::kCubeKernel, 100, [](Model& m) {
        switch (m.Pick(0, 3)) {
            case 0: return CheckBursts(m, m.Local<int8_t>(TPosition::A1, 64), m.Global<int8_t>(m.Pick(0, 40)), 32, 20);
            case 1: return CheckBursts(m, m.Global<half>(6), m.Local<half>(TPosition::B1), 32, 20);
            case 2: return CheckBursts(m, m.Local<float>(TPosition::C2), m.Local<float>(TPosition::C1), 64, 3);
            default:
                return CheckBursts(m, m.Local<uint64_t>(TPosition::C2PIPE2GM), m.Local<uint64_t>(TPosition::C1), 128,
                                   2);
        }
    });
}

TEST(DataCopy, BurstsOnAVectorCore)
{
    Model::Check(sim::kVectorKernel, 100, [](Model& m) {
        switch (m.Pick(0, 2)) {
            case 0:
                return CheckBursts(m, m.Local<float>(TPosition::VECIN, 32), m.Global<float>(4 * m.Pick(0, 9)), 32, 20);
            case 1: return CheckBursts(m, m.Global<int64_t>(8), m.Local<int64_t>(TPosition::VECOUT), 32, 20);
            default:
                return CheckBursts(m, m.Local<half>(TPosition::VECCALC, 32768), m.Local<half>(TPosition::VECIN), 32,
                                   20);
        }
    });
}

TEST(DataCopy, HalfBiasIsWidened)
{
    Model::Check(sim::kCubeKernel, 10, [](Model& model) {
        const auto [table, out] = model.Local<float>(TPosition::C2);
        const auto [bias, in] = model.Local<half>(TPosition::C1);
        const DataCopyParams p(1, model.Pick(1, 8), 0, 0);
        for (int j = 0; j < 32 * p.blockLen; ++j) Model::Set(in, j, half(out.expected[j] = static_cast<float>(j - 9)));
        DataCopy(table, bias, p);
    });
}

TEST(DataCopy, OnTheOtherKindOfCoreDoesNothing)
{
    Model::Check(sim::kCubeKernel, 1,
                 [](Model& m) { DataCopy(m.Local<half>(TPosition::VECIN).first, m.Global<half>().first, 64); });
}

TEST(DataCopy, RowsToFractals)
{
    ForTypes<int8_t, uint16_t, uint32_t>([](auto zero) {
        using T = decltype(zero);
        Model::Check(sim::kCubeKernel, 60, [](Model& model) {
            constexpr int64_t kC0 = 32 / sizeof(T);
            const auto [dst, out] = model.Local<T>(TPosition::A1, 32);
            const auto [src, in] = model.Global<T>(sizeof(T) * model.Pick(0, 5));
            Nd2NzParams p(model.Pick(0, 2), model.Pick(0, 20), model.Pick(0, 70), model.Pick(0, 999), model.Pick(1, 99),
                          0, model.Pick(1, 2), 0);
            p.dstNzC0Stride = p.nValue * p.dstNzNStride + model.Pick(1, 3);
            p.dstNzMatrixStride = p.dstNzC0Stride * Up(p.dValue, kC0);
            DataCopy(dst, src, p);
            for (int64_t b = 0; b < p.ndNum; ++b) {
                for (int64_t r = 0; r < p.nValue; ++r) {
                    for (int64_t c = 0; c < Up(p.dValue, kC0); ++c) {
                        out.expected[b * p.dstNzMatrixStride + (c / kC0 * p.dstNzC0Stride + r * p.dstNzNStride) * kC0 +
                                     c % kC0] =
                            c < p.dValue ? in.before[b * p.srcNdMatrixStride + r * p.srcDValue + c] : 0;
                    }
                }
            }
        });
    });
}

TEST(Fill, RunsWithGaps)
{
    ForTypes<uint16_t, int32_t>([](auto zero) {
        using T = decltype(zero);
        Model::Check(sim::kCubeKernel, 30, [](Model& model) {
            const bool inL1 = model.Pick(0, 1) == 1;
            const auto [dst, out] = model.Local<T>(inL1 ? TPosition::A1 : TPosition::B2, 512);
            const InitConstValueParams<T> p(model.Pick(0, 5), model.Pick(0, 5), model.Pick(0, 5),
                                            static_cast<T>(model.random()));
            Fill(dst, p);
            const int64_t unit = (inL1 ? 32 : 512) / sizeof(T);
            for (int64_t r = 0; r < p.repeatTimes; ++r)
                std::fill_n(out.expected + r * (p.blockNum + p.dstGap) * unit, p.blockNum * unit, p.initValue);
        });
    });
}

} // namespace
} // namespace kukri::test
