// The loads into L0 against their formulas, over random legal parameters.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

TPosition EitherL0(Model& model) { return model.Pick(0, 1) == 0 ? TPosition::A2 : TPosition::B2; }

TEST(LoadData, Fractals)
{
    Model::Check(sim::kCubeKernel, 100, [](Model& model) {
        const bool global = model.Pick(0, 2) == 0;
        const bool toL1 = global && model.Pick(0, 1) == 0;
        const auto [dst, out] = model.Local<uint16_t>(toL1 ? TPosition::A1 : EitherL0(model), 512);
        const LoadData2DParams p(model.Pick(30, 40), model.Pick(0, 9), model.Pick(0, 3), 0, model.Pick(0, 3),
                                 !global && model.Pick(0, 1) == 1, model.Pick(0, 1));
        const uint16_t* in = nullptr;
        const auto load = [&, to = dst](const auto& src) {
            LoadData(to, src.first, p);
            in = src.second.before;
        };
        global ? load(model.Global<uint16_t>(2)) : load(model.Local<uint16_t>(TPosition::A1, 32));
        for (int64_t r = 0; r < p.repeatTimes; ++r) {
            const int64_t from = (p.startIndex + (toL1 && p.addrMode == 1 ? -r : r) * p.srcStride) * 256;
            for (int64_t x = 0; x < 256; ++x)
                out.expected[r * (p.dstGap + 1) * 256 + x] = in[from + (p.ifTranspose ? x % 16 * 16 + x / 16 : x)];
        }
    });
}

template <class T>
void CopyElement(T* dst, int64_t to, const T* src, int64_t from)
{
    dst[to] = src[from];
}

void CopyElement(int4b_t* dst, int64_t to, const int4b_t* src, int64_t from)
{
    const int nibble = src[from / 2].nibble >> (from % 2 * 4) & 0xF;
    dst[to / 2].nibble = static_cast<int8_t>((dst[to / 2].nibble & (0xF0 >> (to % 2 * 4))) | nibble << (to % 2 * 4));
}

TEST(LoadDataWithTranspose, Squares)
{
    ForTypes<int4b_t, int8_t, half, uint32_t>([](auto zero) {
        using T = decltype(zero);
        Model::Check(sim::kCubeKernel, 30, [](Model& model) {
            constexpr int64_t kC0 = std::is_same_v<T, int4b_t> ? 64 : 32 / sizeof(T);
            constexpr int64_t kSide = std::max<int64_t>(kC0, 16);
            constexpr int64_t kFractals = kSide * kSide / (16 * kC0);
            const auto [dst, out] = model.Local<T>(kC0 == 64 ? TPosition::B2 : EitherL0(model));
            const auto [src, in] = model.Local<T>(TPosition::A1, 96);
            LoadData2dTransposeParams p(model.Pick(0, 4), model.Pick(0, 5), model.Pick(0, 3), 0, 0);
            (model.Pick(0, 1) == 0 ? p.dstGap = kFractals - 1 + model.Pick(0, 2) : p.dstFracGap = 5);
            LoadDataWithTranspose(dst, src, p);
            for (int64_t r = 0; r < p.repeatTimes; ++r) {
                for (int64_t x = 0; x < kSide * kSide; ++x) {
                    const int64_t f = x / (16 * kC0);
                    const int64_t i = x / kC0 % 16;
                    const int64_t j = x % kC0;
                    const int64_t within = kC0 == 8 ? i / 8 * 128 + (8 * f + j) * 8 + i % 8 : j * kSide + 16 * f + i;
                    CopyElement(out.expected, (r * (p.dstGap + 1) + f * (p.dstFracGap + 1)) * 16 * kC0 + i * kC0 + j,
                                in.before, (p.startIndex + r * p.srcStride) * kSide * kSide + within);
                }
            }
        });
    });
}

