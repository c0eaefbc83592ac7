// The Matmul object with its host tiling, against loops in double.
#include "sim/bench.hpp"
#include "tiling/tiling_api.h"

namespace kukri::test {
namespace {

using namespace AscendC;
namespace host = matmul_tiling;

template <class T>
using InGm = MatmulType<TPosition::GM, CubeFormat::ND, T, true>;

template <class T, class Result, class Sum>
void CheckProduct(host::DataType type, uint32_t seed)
{
    std::mt19937 random(seed);
    const auto pick = [&](int low, int high) { return std::uniform_int_distribution<int>(low, high)(random); };
    const int m = pick(1, 200), n = pick(1, 300), k = pick(1, 90), blocks = pick(1, 3);
    const bool transposeA = pick(0, 1) == 1, transposeB = pick(0, 1) == 1, byTiles = pick(0, 1) == 1;
    const DeviceBytes a(m * k * sizeof(T)), b(k * n * sizeof(T)), bias(n * sizeof(Sum)), c(m * n * sizeof(Result));
    std::generate_n(a.Data<T>(), m * k, [&] { return Narrow<T>(pick(-4, 4)); });
    std::generate_n(b.Data<T>(), k * n, [&] { return Narrow<T>(pick(-4, 4)); });
    std::generate_n(bias.Data<Sum>(), n, [&] { return Narrow<Sum>(pick(-99, 99)); });

    host::MultiCoreMatmulTiling planner(*platform_ascendc::PlatformAscendCManager::GetInstance());
    planner.SetDim(2 * blocks);
    planner.SetAType(host::TPosition::GM, host::CubeFormat::ND, type, transposeA);
    planner.SetOrgShape(m, n, k);
    planner.SetShape(m, n, k);
    planner.EnableBias(true);
    planner.SetTraverse(pick(0, 1) == 1 ? host::MatrixTraverse::FIRSTM : host::MatrixTraverse::FIRSTN);
    if (byTiles) planner.SetFixSplit(32, 48);
    optiling::TCubeTiling planned;
    ASSERT_EQ(planner.GetTiling(planned), 0);
    TCubeTiling tiling;
    planned.SaveToBuffer(&tiling, sizeof tiling);

    constexpr bool kScaled = std::is_same_v<Sum, int32_t> && std::is_same_v<Result, half>;
    const auto kernel = [&] {
        TPipe pipe;
        Matmul<InGm<T>, InGm<T>, InGm<Result>, InGm<Sum>> product;
        REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
        if (GetBlockIdx() >= tiling.usedCoreNum) return;
        const int down = CeilDivision(m, tiling.singleCoreM);
        const int row = GetBlockIdx() % down * tiling.singleCoreM, col = GetBlockIdx() / down * tiling.singleCoreN;
        product.SetTensorA(a.As<T>()[transposeA ? row : row * k], transposeA);
        product.SetTensorB(b.As<T>()[transposeB ? col * k : col], transposeB);
        product.SetBias(bias.As<Sum>()[col]);
        product.SetTail(std::min(tiling.singleCoreM, m - row), std::min(tiling.singleCoreN, n - col));
        if (kScaled) product.SetQuantScalar(simd::BitCast<uint32_t>(0.5F));
        while (byTiles && product.Iterate()) product.GetTensorC(c.As<Result>()[row * n + col]);
        if (!byTiles) product.IterateAll(c.As<Result>()[row * n + col]);
        product.End();
    };
    ASSERT_EQ(Checked({sim::kMixedKernel, static_cast<uint32_t>(blocks)}, kernel, false), "");

    for (int x = 0; x < m * n; ++x) {
        const int i = x / n, j = x % n;
        double sum = bias.Data<Sum>()[j];
        for (int q = 0; q < k; ++q)
            sum += static_cast<double>(a.Data<T>()[transposeA ? q * m + i : i * k + q]) *
                   b.Data<T>()[transposeB ? j * k + q : q * n + j];
        ASSERT_EQ(c.Data<Result>()[x], Narrow<Result>(kScaled ? sum / 2 : sum))
            << "seed " << seed << " at " << i << ", " << j;
    }
}

TEST(Matmul, RandomShapesAndTypes)
{
    for (uint32_t seed = 0; seed < 6; ++seed) {
        CheckProduct<half, half, float>(host::DataType::DT_FLOAT16, seed);
        CheckProduct<bfloat16_t, float, float>(host::DataType::DT_BF16, seed + 10);
        CheckProduct<float, float, float>(host::DataType::DT_FLOAT, seed + 20);
        CheckProduct<int8_t, int32_t, int32_t>(host::DataType::DT_INT8, seed + 30);
        CheckProduct<int8_t, half, int32_t>(host::DataType::DT_INT8, seed + 40);
    }
}

TEST(Matmul, FractalOperandsAPartialSumAndAResultInUb)
{
    constexpr int kSide = 32;
    const DeviceBytes a(kSide * kSide * 2), b(kSide * kSide * 2);
    for (int i = 0; i < kSide; ++i) {
        for (int j = 0; j < kSide; ++j)
            a.Data<half>()[(j / 16 * kSide + i) * 16 + j % 16] = static_cast<float>(i * kSide + j);
        b.Data<half>()[i * kSide + i] = 1.0F;
    }
    host::MatmulApiTiling planner;
    planner.SetShape(kSide, kSide, kSide);
    TCubeTiling tiling;
    ASSERT_EQ(planner.GetTiling(tiling), 0);
    const auto kernel = [&] {
        Matmul<MatmulType<TPosition::GM, CubeFormat::NZ, half>, InGm<half>,
               MatmulType<TPosition::VECIN, CubeFormat::ND, float>>
            product;
        product.Init(&tiling);
        for (const bool adds : {false, true}) {
            product.SetTensorA(a.As<half>());
            product.SetTensorB(b.As<half>());
            product.Iterate(adds);
        }
        const LocalTensor<float> c(TPosition::VECIN, 0, kSide * kSide);
        product.GetTensorC(c, 0, true);
        for (int i = 0; i < kSide * kSide; ++i) ASSERT_EQ(c.GetValue(i), 2 * i);
    };
    EXPECT_EQ(Checked({sim::kVectorKernel, 1}, kernel), "");
}

TEST(MatmulTiling, RefusesWhatCannotFit)
{
    host::MatmulApiTiling planner;
    TCubeTiling tiling;
    EXPECT_EQ(planner.GetTiling(tiling), -1);
    planner.SetOrgShape(512, 512, 512);
    EXPECT_EQ(planner.SetFixSplit(100, 16), -1);
    planner.SetFixSplit(256, 256);
    EXPECT_EQ(planner.GetTiling(tiling), -1);
}

} // namespace
} // namespace kukri::test
