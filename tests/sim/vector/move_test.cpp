// Fills, gathers, transposes and sorts against their formulas.
#include <numeric>

#include "sim/vector/shapes.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

template <class T>
class Moves : public testing::Test {
};
using Widths = testing::Types<int16_t, int32_t>;
TYPED_TEST_SUITE(Moves, Widths);

TYPED_TEST(Moves, DuplicateAndCreateVecIndex)
{
    using T = TypeParam;
    Model::CheckVector(60, [](Model& model) {
        const bool counts = model.Pick(0, 1) == 1;
        const Shape shape(model, {sizeof(T), 1, 1}, Shape::kCount, counts ? Shape::kBits : Shape::kCounter);
        const auto dst = Region<T>(model, 0);
        shape.Issue(
            [&](auto... rest) { counts ? CreateVecIndex(dst.first, -7, rest...) : Duplicate(dst.first, -7, rest...); },
            shape.block[0], shape.repeat[0]);
        shape.ForEach([&](int64_t r, int64_t lane) {
            dst.second.expected[shape.At(0, r, lane)] = -7 + (counts ? r * shape.lanes + lane : 0);
        });
    });
}

TYPED_TEST(Moves, CopyCountsWithinEachRepeat)
{
    using T = TypeParam;
    Model::CheckVector(60, [](Model& model) {
        const Shape shape(model, {sizeof(T), sizeof(T), 1}, Shape::kLength);
        const auto dst = Region<T>(model, 0);
        const auto src = Region<T>(model, 1);
        shape.WithMask([&](auto mask) {
            Copy(dst.first, src.first, mask, shape.repeats,
                 {shape.block[0], shape.block[1], shape.repeat[0], shape.repeat[1]});
        });
        const auto copy = [&](int64_t r, int64_t lane) {
            dst.second.expected[shape.At(0, r, lane)] = src.second.before[shape.At(1, r, lane)];
        };
        if (shape.form != Shape::kCounter) return shape.ForEach(copy);
        for (int64_t i = 0; i < shape.repeats * shape.count; ++i) copy(i / shape.count, i % shape.count);
    });
}

TYPED_TEST(Moves, BrcbAndGatherb)
{
    using T = std::make_unsigned_t<TypeParam>;
    constexpr int64_t kPerBlock = 32 / sizeof(T);
    Model::CheckVector(40, [](Model& model) {
        const auto dst = Region<T>(model, 0);
        const auto src = Region<T>(model, 1);
        const auto offsets = Region<uint32_t>(model, 2);
        const GatherRepeatParams p(model.Pick(1, 4), model.Pick(0, 40));
        const int64_t repeats = model.Pick(0, 5);
        for (int64_t i = 0; i < 8 * repeats; ++i) Model::Set<uint32_t>(offsets.second, i, 32 * model.Pick(0, 200));
        const bool gathers = model.Pick(0, 1) == 1;
        gathers ? Gatherb(dst.first, src.first, offsets.first, repeats, p) : Brcb(dst.first, src.first, repeats, p);
        for (int64_t x = 0; x < 8 * repeats * kPerBlock; ++x) {
            const int64_t i = x / kPerBlock;
            dst.second.expected[(i / 8 * p.dstRepStride + i % 8 * p.dstBlkStride) * kPerBlock + x % kPerBlock] =
                src.second.before[gathers ? offsets.second.before[i] / sizeof(T) + x % kPerBlock : i];
        }
    });
}

TYPED_TEST(Moves, Gather)
{
    using T = TypeParam;
    Model::CheckVector(40, [](Model& model) {
        Shape shape(model, {sizeof(T), 1, 1}, Shape::kCount, Shape::kBits);
        shape.block[0] = 1;
        const auto dst = Region<T>(model, 0);
        const auto src = Region<T>(model, 1);
        const auto offsets = Region<uint32_t>(model, 2);
        for (int64_t i = 0; i < 640; ++i) Model::Set<uint32_t>(offsets.second, i, sizeof(T) * model.Pick(0, 999));
        shape.Issue([&](auto... rest) { Gather(dst.first, src.first, offsets.first, 3 * sizeof(T), rest...); },
                    shape.repeat[0]);
        shape.ForEach([&](int64_t r, int64_t lane) {
            dst.second.expected[shape.At(0, r, lane)] =
                src.second.before[3 + offsets.second.before[r * shape.lanes + lane] / sizeof(T)];
        });
    });
}

template <class T>
void CheckTransposeOfImages(Model& model)
{
    const auto dst = Region<T>(model, 0);
    const auto src = Region<T>(model, 1);
    const bool toPixels = model.Pick(0, 1) == 1;
    const TransposeParamsExt p(model.Pick(1, 3), model.Pick(1, 9), model.Pick(1, 3), 32 / sizeof(T),
                               toPixels ? TransposeType::TRANSPOSE_NCHW2NHWC : TransposeType::TRANSPOSE_NHWC2NCHW);
    Transpose(dst.first, src.first, LocalTensor<uint8_t>(TPosition::VECCALC, Model::kBytes, 32768), p);
    const int64_t pixels = p.hSize * p.wSize;
    for (int64_t planar = 0; planar < p.nSize * p.cSize * pixels; ++planar) {
        const int64_t packed =
            (planar / (p.cSize * pixels) * pixels + planar % pixels) * p.cSize + planar / pixels % p.cSize;
        dst.second.expected[toPixels ? packed : planar] = src.second.before[toPixels ? planar : packed];
    }
}