template <class T>
void CheckImageLoad(Model& model)
{
    constexpr int64_t kC0 = 32 / sizeof(T);
    const TPosition position = sizeof(T) == 1 ? TPosition::A2 : EitherL0(model);
    const auto [dst, out] = model.Local<T>(position);
    const auto [src, in] = model.Local<T>(TPosition::A1, 32);
    LoadData3DParamsV2<T> p;
    for (uint8_t& pad : p.padList) pad = model.Pick(0, 2);
    for (uint8_t* field : {&p.strideW, &p.strideH, &p.dilationFilterW, &p.dilationFilterH}) *field = model.Pick(1, 2);
    p.filterW = model.Pick(1, 3);
    p.filterH = model.Pick(1, 3);
    p.l1H = model.Pick(5, 8);
    p.l1W = model.Pick(5, 8);
    p.channelSize = model.Pick(0, 3) == 0 ? 4 : kC0 * model.Pick(1, 2);
    p.enTranspose = sizeof(T) > 1 && model.Pick(0, 1) == 1;
    p.padValue = static_cast<T>(model.random());
    const int64_t outW =
        (p.l1W + p.padList[0] + p.padList[1] - p.dilationFilterW * (p.filterW - 1) - 1) / p.strideW + 1;
    const int64_t outH =
        (p.l1H + p.padList[2] + p.padList[3] - p.dilationFilterH * (p.filterH - 1) - 1) / p.strideH + 1;
    const int64_t taps = p.filterH * p.filterW;
    p.mStartPt = 16 * model.Pick(0, (outH * outW - 1) / 16);
    p.kStartPt = kC0 * model.Pick(0, (p.channelSize * taps - 1) / kC0);
    p.mExtension = std::min(outH * outW - p.mStartPt, 16 * model.Pick(1, 4));
    p.kExtension = std::min(p.channelSize * taps - p.kStartPt, kC0 * model.Pick(1, 9));
    LoadData(dst, src, p);

    const auto offset = [&](int64_t i, int64_t j) {
        if (position == TPosition::B2) return (i / kC0 * Up(p.kExtension, 16) + j) * kC0 + i % kC0;
        if (p.enTranspose) return (j / 16 * (Up(p.mExtension, 16) / kC0) + i / kC0) * 16 * kC0 + j % 16 * kC0 + i % kC0;
        return (i / 16 * (Up(p.kExtension, kC0) / kC0) + j / kC0) * 16 * kC0 + i % 16 * kC0 + j % kC0;
    };
    // The rest of the last fractals is unspecified.
    const bool padsRows = position == TPosition::A2 && p.enTranspose;
    std::copy_n(out.real,
                Up(offset((padsRows ? Up(p.mExtension, 16) : p.mExtension) - 1, p.kExtension - 1) + 1, 16 * kC0),
                out.expected);
    const int64_t group = std::min<int64_t>(kC0, p.channelSize);
    for (int64_t i = 0; i < p.mExtension; ++i) {
        for (int64_t j = 0; j < p.kExtension; ++j) {
            const int64_t pixel = p.mStartPt + i;
            const int64_t t = (p.kStartPt + j) / group;
            const int64_t h = pixel / outW * p.strideH + t / p.filterW % p.filterH * p.dilationFilterH - p.padList[2];
            const int64_t w = pixel % outW * p.strideW + t % p.filterW * p.dilationFilterW - p.padList[0];
            const bool inside = h >= 0 && h < p.l1H && w >= 0 && w < p.l1W;
            out.expected[offset(i, j)] =
                inside ? in.before[((t / taps * p.l1H + h) * p.l1W + w) * group + (p.kStartPt + j) % group]
                       : p.padValue;
        }
    }
}

TEST(LoadData, Images)
{
    Model::Check(sim::kCubeKernel, 60, CheckImageLoad<int8_t>);
    Model::Check(sim::kCubeKernel, 60, CheckImageLoad<int32_t>);
    Model::Check(sim::kCubeKernel, 60, CheckImageLoad<half>);
}

} // namespace
} // namespace kukri::test
