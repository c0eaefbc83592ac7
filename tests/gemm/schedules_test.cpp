// Schedule x epilogue x type x layout x awkward shape. Each schedule meets each kind of epilogue that it takes.
#include "gemm/family.hpp"

namespace kukri::test {
namespace {

using Bf16 = bfloat16_t;

TEST(Batched, Plain) { SampleShapes<half, Schedule<Batched<>>, Bias<half>, LayoutA<ColumnMajor>>(); }
TEST(Batched, AffineInt8)
{
    SampleShapes<int8_t, Schedule<Batched<RuntimeSwizzle>>, RuntimeTiles, RuntimeLoop, ElementC<Bf16>,
                 Epilogue<Affine>>();
}
TEST(Batched, GatedNz) { SampleShapes<Bf16, Schedule<Batched<>>, Small, LayoutB<zN<Bf16>>, Epilogue<Gated>>(); }

TEST(GroupedByM, Rectified)
{
    SampleShapes<half, Schedule<GroupedByM<>>, Bias<float>, LayoutA<zN<half>>, Epilogue<Rectified>>();
}
TEST(GroupedByM, AffineInt8)
{
    SampleShapes<int8_t, Schedule<GroupedByM<>>, Small, LayoutB<ColumnMajor>, ElementC<half>, Epilogue<Affine>>();
}
TEST(GroupedByM, Gated)
{
    SampleShapes<float, Schedule<GroupedByM<RuntimeSwizzle>>, RuntimeTiles, RuntimeLoop, Bias<float>,
                 Epilogue<Gated>>();
}

TEST(GroupedByK, Plain)
{
    SampleShapes<Bf16, Schedule<GroupedByK<>>, RuntimeTiles, RuntimeLoop, LayoutA<ColumnMajor>, ElementC<float>>();
}
TEST(GroupedByK, Affine)
{
    SampleShapes<float, Schedule<GroupedByK<>>, Small, Bias<float>, LayoutB<ColumnMajor>, Epilogue<Affine>>();
}

TEST(SplitK, ExactIntegers) { SampleShapes<int8_t, Schedule<SplitK<3>>, Small, Bias<int32_t>>(); }
TEST(SplitK, GatedIntoNz)
{
    SampleShapes<half, Schedule<SplitK<4>>, Small, Bias<half>, LayoutC<zN<half>>, Epilogue<Gated>>();
}
TEST(StreamK, Rectified)
{
    SampleShapes<Bf16, Schedule<StreamK<>>, Small, Bias<float>, LayoutA<nZ<Bf16>>, Epilogue<Rectified>>();
}
TEST(StreamK, AffineInt8)
{
    SampleShapes<int8_t, Schedule<StreamK<>>, Small, LayoutB<nZ<int8_t>>, ElementC<float>, Epilogue<Affine>>();
}
TEST(RuntimeSplit, Repacked)
{
    SampleShapes<float, Schedule<RuntimeSplit<RuntimeSwizzle>>, RuntimeTiles, RuntimeLoop, LayoutA<ColumnMajor>,
                 Prologue<Repack>>();
}

TEST(Gemv, AlongK) { SampleShapes<half, Schedule<Gemv>, Bias<half>, LayoutB<ColumnMajor>, Epilogue<Gated>>(); }
TEST(Gemv, AlongN) { SampleShapes<Bf16, Schedule<Gemv>, Bias<float>, Epilogue<Affine>>(); }
TEST(Gemv, Plain) { SampleShapes<float, Schedule<Gemv>, LayoutB<ColumnMajor>>(); }

TEST(SmallShape, Plain) { SampleShapes<half, Schedule<SmallShape>, Bias<float>>(); }
TEST(SmallShape, Affine) { SampleShapes<float, Schedule<SmallShape>, Small, LayoutB<zN<float>>, Epilogue<Affine>>(); }

TEST(ResidentA, ThreeStages)
{
    SampleShapes<half, Small, MainLoop<ResidentA<true>, L1Stages<3>>, LayoutA<ColumnMajor>, Epilogue<Gated>>();
}
TEST(Preload, Off)
{
    SampleShapes<int8_t, Small, MainLoop<Preload<false>>, LayoutA<zN<int8_t>>, LayoutB<zN<int8_t>>>();
}
TEST(Nz, Throughout)
{
    SampleShapes<half, LayoutA<zN<half>>, LayoutB<nZ<half>>, LayoutC<zN<half>>, Bias<half>, Epilogue<Rectified>>();
}

} // namespace
} // namespace kukri::test
