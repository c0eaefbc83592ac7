// The cube's less common modes against their formulas: scaled stores, sparse weights, HF32 and repeated windows.
#include "sim/bench.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

uint64_t RandomScale(Model& model, bool isSigned, bool shifts)
{
    const float scale = static_cast<float>(model.Pick(-999, 999)) / 7000;
    return simd::BitCast<uint32_t>(scale) | (shifts ? model.Pick(0, 31) & 0x13 : 0) << 32 | model.Pick(0, 511) << 37 |
           int64_t{isSigned} << 46;
}

template <class T>
double Scaled(double x, uint64_t word, bool relu)
{
    if ((word >> 36 & 1) != 0) x = std::floor(x / std::exp2((word >> 32 & 15) + 1));
    const float y =
        static_cast<float>(relu && x < 0 ? 0 : x) * simd::BitCast<float>(static_cast<uint32_t>(word & 0xFFFFE000));
    if (std::is_same_v<T, half>) return y;
    const auto offset = static_cast<int64_t>(word >> 37 & 511);
    const double z =
        std::clamp<double>(std::rint(y), -256, 255) + static_cast<double>(offset < 256 ? offset : offset - 512);
    return std::is_signed_v<T> ? std::clamp<double>(z, -128, 127) : std::clamp<double>(z, 0, 255);
}

template <class T, class Sum, QuantMode_t kMode>
void CheckScaledStore(Model& model)
{
    constexpr bool kPerColumn = kMode == VDEQF16 || kMode == VQF322B8_PRE || kMode == VREQ8;
    constexpr int64_t kGroup = 32 / sizeof(T);
    const auto [acc, in] = model.Local<Sum>(TPosition::CO1);
    const auto [table, words] = model.Local<uint64_t>(TPosition::C1, 32768);
    const int64_t path = model.Pick(0, 2); // rows in GM, fractals in GM, fractals in L1
    const auto global = model.Global<T>();
    const auto local = model.Local<T>(TPosition::A1);
    model.Fill(in, 3000, -9999, 9999);
    for (int j = 0; j < 80; ++j) Model::Set(words, j, RandomScale(model, std::is_signed_v<T>, std::is_integral_v<Sum>));
    FixpipeParamsV220 p(path == 0 ? model.Pick(1, 70) : 16 * model.Pick(1, 5), model.Pick(1, 30), 32, 90,
                        model.Pick(0, 1) == 1, kMode, words.before[0], 1, 0, 0, 0);

    if (model.Pick(0, 1) == 1) {
        const LocalTensor<uint64_t> buffer(TPosition::C2PIPE2GM, 128, 80);
        DataCopy(buffer, table, 80);
        SetFixPipeConfig(buffer);
        SetFixpipePreQuantFlag(p.deqScalar);
        SetFixpipeNz2ndFlag(1, 0, 0);
        const DataCopyCO12DstParams bare(p.nSize, p.mSize, p.dstStride, p.srcStride, kMode, p.reluEn, false, path == 0);
        path == 2 ? DataCopy(local.first, acc, bare) : DataCopy(global.first, acc, bare);
    } else {
        const auto store = [&, &sums = acc](const auto&... scales) {
            if (path == 0) Fixpipe(global.first, sums, scales..., p);
            if (path == 1) Fixpipe<T, Sum, CFG_NZ>(global.first, sums, scales..., p);
            if (path == 2) Fixpipe<T, Sum, CFG_NZ>(local.first, sums, scales..., p);
        };
        kPerColumn ? store(table) : store();
    }

    for (int64_t x = 0; x < p.mSize * p.nSize; ++x) {
        const int64_t i = x / p.nSize, j = x % p.nSize;
        const int64_t width = std::min(kGroup, p.nSize - j / kGroup * kGroup);
        const Sum sum = in.before[(j / 16 * p.srcStride + i) * 16 + j % 16];
        Model::Expect(path == 2 ? local.second : global.second,
                      path == 0 ? i * p.dstStride + j : j / kGroup * p.dstStride * kGroup + i * width + j % kGroup,
                      Scaled<T>(sum, words.before[kPerColumn ? j : 0], p.reluEn));
    }
}

TEST(Fixpipe, ScaledModesOnEveryPath)
{
    for (const auto check :
         {CheckScaledStore<half, int32_t, DEQF16>, CheckScaledStore<half, int32_t, VDEQF16>,
          CheckScaledStore<int8_t, float, QF322B8_PRE>, CheckScaledStore<uint8_t, float, VQF322B8_PRE>,
          CheckScaledStore<uint8_t, int32_t, REQ8>, CheckScaledStore<int8_t, int32_t, VREQ8>}) {
        Model::Check(sim::kCubeKernel, 25, check);
    }
}

