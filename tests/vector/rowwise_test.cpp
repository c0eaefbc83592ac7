// Row-wise operations against fp64, for rows from one element to several times UB.
#include <numeric>

#include "vector/support.hpp"

namespace kukri::test {
namespace {

template <class ArchTag>
struct RowwiseTest : testing::Test {
};
TYPED_TEST_SUITE(RowwiseTest, Archs, );

constexpr std::pair<int64_t, int64_t> kShapes[] = {{1, 1},    {700, 3},  {301, 17}, {130, 64},  {37, 1000},
                                                   {5, 2500}, {3, 4096}, {2, 9001}, {2, 100003}};

/// function(x) summed over each row, in fp64.
template <class Values, class Function>
std::vector<double> RowSums(const Values& x, int64_t rows, int64_t cols, const Function& function)
{
    std::vector<double> sums(rows);
    for (int64_t i = 0; i < rows * cols; ++i) sums[i / cols] += function(x[i], i / cols);
    return sums;
}

template <class Values>
std::vector<double> LogSumExps(const Values& x, int64_t rows, int64_t cols, double centre)
{
    std::vector<double> sums = RowSums(x, rows, cols, [&](double value, int64_t) { return std::exp(value - centre); });
    for (double& sum : sums) sum = std::log(sum) + centre;
    return sums;
}

template <class ArchTag, class T>
void CheckSoftmax(float centre)
{
    for (const auto& shape : kShapes) {
        const int64_t rows = shape.first, cols = shape.second;
        const Array<ArchTag, T> x(rows * cols, 1, 8, centre);
        const Result<ArchTag, T> y(rows * cols), logs(rows * cols);
        const std::vector<double> total = LogSumExps(x, rows, cols, centre);
        const Rowwise<ArchTag> run{nullptr, 2};
        EXPECT_TRUE(
            y.Matches(run(row::Softmax{}, Output(y.Data(), {rows, cols}), Input(x.Data(), {rows, cols})),
                      [&](int64_t i) {
                          return Expected{std::exp(x[i] - total[i / cols]), 0x1p-19 * std::exp(x[i] - total[i / cols])};
                      }))
            << cols;
        EXPECT_TRUE(logs.Matches(run(row::LogSoftmax{}, Output(logs.Data(), {rows, cols}),
                                     Input(x.Data(), {rows, cols}) * 1), // which the CPU cannot fuse

                                 [&](int64_t i) {
                                     return Expected{x[i] - total[i / cols], 0x1p-18};
                                 }))
            << cols;
    }
}

TYPED_TEST(RowwiseTest, Softmax)
{
    CheckSoftmax<TypeParam, float>(1000);
    CheckSoftmax<TypeParam, half>(0);
}

TYPED_TEST(RowwiseTest, SoftmaxDownToTheSubnormals)
{
    constexpr int64_t kCols = 480;
    std::vector<float> scores(kCols);
    for (int64_t i = 1; i < kCols; ++i) scores[i] = -30 - static_cast<float>(i) / 4;
    const Array<TypeParam, float> x(scores);
    const Result<TypeParam, float> y(kCols);
    EXPECT_TRUE(
        y.Matches(Rowwise<TypeParam>{}(row::Softmax{}, Output(y.Data(), {1, kCols}), Input(x.Data(), {1, kCols})),
                  [&](int64_t i) {
                      const double value = std::exp(double{scores[i]});
                      return Expected{value, scores[i] < -87 ? 2 * value + 0x1p-149 : 0x1p-21 * value};
                  }));
}

TYPED_TEST(RowwiseTest, SoftmaxOfSpecialValues)
{
    const Array<TypeParam, float> x(
        std::vector<float>{0, -INFINITY, 0, -INFINITY, -INFINITY, -INFINITY, 1, NAN, 2, 3e38F, -3e38F, 0});
    const Result<TypeParam, float> y(12);
    const double expected[] = {0.5, 0, 0.5, NAN, NAN, NAN, NAN, NAN, NAN, 1, 0, 0};
    EXPECT_TRUE(y.Matches(Rowwise<TypeParam>{}(row::Softmax{}, Output(y.Data(), {4, 3}), Input(x.Data(), {4, 3})),
                          [&](int64_t i) {
                              return Expected{expected[i], 0};
                          }));
}

TYPED_TEST(RowwiseTest, LayerNormKeepsItsDigitsUnderALargeMean)
{
    for (const auto& shape : kShapes) {
        const int64_t rows = shape.first, cols = shape.second;
        const Array<TypeParam, float> x(rows * cols, 1, 1, 30000), weight(cols, 2), bias(cols, 3);
        const Result<TypeParam, float> y(rows * cols);
        const auto mean = RowSums(x, rows, cols, [&](double value, int64_t) { return value / cols; });
        const auto variance =
            RowSums(x, rows, cols, [&](double value, int64_t row) { return std::pow(value - mean[row], 2) / cols; });
        const Status status = Rowwise<TypeParam>{nullptr, 2}(
            row::LayerNorm{}, Output(y.Data(), {rows, cols}), Input(x.Data(), {rows, cols}),
            PerColumn(weight.Data(), cols), PerColumn(bias.Data(), cols));
        EXPECT_TRUE(y.Matches(status, [&](int64_t i) {
            return Expected{
                (x[i] - mean[i / cols]) / std::sqrt(variance[i / cols] + 1e-5) * weight[i % cols] + bias[i % cols],
                0x1p-19};
        })) << cols;
    }
}

TYPED_TEST(RowwiseTest, RmsNormWithAResidual)
{
    for (const auto& shape : kShapes) {
        const int64_t rows = shape.first, cols = shape.second;
        const Array<TypeParam, bfloat16_t> x(rows * cols, 1), residual(rows * cols, 2), weight(cols, 3);
        const Result<TypeParam, bfloat16_t> y(rows * cols), kept(rows * cols);
        std::vector<double> sum(rows * cols);
        for (int64_t i = 0; i < rows * cols; ++i) sum[i] = x[i] + residual[i];
        const auto square = RowSums(sum, rows, cols, [&](double value, int64_t) { return value * value / cols; });
        const bool weighted = rows % 2 == 1;
        const Status status = Rowwise<TypeParam>{nullptr, 3}(
            row::RmsNorm{}, Output(y.Data(), {rows, cols}),
            Input(x.Data(), {rows, cols}) + Input(residual.Data(), {rows, cols}),
            When(weighted, PerColumn(weight.Data(), cols)), Output(kept.Data(), {rows, cols}));
        EXPECT_TRUE(y.Matches(status, [&](int64_t i) {
            return Expected{sum[i] / std::sqrt(square[i / cols] + 1e-6) * (weighted ? weight[i % cols] : 1), 0x1p-19};
        })) << cols;
        EXPECT_TRUE(kept.Matches(status, [&](int64_t i) { return Expected{sum[i], 0x1p-23}; })) << cols;
    }
}

TYPED_TEST(RowwiseTest, ReductionsAndLosses)
{
    for (const auto& shape : kShapes) {
        const int64_t rows = shape.first, cols = shape.second;
        SCOPED_TRACE(cols);
        const Array<TypeParam, half> x(rows * cols, 1, 4, -5), goal(cols, 2);
        std::vector<int32_t> chosen(rows);
        for (int64_t row = 0; row < rows; ++row)
            chosen[row] =
                row % 5 == 4 ? -100 : static_cast<int32_t>(row % 7 == 6 ? cols : (cols - 1 + row * 31) % cols);
        const Array<TypeParam, int32_t> labels(chosen);
        const Result<TypeParam, float> y(rows);
        const auto in = Input(x.Data(), {rows, cols});
        const auto out = Output(y.Data(), {rows, 1});
        const Rowwise<TypeParam> run{nullptr, 2};

        const auto sums = RowSums(x, rows, cols, [](double value, int64_t) { return value; });
        EXPECT_TRUE(y.Matches(run(row::Sum{}, out, in), [&](int64_t i) {
            return Expected{sums[i], 0x1p-21 * -sums[i]};
        }));
        EXPECT_TRUE(y.Matches(run(row::Max{}, out, in), [&](int64_t i) {
            return Expected{
                static_cast<float>(*std::max_element(&x.host[i * cols], &x.host[i * cols] + cols, std::less<float>())),
                0};
        }));
        EXPECT_TRUE(y.Matches(run(row::MeanSquaredError{}, out, in, PerColumn(goal.Data(), cols)), [&](int64_t i) {
            double sum = 0;
            for (int64_t col = 0; col < cols; ++col) sum += std::pow(x[i * cols + col] - goal[col], 2) / cols;
            return Expected{sum, 0x1p-20 * sum};
        }));
        const auto total = LogSumExps(x, rows, cols, 0);
        EXPECT_TRUE(y.Matches(run(row::CrossEntropy{}, out, in, PerRow(labels.Data(), rows)), [&](int64_t i) {
            return Expected{chosen[i] == -100 ? 0 : (chosen[i] == cols ? NAN : total[i] - x[i * cols + chosen[i]]),
                            0x1p-18};
        }));
    }
}

TYPED_TEST(RowwiseTest, NormInPlaceWithAWeightForEachBatch)
{
    constexpr int64_t kBatches = 3, kRows = 90, kCols = 200;
    const Array<TypeParam, half> x(kBatches * kRows * kCols, 1), weight(kBatches * kCols, 2);
    const Result<TypeParam, half> y(kBatches * kRows * kCols);
    const Extents shape{kBatches, kRows, kCols};
    ASSERT_TRUE(Elementwise<TypeParam>{}(Output(y.Data(), shape), Input(x.Data(), shape)).Ok());
    const auto square =
        RowSums(x, kBatches * kRows, kCols, [](double value, int64_t) { return 4 * value * value / kCols; });
    const Status status =
        Rowwise<TypeParam>{nullptr, 2}(row::RmsNorm{0}, Output(y.Data(), shape), Input(y.Data(), shape) * 2,
                                       Input(weight.Data(), {kBatches, 1, kCols}));
    EXPECT_TRUE(y.Matches(status, [&](int64_t i) {
        return Expected{2 * x[i] / std::sqrt(square[i / kCols]) * weight[i / (kRows * kCols) * kCols + i % kCols],
                        0x1p-20};
    }));
}

TYPED_TEST(RowwiseTest, StridedRowsOfSeveralDimensions)
{
    const Array<TypeParam, float> x(3 * 5 * 40, 1), shift(3 * 40, 2);
    const Result<TypeParam, float> y(15);
    const Status status =
        Rowwise<TypeParam>{}(row::Sum{}, Output(y.Data(), {3, 5, 1}),
                             Input(x.Data(), {3, 5, 40}, {1, 3, 15}) * Input(shift.Data(), {3, 1, 40}));
    EXPECT_TRUE(y.Matches(status, [&](int64_t i) {
        double sum = 0;
        for (int64_t col = 0; col < 40; ++col) sum += x[i / 5 + i % 5 * 3 + col * 15] * shift[i / 5 * 40 + col];
        return Expected{sum, 0x1p-19};
    }));
}

TEST(RowwiseOnCpu, BadArgumentsAreNamed)
{
    float x[20] = {}, y[20] = {};
    const Rowwise<Arch::Cpu> run;
    EXPECT_THAT(run(row::Softmax{}, Output(y, {4, 4}), Input(x, {4, 5})),
                FailsWith("input 1 has shape (4, 5), which does not broadcast to (4, 4)"));
    EXPECT_THAT(run(row::Max{}, Output(y, {4, 1}), Input(x, {4, 0})), FailsWith("a row needs at least one element"));
    EXPECT_TRUE(run(row::Softmax{}, Output(y, {4, 0}), Input(x, {4, 0})).Ok());
    const int64_t labels[] = {0, -100, 5};
    EXPECT_THAT(row::CrossEntropy{}.Check(labels, 3, 5), FailsWith("label 2 is 5; it must be from 0 to 4"));

    const auto tooMany = [](auto& rows, const auto& out, const auto& in) {
        for (int i = 0; i < 7; ++i) rows.Store(out, rows.Sum(in));
    };
    EXPECT_THAT(run(tooMany, Output(y, {4, 1}), Input(x, {4, 5})), FailsWith("more statistics than"));
}

} // namespace
} // namespace kukri::test
