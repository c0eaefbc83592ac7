// Compare, Select and GatherMask against their formulas.
#include "sim/vector/shapes.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

bool BitAt(const void* bits, int64_t index)
{
    return (static_cast<const uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

template <class T>
void CheckCompare(Model& model)
{
    Shape shape(model, {sizeof(T), sizeof(T), sizeof(T)}, Shape::kCount, Shape::kBits);
    if (shape.form == Shape::kCount) shape.count = shape.repeats * shape.lanes;
    const auto dst = Region<uint8_t>(model, 0);
    const auto a = Region<T>(model, 1);
    const auto b = Region<T>(model, 2);
    model.Fill(a.second, 5000 / sizeof(T), -2, 2);
    model.Fill(b.second, 5000 / sizeof(T), -2, 2);
    if (!std::is_integral_v<T>) Model::Set(a.second, 3, Narrow<T>(NAN));
    const auto mode = std::is_integral_v<T> ? CMPMODE::EQ : static_cast<CMPMODE>(model.Pick(0, 5));
    const bool withScalar = model.Pick(0, 1) == 1;
    if (withScalar)
        shape.Issue([&](auto... rest) { CompareScalar(dst.first, a.first, T{}, mode, rest...); }, shape.Unary());
    if (!withScalar)
        shape.Issue([&](auto... rest) { Compare(dst.first, a.first, b.first, mode, rest...); }, shape.Binary());

    // The mask plays no part.
    std::fill_n(dst.second.expected, shape.repeats * shape.lanes / 8, 0);
    for (int64_t i = 0; i < shape.repeats * shape.lanes; ++i) {
        const double x = a.second.before[shape.At(1, i / shape.lanes, i % shape.lanes)];
        const double y = withScalar ? T{} : b.second.before[shape.At(2, i / shape.lanes, i % shape.lanes)];
        const bool holds[] = {x<y, x> y, x == y, x <= y, x >= y, x != y && !std::isnan(x)};
        if (holds[static_cast<int>(mode)]) dst.second.expected[i / 8] |= 1 << i % 8;
    }
}

TEST(Compare, EveryMode)
{
    for (const auto check : {CheckCompare<half>, CheckCompare<float>, CheckCompare<int32_t>})
        Model::CheckVector(40, check);
}

template <class T>
void CheckSelect(Model& model)
{
    const Shape shape(model, {sizeof(T), sizeof(T), sizeof(T)});
    const auto dst = Region<T>(model, 0);
    const auto a = Region<T>(model, 1);
    const auto b = Region<T>(model, 2);
    const auto bits = Region<uint16_t>(model, 3);
    const auto mode = static_cast<SELMODE>(model.Pick(0, 2));
    const T scalar = 7.0F;
    shape.Issue(
        [&](auto... rest) {
            mode == SELMODE::VSEL_TENSOR_SCALAR_MODE ? Select(dst.first, bits.first, a.first, scalar, mode, rest...)
                                                     : Select(dst.first, bits.first, a.first, b.first, mode, rest...);
        },
        shape.Binary());
    shape.ForEach([&](int64_t r, int64_t lane) {
        const T* other = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE ? &scalar : &b.second.before[shape.At(2, r, lane)];
        const bool first = BitAt(bits.second.before, mode == SELMODE::VSEL_CMPMASK_SPR ? lane : r * shape.lanes + lane);
        std::memcpy(&dst.second.expected[shape.At(0, r, lane)], first ? &a.second.before[shape.At(1, r, lane)] : other,
                    sizeof(T));
    });
}

TEST(Select, EveryMode)
{
    Model::CheckVector(60, CheckSelect<half>);
    Model::CheckVector(60, CheckSelect<float>);
}

TEST(Select, ThroughTheRegister)
{
    const auto kernel = [] {
        const LocalTensor<float> x(TPosition::VECCALC, 0, 64);
        const LocalTensor<float> y(TPosition::VECCALC, 256, 64);
        const LocalTensor<float> out(TPosition::VECCALC, 512, 64);
        const LocalTensor<uint64_t> bits(TPosition::VECCALC, 768, 4);
        const auto firstFour = [&] { return std::vector<float>(Peek(out), Peek(out) + 4); };
        CreateVecIndex(x, 0.0F, 64);
        Duplicate(y, 1.5F, 64);
        Compare(x, y, CMPMODE::GT, 64, {});
        Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, x, y, 1, {});
        EXPECT_THAT(firstFour(), testing::ElementsAre(1.5, 1.5, 2, 3));
        GetCmpMask(bits);
        EXPECT_EQ(*Peek(bits), ~uint64_t{3});

        *Peek(bits) = 5;
        SetCmpMask(y);
        Select(out, bits, x, 1, {});
        EXPECT_THAT(firstFour(), testing::ElementsAre(0, 1.5, 2, 1.5));
        *Peek(bits) = 9;
        Peek(bits)[2] = bits.GetPhyAddr();
        SetCmpMask(bits[2]);
        Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(out, x, y, 1, {});
        EXPECT_THAT(firstFour(), testing::ElementsAre(0, 1.5, 1.5, 3));
    };
    EXPECT_EQ(OnVector(kernel), "");
}

template <class T>
void CheckGatherMask(Model& model)
{
    constexpr int64_t kPerBlock = 32 / sizeof(T);
    const auto dst = Region<T>(model, 0);
    const auto src = Region<T>(model, 1);
    const auto bits = Region<T>(model, 2);
    const GatherMaskParams p(model.Pick(0, 2), model.Pick(0, 4), model.Pick(0, 20), model.Pick(0, 2));
    const bool counted = model.Pick(0, 1) == 1;
    const auto count = static_cast<uint32_t>(counted ? model.Pick(1, 300) : 0);
    const auto pattern = static_cast<uint8_t>(model.Pick(0, 7));
    uint64_t kept = 0;
    pattern == 0 ? GatherMask(dst.first, src.first, bits.first, counted, count, p, kept)
                 : GatherMask(dst.first, src.first, pattern, counted, count, p, kept);

    uint64_t next = 0;
    for (int64_t r = 0; r < p.repeatTimes; ++r) {
        for (int64_t lane = 0; lane < (counted ? count : 8 * kPerBlock); ++lane) {
            const bool keeps[] = {BitAt(bits.second.before, 256 * r * p.src1RepeatStride + lane),
                                  lane % 2 == 0,
                                  lane % 2 == 1,
                                  lane % 4 == 0,
                                  lane % 4 == 1,
                                  lane % 4 == 2,
                                  lane % 4 == 3,
                                  true};
            if (keeps[pattern])
                dst.second.expected[next++] =
                    src.second.before[(r * p.src0RepeatStride + lane / kPerBlock * p.src0BlockStride) * kPerBlock +
                                      lane % kPerBlock];
        }
    }
    EXPECT_EQ(kept, next);
}

TEST(GatherMask, EveryPattern)
{
    Model::CheckVector(60, CheckGatherMask<uint16_t>);
    Model::CheckVector(60, CheckGatherMask<uint32_t>);
}

} // namespace
} // namespace kukri::test