TEST(Mmad, SparseWeights)
{
    Model::Check(sim::kCubeKernel, 15, [](Model& model) {
        const auto [left, a] = model.Local<int8_t>(TPosition::A2);
        const auto [right, b] = model.Local<int8_t>(TPosition::B2, 1024);
        const auto [weights, stored] = model.Local<int8_t>(TPosition::B1);
        const auto [positions, indices] = model.Local<uint8_t>(TPosition::B1, 32768);
        const auto [acc, c] = model.Local<int32_t>(TPosition::CO1);
        const MmadParams p(16 * model.Pick(1, 2), 16 * model.Pick(1, 3), 64 * model.Pick(1, 3), 0, false, true);
        const int64_t count = p.k / 2 * p.n;
        for (int64_t i = 0; i < count / 4; ++i)
            Model::Set<uint8_t>(
                indices, i, model.Pick(0, 2) | model.Pick(0, 2) << 2 | model.Pick(0, 2) << 4 | model.Pick(0, 2) << 6);
        for (int64_t i = 0; i < count; ++i) Model::Set<int8_t>(stored, i, model.Pick(-60, 60));
        LoadDataWithSparse(right, weights, positions, LoadData2DParams(0, count / 512, 0, 0, 0, false, 0));
        MmadWithSparse(acc, left, right, p);

        std::copy_n(stored.before, count, b.expected);
        for (int64_t x = 0; x < p.m * p.n; ++x) {
            const int64_t i = x / p.n, j = x % p.n;
            int32_t& sum = c.expected[(j / 16 * p.m + i) * 16 + j % 16] = 0;
            for (int64_t q = 0; q < p.k / 2; ++q) {
                const int64_t e = (q / 32 * p.n + j) * 32 + q % 32;
                const int64_t depth = q / 2 * 4 + q % 2 + (indices.before[e / 4] >> e % 4 * 2 & 3);
                sum += a.before[(i / 16 * (p.k / 32) + depth / 32) * 512 + i % 16 * 32 + depth % 32] * stored.before[e];
            }
        }
    });
}

TEST(Mmad, Hf32RoundsTheOperands)
{
    const auto kernel = [] {
        const LocalTensor<float> a(TPosition::A2, 0, 128), b(TPosition::B2, 0, 128), c(TPosition::CO1, 0, 256);
        const auto product = [&](float value) {
            *Peek(a) = value;
            *Peek(b) = 1;
            Mmad(c, a, b, MmadParams(1, 1, 1, 0, false, true));
            return *Peek(c);
        };
        EXPECT_EQ(product(4097), 4097);
        SetHF32Mode(HF32Mode::ENABLE);
        EXPECT_EQ(product(4097), 4096);
        EXPECT_EQ(product(4099), 4100);
        SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
        EXPECT_EQ(product(4099), 4098);
    };
    EXPECT_EQ(OnCube(kernel), "");
}

TEST(LoadData, RepeatedWindowsAreJoined)
{
    Model::Check(sim::kCubeKernel, 20, [](Model& model) {
        const auto [dst, out] = model.Local<uint16_t>(TPosition::A2);
        const auto [src, in] = model.Local<uint16_t>(TPosition::A1);
        const LoadDataRepeatParam repeat(model.Pick(1, 2), model.Pick(1, 3), model.Pick(0, 1));
        const uint8_t pads[4] = {};
        SetFmatrix(1, 96, pads, FmatrixMode::FMATRIX_RIGHT);
        SetLoadDataRepeat(repeat);
        const int64_t boundary = model.Pick(0, 1) * 8192;
        SetLoadDataBoundary(boundary);
        LoadData(dst.ReinterpretCast<half>(), src.ReinterpretCast<half>(),
                 LoadData3DParamsV2Pro(96, false, false, false, false, true, 16 | 16 << 16, 0x010101010101));
        for (int64_t x = 0; x < repeat.repeatTime * 256; ++x) {
            const int64_t step = x / 256 * repeat.repeatStride;
            const int64_t at = x % 256 + step * (repeat.repeatMode == 0 ? 256 : 96 * 16);
            out.expected[x] = in.before[boundary > 0 && 2 * at >= boundary ? at - boundary / 2 : at];
        }
    });
}

} // namespace
} // namespace kukri::test
