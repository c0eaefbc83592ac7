// Layout conversions against index arithmetic written out here.
#include "vector/support.hpp"

namespace kukri::test {
namespace {

template <class ArchTag>
struct RelayoutTest : testing::Test {
};
TYPED_TEST_SUITE(RelayoutTest, Archs, );

constexpr std::pair<int64_t, int64_t> kShapes[] = {{0, 5},   {1, 1},   {3, 2050}, {2050, 3},
                                                   {16, 16}, {33, 47}, {70, 300}, {257, 129}};
constexpr int64_t kCount = 2;

/// Converts random matrices to a layout that holds element `source(i)` at i, or zero where that is negative; and back.
template <class ArchTag, class T, class Plain, class Converted, class Source>
void CheckBothWays(int64_t plainSize, int64_t size, const Plain& plain, const Converted& converted,
                   const Source& source)
{
    const Array<ArchTag, T> x(kCount * plainSize, 1);
    const Result<ArchTag, T> y(kCount * size), back(kCount * plainSize);
    const Relayout<ArchTag> move{nullptr, 3};
    ASSERT_TRUE(y.Matches(move(converted(y.Data()), plain(x.Data())), [&](int64_t i) {
        return Expected{source(i % size) < 0 ? 0 : x[i / size * plainSize + source(i % size)], 0};
    }));
    EXPECT_TRUE(back.Matches(move(plain(back.Data()), converted(y.Data())), [&](int64_t i) {
        return Expected{x[i], 0};
    }));
}

template <class ArchTag, class T>
void CheckConversions(int64_t rows, int64_t cols)
{
    SCOPED_TRACE(Concat(rows, 'x', cols, " of ", sizeof(T), " bytes"));
    constexpr int64_t kC0 = 32 / sizeof(T);
    const int64_t size = rows * cols;
    const auto nd = [&](T* data) { return InNd(data, rows, cols, kCount); };
    CheckBothWays<ArchTag, T>(
        size, size, nd, [&](T* data) { return TransposeOf(data, cols, rows, kCount); },
        [&](int64_t i) { return i % rows * cols + i / rows; });

    const int64_t lines = RoundUp(rows, 16);
    CheckBothWays<ArchTag, T>(
        size, lines * RoundUp(cols, kC0), nd, [&](T* data) { return InNz(data, rows, cols, kCount); },
        [&](int64_t i) {
            const int64_t row = i / kC0 % lines, col = i / kC0 / lines * kC0 + i % kC0;
            return row < rows && col < cols ? row * cols + col : -1;
        });

    const int64_t channels = rows, pixels = cols;
    CheckBothWays<ArchTag, T>(
        size, RoundUp(channels, kC0) * pixels, [&](T* data) { return InNchw(data, kCount, channels, pixels); },
        [&](T* data) { return InNc1hwc0(data, kCount, channels, pixels); },
        [&](int64_t i) {
            const int64_t channel = i / kC0 / pixels * kC0 + i % kC0;
            return channel < channels ? channel * pixels + i / kC0 % pixels : -1;
        });
}

TYPED_TEST(RelayoutTest, TransposeNzAndNc1hwc0)
{
    for (const auto& [rows, cols] : kShapes) {
        CheckConversions<TypeParam, half>(rows, cols);
        CheckConversions<TypeParam, float>(rows, cols);
    }
}

/// Pieces of 24 x 48, which do not divide the tiles.
struct Bricks {
    using RowMajorIn = Pieces<24, 48>;
    int64_t rows, cols;

    KUKRI_HOST_DEVICE int64_t Offset(int64_t row, int64_t col) const
    {
        return (row / 24 * (cols / 48) + col / 48) * 24 * 48 + row % 24 * 48 + col % 48;
    }
};

TYPED_TEST(RelayoutTest, AUsersLayout)
{
    constexpr int64_t kRows = 168, kCols = 240;
    CheckBothWays<TypeParam, half>(
        kRows * kCols, kRows * kCols, [](half* data) { return TransposeOf(data, kCols, kRows, kCount); },
        [](half* data) {
            return Matrices(data, Bricks{kRows, kCols}, kCount, kRows * kCols);
        },
        [](int64_t i) {
            const int64_t brick = i / (24 * 48);
            return (brick % 5 * 48 + i % 48) * kRows + brick / 5 * 24 + i / 48 % 24;
        });
}

TEST(RelayoutOnCpu, BadArgumentsAreNamed)
{
    float a[64] = {}, b[64] = {};
    const Relayout<Arch::Cpu> move;
    EXPECT_THAT(move(InNd(a, 4, 4), TransposeOf(a + 2, 4, 4)), FailsWith("the destination overlaps the source"));
    EXPECT_THAT(move(InNd(a, 4, 4, 2), TransposeOf(b, 4, 4)), FailsWith("1 matrices to copy, and room for 2"));
    EXPECT_THAT(move(InNd(a, -4, 4), TransposeOf(b, 4, 4)), FailsWith("negative"));
    EXPECT_THAT(move(Matrices(a, RowMajor{4, 4, 3}), TransposeOf(b, 4, 4)), FailsWith("leading dimension is 3"));
}

} // namespace
} // namespace kukri::test
