// Each reason for which arguments are refused.
#include <gmock/gmock.h>

#include "kukri/kukri.hpp"

namespace kukri {
namespace {

using testing::HasSubstr;
using Matmul = Gemm<Arch::AtlasA2, float, Bias<float>, RuntimeTiles, LayoutB<ColumnMajor>>;

class CanImplement : public testing::Test {
protected:
    std::string Refusal() const { return Matmul::CanImplement(args).Message(); }

    std::vector<float> memory = std::vector<float>(4000);
    float* base = memory.data();
    Matmul::Arguments args{{10, 20, 30}, base, base + 1000, base + 2000, base + 3000};
};

TEST_F(CanImplement, AcceptsValidArguments)
{
    EXPECT_TRUE(Matmul::CanImplement(args).Ok());
    EXPECT_TRUE(Matmul::CanImplement({{0, 20, 30}, nullptr, nullptr, nullptr}).Ok());
    EXPECT_TRUE(Matmul::CanImplement({{10, 20, 0}, nullptr, nullptr, base}).Ok());
}

TEST_F(CanImplement, NegativeSize)
{
    args.shape.k = -1;
    EXPECT_THAT(Refusal(), HasSubstr("10x20x-1"));
    EXPECT_FALSE(Matmul{}(args).Ok());
}

TEST_F(CanImplement, NullOrMisalignedPointer)
{
    args.b = nullptr;
    EXPECT_EQ(Refusal(), "B is null");
    args.a = reinterpret_cast<float*>(reinterpret_cast<char*>(base) + 2);
    EXPECT_THAT(Refusal(), HasSubstr("A is not aligned"));
}

TEST_F(CanImplement, LeadingDimensions)
{
    args.b.ld = 29;
    EXPECT_THAT(Refusal(), HasSubstr("B's leading dimension is 29, less than the 30"));
    args.b.ld = INT64_MAX;
    EXPECT_THAT(Refusal(), HasSubstr("B spans more than"));
    args.b.ld = 30;
    args.bias = nullptr;
    args.c.ld = int64_t{1} << 32;
    EXPECT_THAT(Refusal(), HasSubstr("at most 4294967295"));
}

TEST_F(CanImplement, OutputOverInput)
{
    args.bias = base + 2199;
    EXPECT_EQ(Refusal(), "C overlaps the bias");
    args.c = base + 299;
    EXPECT_EQ(Refusal(), "C overlaps A");
}

TEST_F(CanImplement, BlocksOfOneMatrixMaySitSideBySide)
{
    args.a = {base, 50};
    args.c = {base + 30, 50};
    EXPECT_EQ(Refusal(), "");
    args.c = {base + 29, 50};
    EXPECT_EQ(Refusal(), "C overlaps A");
    args.c = {base + 31, 50};
    EXPECT_EQ(Refusal(), "C overlaps A");
}

TEST_F(CanImplement, RuntimeTiles)
{
    args.tiling = {{128, 128, 256}, {128, 128, 128}};
    EXPECT_EQ(Refusal(),
              "L1 tile 128x128x256 with L0 tile 128x128x128 is refused: it needs 131072 bytes of L0A, which has 65536; "
              "try L1 tile 128x128x128 with L0 tile 128x128x64");
    args.tiling = {{100, 100, 64}};
    EXPECT_THAT(Refusal(), HasSubstr("multiple of 16; try L1 tile 112x112x64"));
    args.tiling = {{64, 64, 64}, {32, 64, 64}};
    EXPECT_THAT(Refusal(), HasSubstr("the L1 tile's M and N"));
    args.tiling = {{16, 512, 16}};
    EXPECT_THAT(Refusal(), HasSubstr("2048 bytes of the bias table"));
    args.tiling = {{INT64_MAX - 15, INT64_MAX - 15, INT64_MAX - 15}};
    EXPECT_THAT(Refusal(), HasSubstr("bytes of L0A"));
}

TEST_F(CanImplement, TilesForAStaticDescription)
{
    Gemm<Arch::Cpu, float>::Arguments fixed{args.shape, args.a, args.b, args.c};
    fixed.tiling.l1 = {64, 64, 64};
    EXPECT_THAT((Gemm<Arch::Cpu, float>::CanImplement(fixed).Message()), HasSubstr("RuntimeTiles"));
}

} // namespace
} // namespace kukri
