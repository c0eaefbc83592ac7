// Prologue x schedule x epilogue x type x awkward shape, and the cube's own int4.
#include "gemm/family.hpp"
#include "support/sampling.hpp"

namespace kukri::test {
namespace {

using Bf16 = bfloat16_t;
using W8 = Prologue<Dequantize<int8_t>>;
using W4 = Prologue<Dequantize<Int4x2>>;

TEST(Repack, Gated) { SampleShapes<half, Prologue<Repack>, Small, Epilogue<Gated>>(); }
TEST(Repack, Int8) { SampleShapes<int8_t, Prologue<Repack>, LayoutB<ColumnMajor>>(); }

TEST(W8A16, Plain) { SampleShapes<half, W8, Bias<float>>(); }
TEST(W8A16, StreamK) { SampleShapes<Bf16, W8, Small, Schedule<StreamK<>>, Epilogue<Affine>>(); }
TEST(W4A16, Grouped)
{
    SampleShapes<half, W4, Schedule<GroupedByM<>>, RuntimeTiles, RuntimeLoop, Bias<float>, Epilogue<Affine>>();
}
TEST(W4A16, Gated) { SampleShapes<float, W4, L1Tile<48, 80, 48>, MainLoop<L1Stages<4>>, Epilogue<Gated>>(); }
TEST(W4A16, SplitK) { SampleShapes<Bf16, W4, L1Tile<16, 64, 528>, Schedule<SplitK<2>>, LayoutA<ColumnMajor>>(); }

TEST(W4A4, Exact) { SampleShapes<Int4x2>(); }
TEST(W4A4, GroupedAffine)
{
    SampleShapes<Int4x2, Small, Schedule<GroupedByM<>>, LayoutB<nZ<Int4x2>>, ElementC<Bf16>, Epilogue<Affine>>();
}

TEST(BackToBack, Plain) { SampleShapes<half, Prologue<BackToBack>, Bias<half>>(); }
TEST(BackToBack, Gated)
{
    SampleShapes<Bf16, Prologue<BackToBack>, Small, LayoutA<zN<Bf16>>, LayoutB<ColumnMajor>, Bias<float>,
                 Epilogue<Gated>>();
}

template <class T, class Weights>
void SampleFewRows()
{
    using One = Member<Arch::Cpu, T, Weights, ElementC<float>, Bias<float>>;
    Random random(3);
    for (int i = 0; i < 24; ++i)
        ASSERT_TRUE(One({{1 + i % 6, Awkward(random, 70), Awkward(random, 1200)}}, random).Multiplies());
}

TEST(QuantizedWeights, FewRowsOnEveryInstructionSet)
{
    ForEachIsa([] {
        SampleFewRows<float, W4>();
        SampleFewRows<Bf16, W4>();
        SampleFewRows<half, W8>();
    });
}

} // namespace
} // namespace kukri::test
