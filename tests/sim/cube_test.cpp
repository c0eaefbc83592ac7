// Mmad and Fixpipe against their formulas, over random legal parameters.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

/// Small whole numbers, so that the order of additions does not matter. All else stays random bits, NaNs included.
template <class T, class Sum>
void CheckMmad(Model& model)
{
    constexpr int64_t kC0 = 32 / sizeof(T);
    const auto [left, a] = model.Local<T>(TPosition::A2, 512);
    const auto [right, b] = model.Local<T>(TPosition::B2);
    const auto [acc, c] = model.Local<Sum>(TPosition::CO1, 1024);
    const auto [table, bias] = model.Local<Sum>(TPosition::C2);
    MmadParams p(model.Pick(0, 3) == 0 ? 1 : model.Pick(1, 50), model.Pick(1, 70), model.Pick(1, 70), 0,
                 model.Pick(0, 1) == 1, model.Pick(0, 2) == 0);
    p.kDirectionAlign = model.Pick(0, 1) == 1;
    const bool withBias = model.Pick(0, 1) == 1;

    const int64_t pitch = sizeof(T) == 4 && p.kDirectionAlign ? Up(p.k, 16) / kC0 : Up(p.k, kC0) / kC0;
    const auto atA = [&](int64_t i, int64_t q) {
        return p.m == 1 ? q : (i / 16 * pitch + q / kC0) * 16 * kC0 + i % 16 * kC0 + q % kC0;
    };
    const auto atB = [&](int64_t q, int64_t j) { return (q / kC0 * Up(p.n, 16) + j) * kC0 + q % kC0; };
    const auto atC = [&](int64_t i, int64_t j) { return (j / 16 * Up(p.m, 16) + i) * 16 + j % 16; };
    const auto small = [&] { return static_cast<float>(model.Pick(1, 9)); };
    for (int64_t x = 0; x < p.m * p.k; ++x) Model::Set(a, atA(x / p.k, x % p.k), static_cast<T>(small() - 4.0F));
    for (int64_t x = 0; x < p.k * p.n; ++x) Model::Set(b, atB(x / p.n, x % p.n), static_cast<T>(small()));
    for (int64_t x = 0; x < p.m * p.n; ++x) Model::Set(c, atC(x / p.n, x % p.n), static_cast<Sum>(small()));
    for (int64_t j = 0; j < p.n; ++j) Model::Set(bias, j, static_cast<Sum>(100 * small()));

    withBias ? Mmad(acc, left, right, table, p) : Mmad(acc, left, right, p);

    std::copy_n(c.real, Up(p.m, 16) * Up(p.n, 16), c.expected); // the padding is unspecified
    for (int64_t i = 0; i < p.m; ++i) {
        for (int64_t j = 0; j < p.n; ++j) {
            double sum = p.cmatrixInitVal ? 0 : (withBias || p.cmatrixSource ? bias.before[j] : c.before[atC(i, j)]);
            for (int64_t q = 0; q < p.k; ++q)
                sum += static_cast<float>(a.before[atA(i, q)]) * static_cast<float>(b.before[atB(q, j)]);
            c.expected[atC(i, j)] = static_cast<Sum>(sum);
        }
    }
}

TEST(Mmad, EveryTypeAndStart)
{
    for (const auto check :
         {CheckMmad<half, float>, CheckMmad<bfloat16_t, float>, CheckMmad<float, float>, CheckMmad<int8_t, int32_t>}) {
        Model::Check(sim::kCubeKernel, 40, check);
    }
}

TEST(Mmad, Int4NibblesAndSaturation)
{
    const auto kernel = [] {
        const LocalTensor<int8_t> a(TPosition::A2, 0, 512);
        const LocalTensor<int8_t> b(TPosition::B2, 0, 512);
        const LocalTensor<int32_t> c(TPosition::CO1, 0, 256);
        Peek(a)[0] = static_cast<int8_t>(0xE3); // 3, -2
        Peek(b)[0] = 0x75;                      // 5, 7
        Peek(b)[32] = 0x70;                     // 0, 7
        Peek(c)[0] = 10;
        Peek(c)[1] = INT32_MIN + 3;
        Mmad(c, a.ReinterpretCast<int4b_t>(), b.ReinterpretCast<int4b_t>(), MmadParams(1, 2, 2, 0, false, false));
        EXPECT_EQ(Peek(c)[0], 10 + 15 - 14);
        EXPECT_EQ(Peek(c)[1], INT32_MIN);
    };
    EXPECT_EQ(OnCube(kernel), "");
}

template <class T, class Sum, QuantMode_t kMode>
void CheckFixpipe(Model& model)
{
    const auto [acc, in] = model.Local<Sum>(TPosition::CO1, 64 * model.Pick(0, 3));
    const bool nz = model.Pick(0, 1) == 1;
    const auto [dst, out] = model.Global<T>(nz ? 32 : sizeof(T) * model.Pick(0, 3));
    FixpipeParamsV220 p(model.Pick(0, 50), model.Pick(0, 30), 32, 0, model.Pick(0, 1) == 1, kMode, 0, model.Pick(1, 2),
                        9, 2000, 0);
    p.isChannelSplit = nz && std::is_same_v<T, float> && model.Pick(0, 1) == 1;
    const int64_t group = p.isChannelSplit ? 8 : 16;
    if (nz) p.nSize = Up(p.nSize, group);
    p.dstStride = nz ? p.mSize * group * sizeof(T) / 32 + model.Pick(1, 3) : p.nSize + model.Pick(1, 9);
    for (int64_t i = 0; i < 5000; ++i) Model::Set(in, i, static_cast<Sum>(model.Pick(-9999, 9999)) / 7);

    nz ? Fixpipe<T, Sum, CFG_NZ>(dst, acc, p) : Fixpipe(dst, acc, p);

    for (int64_t b = 0; b < (nz ? 1 : p.ndNum); ++b) {
        for (int64_t x = 0; x < p.mSize * p.nSize; ++x) {
            const int64_t i = x / p.nSize;
            const int64_t j = x % p.nSize;
            const Sum value = in.before[b * p.srcNdStride * 256 + (j / 16 * p.srcStride + i) * 16 + j % 16];
            const int64_t at = nz ? j / group * p.dstStride * 32 / sizeof(T) + i * group + j % group
                                  : b * p.dstNdStride + i * p.dstStride + j;
            out.expected[at] = p.reluEn && value < 0 ? 0 : value;
        }
    }
}

TEST(Fixpipe, LayoutsAndUnscaledConversions)
{
    for (const auto check : {CheckFixpipe<float, float, NoQuant>, CheckFixpipe<int32_t, int32_t, NoQuant>,
                             CheckFixpipe<half, float, F322F16>, CheckFixpipe<bfloat16_t, float, F322BF16>}) {
        Model::Check(sim::kCubeKernel, 40, check);
    }
}

} // namespace
} // namespace kukri::test
