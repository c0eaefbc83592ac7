// Reductions against their formulas, over random masks, repeats and strides.
#include "sim/vector/shapes.hpp"

namespace kukri::test {
namespace {

using namespace AscendC;

template <class T>
using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

template <class T>
double TreeSum(const double* values, int64_t count)
{
    return count == 1 ? *values
                      : static_cast<double>(
                            Narrow<T>(TreeSum<T>(values, count / 2) + TreeSum<T>(values + count / 2, count / 2)));
}

/// The value and the lane of one group's result, if a lane of it is active.
template <class T>
std::optional<std::pair<double, int64_t>> ReduceGroup(ReduceType type, const Shape& shape, const T* src, int64_t r,
                                                      int64_t first, int64_t count)
{
    std::optional<std::pair<double, int64_t>> best;
    std::vector<double> values(count);
    for (int64_t lane = first; lane < first + count; ++lane) {
        if (!shape.Active(r, lane)) continue;
        const double value = values[lane - first] = src[shape.At(1, r, lane)];
        if (!best || (type == ReduceType::MAX ? value > best->first : value < best->first)) best = {value, lane};
    }
    if (best && type == ReduceType::SUM) best->first = TreeSum<T>(values.data(), count);
    return best;
}

template <class T, ReduceType kType>
void CheckGroups(Model& model)
{
    const Shape shape(model, {sizeof(T), sizeof(T), 1}, Shape::kLength);
    const auto dst = Region<T>(model, 0);
    const auto src = Region<T>(model, 1);
    model.Fill(src.second, 5000 / sizeof(T), -900, 900);
    const int64_t kind = model.Pick(kType == ReduceType::SUM ? 0 : 1, 2);
    const int64_t group = std::array<int64_t, 3>{2, 32 / sizeof(T), shape.lanes}[kind];
    const auto pitch = static_cast<int32_t>(model.Pick(1, 4));
    const auto order = kind < 2 || kType == ReduceType::SUM ? ReduceOrder::ORDER_ONLY_VALUE
                                                            : static_cast<ReduceOrder>(model.Pick(0, 3));
    shape.WithMask([&](auto mask) {
        if (kind == 0) PairReduceSum(dst.first, src.first, shape.repeats, mask, pitch, shape.block[1], shape.repeat[1]);
        if (kind == 1)
            ReduceDataBlock<kType>(dst.first, src.first, mask, shape.repeats, pitch, shape.block[1], shape.repeat[1]);
        if (kind == 2)
            ReduceRepeat<kType>(dst.first, src.first, mask, shape.repeats, pitch, shape.block[1], shape.repeat[1],
                                order);
    });

    for (int64_t i = 0; i < shape.repeats * shape.lanes; i += group) {
        const auto result = ReduceGroup(kType, shape, src.second.before, i / shape.lanes, i % shape.lanes, group);
        if (!result) continue;
        const int64_t record = (i / shape.lanes * pitch * shape.lanes + i % shape.lanes) / group;
        if (order == ReduceOrder::ORDER_ONLY_VALUE) {
            Model::Expect(dst.second, record, result->first);
        } else if (order == ReduceOrder::ORDER_ONLY_INDEX) {
            const auto index = static_cast<uint32_t>(result->second);
            std::memcpy(reinterpret_cast<char*>(dst.second.expected) + 4 * record, &index, 4);
        } else {
            const int64_t indexFirst = order == ReduceOrder::ORDER_INDEX_VALUE ? 1 : 0;
            Model::Expect(dst.second, 2 * record + indexFirst, result->first);
            dst.second.expected[2 * record + 1 - indexFirst] = simd::BitCast<T>(static_cast<Index<T>>(result->second));
        }
    }
}

TEST(Reduce, PairsBlocksAndRepeats)
{
    ForTypes<half, float>([](auto element) {
        using T = decltype(element);
        for (const auto check :
             {CheckGroups<T, ReduceType::SUM>, CheckGroups<T, ReduceType::MAX>, CheckGroups<T, ReduceType::MIN>})
            Model::CheckVector(50, check);
    });
}

template <class T>
void CheckTensor(Model& model)
{
    Shape shape(model, {sizeof(T), sizeof(T), 1}, Shape::kCount, Shape::kBits);
    shape.block[1] = 1;
    const auto dst = Region<T>(model, 0);
    const auto src = Region<T>(model, 1);
    const LocalTensor<T> work(TPosition::VECCALC, Model::kBytes, 256);
    model.Fill(src.second, 5000 / sizeof(T), -900, 900);
    const auto type = static_cast<ReduceType>(model.Pick(0, 2));
    shape.Issue(
        [&](auto... rest) {
            if (type == ReduceType::SUM) ReduceSum(dst.first, src.first, work, rest...);
            if (type == ReduceType::MAX) ReduceMax(dst.first, src.first, work, rest..., true);
            if (type == ReduceType::MIN) ReduceMin(dst.first, src.first, work, rest..., true);
        },
        int32_t{shape.repeat[1]});

    std::optional<std::pair<double, int64_t>> best;
    std::vector<double> sums(8);
    double inSequence = 0;
    for (int64_t r = 0; r < shape.repeats; ++r) {
        const auto result = ReduceGroup(type, shape, src.second.before, r, 0, shape.lanes);
        if (!result) return;
        inSequence = Narrow<T>(inSequence + (sums[r] = result->first));
        if (!best || (type == ReduceType::MAX ? result->first > best->first : result->first < best->first))
            best = {result->first, shape.At(1, r, result->second)};
    }
    if (!best) return;
    if (type == ReduceType::SUM)
        return Model::Expect(dst.second, 0, shape.form == Shape::kCount ? inSequence : TreeSum<T>(sums.data(), 8));
    Model::Expect(dst.second, 0, best->first);
    dst.second.expected[1] = simd::BitCast<T>(static_cast<Index<T>>(best->second));
}

TEST(Reduce, WholeTensors)
{
    Model::CheckVector(80, CheckTensor<half>);
    Model::CheckVector(80, CheckTensor<float>);
}

TEST(Reduce, TheOlderNamesAndTheResultRegisters)
{
    const auto kernel = [] {
        const LocalTensor<float> x(TPosition::VECCALC, 0, 128);
        const LocalTensor<float> y(TPosition::VECCALC, 512, 64);
        CreateVecIndex(x, 0.0F, 128);
        BlockReduceSum(y, x, 2, 8, 1, 1, 8);
        EXPECT_EQ(y.GetValue(8), 540);
        WholeReduceSum(y, x, 3, 2, 1, 1, 8);
        EXPECT_EQ(y.GetValue(1), 195);
        RepeatReduceSum(y, x, 2, 2, 0, 1, 3, 8);
        EXPECT_EQ(y.GetValue(3), 129);
        WholeReduceMax(y, x, 64, 2, 1, 1, 8);
        float value = 0;
        float index = 0;
        GetReduceMaxMinCount(value, index);
        EXPECT_EQ(std::pair(value, simd::BitCast<int32_t>(index)), std::pair(127.0F, 127));
        ReduceSum(y, x, y, 100);
        EXPECT_EQ(GetAccVal<float>(), 4950);
    };
    EXPECT_EQ(Checked({sim::kVectorKernel, 1}, kernel), "");
}

} // namespace
} // namespace kukri::test
