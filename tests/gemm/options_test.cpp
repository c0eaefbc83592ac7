// Named tiles, policies and schedulers.
#include <mutex>
#include <set>

#include "gemm/harness.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/instruction.hpp"

namespace kukri::test {
namespace {

using A2 = Arch::AtlasA2;

/// A scheduler as a user would write one.
struct Backwards : Swizzle<1, Bands::Rows> {
    using Swizzle::Swizzle;
    KUKRI_HOST_DEVICE Region operator[](int64_t task) const { return Swizzle::operator[](Count() - 1 - task); }
};

using Named = testing::Types<
    Gemm<A2, half, L1Tile<16, 16, 16>, MainLoop<L1Stages<1>, L0Stages<1>>, Bias<half>>,
    Gemm<A2, half, L1Tile<48, 80, 96>, L0Tile<48, 80, 64>, MainLoop<L1Stages<4>, L0Stages<3>, UnitFlag<false>>,
         Bias<half>>,
    Gemm<A2, float, L0Tile<64, 48, 16>, LayoutA<ColumnMajor>, MainLoop<AccumulatorStages<2>>,
         Schedule<Swizzle<2, Bands::Columns>>>,
    Gemm<A2, int8_t, L1Tile<64, 96, 64>, MainLoop<AccumulatorStages<3>>, Bias<int32_t>, Schedule<Backwards>>,
    Gemm<A2, bfloat16_t, MainLoop<L1Stages<3>, ShuffleK<false>>>,
    DeviceGemm<GemmKernel<BlockMmad<A2, MainLoop<>, L1Tile<256, 128, 128>, L0Tile<256, 128, 32>, Matrix<half>,
                                    Matrix<half, ColumnMajor>, Matrix<float>>,
                          Swizzle<1>>>,
    Gemm<Arch::Cpu, half, L1Tile<48, 80, 96>, L0Tile<48, 80, 32>, Schedule<Backwards>>>;

template <class Matmul>
class NamedOptions : public testing::Test {
};
TYPED_TEST_SUITE(NamedOptions, Named, );

TYPED_TEST(NamedOptions, RandomShapes) { EXPECT_TRUE(Harness<TypeParam>::MultipliesRandomShapes(40, 270, 400)); }

template <class Matmul>
void CheckRandomTiles(int64_t unit)
{
    using H = Harness<Matmul>;
    std::mt19937 random(5);
    const auto side = [&](int most) { return unit * static_cast<int64_t>(1 + random() % most); };
    for (int i = 0; i < 40; ++i) {
        const GemmShape l1{side(4), side(4), side(8)};
        const Tiling tiling{l1, i % 2 == 0 ? GemmShape{} : GemmShape{l1.m, l1.n, Min(l1.k, side(4))}};
        ASSERT_TRUE(H::Multiplies(RandomShape(H::Case(), random, 150, 300), tiling, i % 3));
    }
    EXPECT_TRUE(H::Multiplies(H::Case(70, 70, 70)));
}

TEST(RuntimeTiles, AnyLegalTiling)
{
    CheckRandomTiles<Gemm<A2, half, RuntimeTiles, Bias<half>>>(16);
    CheckRandomTiles<Gemm<A2, float, RuntimeTiles, LayoutA<ColumnMajor>>>(16);
    CheckRandomTiles<Gemm<A2, int8_t, RuntimeTiles, LayoutA<ColumnMajor>, Bias<int32_t>>>(32);
    CheckRandomTiles<Gemm<Arch::Cpu, float, RuntimeTiles>>(16);
}

TEST(RuntimeTiles, EverySuggestionIsLegal)
{
    using Rules = Gemm<A2, half, RuntimeTiles, Bias<float>, MainLoop<L1Stages<3>>>::Kernel::Block::Rules;
    std::mt19937 random(6);
    const auto side = [&] { return static_cast<int64_t>(random() >> random() % 32) - 3; };
    for (int i = 0; i < 2000; ++i) {
        const Tiling wish{{side(), side(), side()}, {side(), side(), side()}};
        ASSERT_EQ(Rules::Judge(Rules::Nearest(wish)).problem, detail::TileVerdict::None) << detail::Describe(wish);
    }
}

TEST(Swizzle, SnakesThroughBands)
{
    const Swizzle<2, Bands::Rows> order({3, 2, 1}, {1, 1, 1});
    std::vector<std::pair<int64_t, int64_t>> visited;
    for (int64_t task = 0; task < order.Count(); ++task) visited.emplace_back(order[task].row, order[task].col);
    EXPECT_EQ(visited, (decltype(visited){{0, 0}, {1, 0}, {0, 1}, {1, 1}, {2, 1}, {2, 0}}));
}

struct StoreCensus : sim::Observer {
    void OnInstruction(const sim::CoreId& core, const sim::Instruction& instruction) override
    {
        if (instruction.pipe != PIPE_FIX || instruction.accesses.empty()) return;
        const std::lock_guard lock(mutex);
        blocks.insert(core.block);
        ++stores;
        flagged += instruction.unitFlag == 3 ? 1 : 0;
    }
    std::mutex mutex;
    std::set<uint32_t> blocks;
    uint32_t stores = 0, flagged = 0;
};

TEST(DefaultGemm, UsesEveryCoreOfTheChipAndTheUnitFlag)
{
    using H = Harness<Gemm<A2, half>>;
    for (const auto& [name, cores] : {std::pair{"910B1", 24U}, {"Ascend910b3", 20U}}) {
        const sim::ChipScope chip(sim::FindChip(name));
        StoreCensus census;
        EXPECT_TRUE(H::Multiplies(H::Case(int64_t{7} * 128, 1024, 8)));
        EXPECT_EQ(census.blocks.size(), cores);
        EXPECT_EQ(census.stores, 2 * cores) << "the 28 largest tiles would leave the second round nearly empty";
        EXPECT_EQ(census.flagged, census.stores);
    }
}

TEST(DefaultGemm, ASmallerTileIsLegalAndTakesNoMoreRounds)
{
    using Rules = Gemm<A2, int8_t>::Kernel::Block::Rules;
    constexpr GemmShape kLargest = Rules::Complete({}).l1;
    std::mt19937 random(7);
    for (int i = 0; i < 2000; ++i) {
        const auto pick = [&](int most) { return static_cast<int64_t>(1 + random() % most); };
        const GemmShape problem{pick(3000), pick(3000), 1};
        const int64_t cores = pick(24);
        const auto rounds = [&](const GemmShape& tile) {
            return CeilDiv(CeilDiv(problem.m, tile.m) * CeilDiv(problem.n, tile.n), cores);
        };
        const GemmShape tile = Rules::Spread(kLargest, problem, cores);
        ASSERT_TRUE(detail::HasSidesOf(tile, Rules::kUnit) && tile.m <= kLargest.m && tile.n <= kLargest.n);
        ASSERT_EQ(rounds(tile), rounds(kLargest));
    }
}

TEST(Prepacked, WeightsServeSeveralProducts)
{
    using Plain = Harness<Gemm<Arch::Cpu, bfloat16_t, LayoutB<ColumnMajor>>>;
    using Packed = Gemm<Arch::Cpu, bfloat16_t, LayoutB<Prepacked>>;
    const GemmData data(Plain::Case(33, 150, 71));
    const Plain::Arguments args = Plain::ArgumentsFor(data);
    const PackedWeights<bfloat16_t> weights(args.b.data, args.MatrixB().layout);
    ASSERT_TRUE(Packed{}({{1, 150, 71}, args.a, &weights, args.c}).Ok());
    EXPECT_TRUE(Plain::Finishes(Packed{}({{32, 150, 71}, args.a.data + 71, &weights, args.c.data + 150}), data));
    EXPECT_EQ(Packed::CanImplement({{33, 150, 70}, args.a, &weights, args.c}).Message(),
              "B was packed as 71x150, but K x N is 70x150");
}

} // namespace
} // namespace kukri::test