template <class T>
void CheckTransDataTo5HD(Model& model)
{
    constexpr int64_t kPerBlock = 32 / sizeof(T);
    const auto dst = Region<T>(model, 0);
    const auto src = Region<T>(model, 1);
    const TransDataTo5HDParams p(model.Pick(0, 1) == 1, model.Pick(0, 1) == 1, model.Pick(0, 3), model.Pick(16, 30),
                                 model.Pick(0, 9));
    std::array<int64_t, 16> to{}, from{};
    std::iota(to.begin(), to.end(), 0);
    std::shuffle(to.begin(), to.end(), model.random);
    LocalTensor<T> dstList[16], srcList[16];
    uint64_t dstAddresses[16], srcAddresses[16];
    for (int i = 0; i < 16; ++i) {
        from[i] = model.Pick(0, 99);
        dstAddresses[i] = (dstList[i] = dst.first[to[i] * kPerBlock]).GetPhyAddr();
        srcAddresses[i] = (srcList[i] = src.first[from[i] * kPerBlock]).GetPhyAddr();
    }
    model.Pick(0, 1) == 1 ? TransDataTo5HD(dstList, srcList, p) : TransDataTo5HD<T>(dstAddresses, srcAddresses, p);
    for (int64_t r = 0; r < p.repeatTimes; ++r) {
        const int64_t q = p.repeatTimes == 1 ? 1 : r;
        for (int64_t x = 0; x < (sizeof(T) == 4 ? 128 : 256); ++x) {
            const int64_t i = x % 16;
            const int64_t j = x / 16;
            const int64_t target = sizeof(T) == 4 ? to[2 * j + i / 8] * 8 + i % 8
                                                  : to[j] * kPerBlock + i + (sizeof(T) == 1 && p.dstHighHalf ? 16 : 0);
            dst.second.expected[target + q * p.dstRepStride * kPerBlock] =
                src.second.before[(from[i] + q * p.srcRepStride) * kPerBlock + j +
                                  (sizeof(T) == 1 && p.srcHighHalf ? 16 : 0)];
        }
    }
}

TEST(Transpose, EveryWidth)
{
    ForTypes<uint8_t, uint16_t, uint32_t>([](auto element) {
        Model::CheckVector(15, CheckTransposeOfImages<decltype(element)>);
        Model::CheckVector(25, CheckTransDataTo5HD<decltype(element)>);
    });
    Model::CheckVector(1, [](Model& model) {
        const auto square = Region<uint16_t>(model, 0);
        Transpose(square.first, square.first);
        for (int i = 0; i < 256; ++i) square.second.expected[i] = square.second.before[i % 16 * 16 + i / 16];
    });
}

struct Record {
    float score;
    uint32_t index;
};

bool Before(const Record& a, const Record& b) { return a.score > b.score; }

TEST(Sort, RunsOf32AndWholeTensors)
{
    Model::CheckVector(20, [](Model& model) {
        const auto dst = Region<Record>(model, 0);
        const auto scores = Region<float>(model, 1);
        const auto indices = Region<uint32_t>(model, 2);
        const auto repeats = static_cast<int32_t>(model.Pick(0, 9));
        model.Fill(scores.second, 32 * repeats, -9, 9);
        const bool whole = model.Pick(0, 1) == 1;
        const LocalTensor<float> records = dst.first.ReinterpretCast<float>();
        whole ? Sort<float, true>(records, scores.first, indices.first, {}, repeats)
              : Sort32(records, scores.first, indices.first, repeats);
        Record* expected = dst.second.expected;
        for (int i = 0; i < 32 * repeats; ++i) expected[i] = {scores.second.before[i], indices.second.before[i]};
        for (int i = 0; i < repeats; ++i)
            std::stable_sort(expected + (whole ? 0 : 32 * i), expected + 32 * (i + 1), Before);

        const auto sorted = Region<float>(model, 3);
        const auto order = Region<uint32_t>(model, 4);
        Extract(sorted.first, order.first, records, repeats);
        for (int i = 0; i < 32 * repeats; ++i)
            std::tie(sorted.second.expected[i], order.second.expected[i]) =
                std::pair(expected[i].score, expected[i].index);
    });
}

TEST(MrgSort, MergesAndSuspends)
{
    Model::CheckVector(40, [](Model& model) {
        const auto dst = Region<Record>(model, 0);
        const auto src = Region<Record>(model, 1);
        const int64_t queues = model.Pick(2, 4);
        MrgSort4Info info;
        info.validBit = (1 << queues) - 1;
        info.ifExhaustedSuspension = model.Pick(0, 1) == 1;
        std::vector<Record> all;
        for (uint32_t q = 0; q < queues; ++q) {
            info.elementLengths[q] = model.Pick(1, 30);
            float score = 50;
            for (uint32_t i = 0; i < info.elementLengths[q]; ++i)
                Model::Set(src.second, 31 * q + i, all.emplace_back(Record{score -= model.Pick(0, 3), 100 * q + i}));
        }
        const LocalTensor<float> in = src.first.ReinterpretCast<float>();
        MrgSort(dst.first.ReinterpretCast<float>(), {in, in[62], in[124], in[186]}, info);
        std::stable_sort(all.begin(), all.end(), Before);
        std::array<uint16_t, 4> expected{}, taken{};
        for (size_t i = 0; i < all.size(); ++i) {
            const uint32_t q = (dst.second.expected[i] = all[i]).index / 100;
            if (++expected[q] == info.elementLengths[q] && info.ifExhaustedSuspension) break;
        }
        GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
        EXPECT_EQ(taken, expected);
    });
}

} // namespace
} // namespace kukri::test
