// Chains, row loops and moves on each instruction set, against fp64, at every alignment and with every tail.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "kukri/simd/chain.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/rows.hpp"

namespace kukri::simd {
namespace {

constexpr int64_t kRows = 11; // short rows go eight at a time
constexpr float kUntouched = 77;

/// Random rows with a gap between them, which start off any vector's alignment.
template <class T>
struct Matrix {
    Matrix(int64_t width, unsigned seed) : cols(width), values(kRows * (width + 3) + 1, T(kUntouched))
    {
        std::mt19937 random(seed);
        for (int64_t i = 0; i < kRows * cols; ++i)
            values[Offset(i / cols, i % cols)] = std::uniform_real_distribution<float>(-4, 4)(random);
    }

    int64_t Offset(int64_t row, int64_t col) const { return 1 + row * (cols + 3) + col; }
    double operator()(int64_t row, int64_t col) const { return static_cast<float>(values[Offset(row, col)]); }

    Elements View(int64_t colStride = 1)
    {
        const DType type =
            std::is_same_v<T, float> ? DType::Float32 : (std::is_same_v<T, Half> ? DType::Float16 : DType::BFloat16);
        return {&values[1], type, cols + 3, colStride};
    }

    template <class Exact>
    void Expect(const Exact& exact) const
    {
        const double rounding = std::is_same_v<T, float> ? 0 : (std::is_same_v<T, Half> ? 0x1p-11 : 0x1p-8);
        for (int64_t i = 0; i < kRows * (cols + 3); ++i) {
            const int64_t row = i / (cols + 3), col = i % (cols + 3);
            const double wanted = col < cols ? exact(row, col) : kUntouched;
            ASSERT_NEAR((*this)(row, col), wanted, (rounding + 0x1p-19) * std::abs(wanted) + 0x1p-18)
                << cols << " columns, at " << i;
        }
    }

    int64_t cols;
    std::vector<T> values;
};

class Fused : public testing::TestWithParam<std::string> {
protected:
    Fused() { SetIsa(GetParam()); }
    ~Fused() override { SetIsa(initial_); }

    /// check(T{}, cols, streaming)
    template <class Check>
    static void ForEachCase(const Check& check)
    {
        for (const int64_t cols : {1, 7, 16, 83, 128, 531}) {
            for (const bool streaming : {false, true}) {
                check(float{}, cols, streaming);
                check(Half{}, cols, streaming);
                check(BFloat16{}, cols, streaming);
            }
        }
        FinishStreaming();
    }

private:
    std::string initial_ = ActiveIsa();
};

TEST_P(Fused, Chain)
{
    ForEachCase([](auto type, int64_t cols, bool streaming) {
        Matrix<decltype(type)> x(cols, 1), y(cols, 2);
        Matrix<float> factor(cols, 3);
        Chain chain{x.View(), 0, {}};
        chain.steps[chain.count++] = {false, {}, BinaryOp::Mul, 0, factor.View(0)};
        chain.steps[chain.count++] = {true, UnaryOp::Sin, {}, 0, {}};
        chain.steps[chain.count++] = {false, {}, BinaryOp::Max, -0.5F, {}};
        chain.steps[chain.count++] = {true, UnaryOp::Gelu, {}, 0, {}};
        chain.steps[chain.count++] = {false, {}, BinaryOp::Sub, 0, factor.View()};
        Apply(chain, y.View(), kRows, cols, streaming);
        y.Expect([&](int64_t row, int64_t col) {
            const double wave = std::max(std::sin(x(row, col) * factor(row, 0)), -0.5);
            return wave * std::erfc(-wave / std::sqrt(2.0)) / 2 - factor(row, col);
        });
    });
}

TEST_P(Fused, ScaledIntegers)
{
    ForEachCase([](auto type, int64_t cols, bool streaming) {
        std::vector<int32_t> sums(kRows * cols);
        std::iota(sums.begin(), sums.end(), -5);
        Matrix<float> factor(cols, 3);
        const Chain::Step steps[] = {{false, {}, BinaryOp::Mul, 0, factor.View(0)},
                                     {false, {}, BinaryOp::Mul, 0x1p-10F, {}},
                                     {false, {}, BinaryOp::Add, 0, factor.View()}};
        for (int chosen = 0; chosen < 8; ++chosen) {
            Matrix<decltype(type)> y(cols, 2);
            Chain chain{{sums.data(), DType::Int32, cols, 1}, 0, {}};
            for (int i = 0; i < 3; ++i) {
                if ((chosen >> i & 1) != 0) chain.steps[chain.count++] = steps[i];
            }
            Apply(chain, y.View(), kRows, cols, streaming);
            y.Expect([&](int64_t row, int64_t col) {
                const double scaled = sums[row * cols + col] * ((chosen & 1) != 0 ? factor(row, 0) : 1);
                return scaled * ((chosen & 2) != 0 ? 0x1p-10 : 1) + ((chosen & 4) != 0 ? factor(row, col) : 0);
            });
        }
    });
}

TEST_P(Fused, SoftmaxAndLayerNorm)
{
    ForEachCase([](auto type, int64_t cols, bool streaming) {
        Matrix<decltype(type)> x(cols, 1), residual(cols, 2), affine(cols, 3), y(cols, 4), sum(cols, 5);
        const auto total = [&](const auto& term) {
            double result = 0;
            for (int64_t col = 0; col < cols; ++col) result += term(col);
            return result;
        };
        Apply(RowJob{RowOp::Softmax, kRows, cols, y.View(), x.View(), {}, {}, {}, {}, 0, streaming});
        y.Expect([&](int64_t row, int64_t col) {
            return std::exp(x(row, col)) / total([&](int64_t i) { return std::exp(x(row, i)); });
        });

        Apply(RowJob{RowOp::LayerNorm, kRows, cols, y.View(), x.View(), residual.View(), sum.View(), affine.View(),
                     affine.View(), 0.5F, streaming});
        const auto both = [&](int64_t row, int64_t col) { return x(row, col) + residual(row, col); };
        sum.Expect(both);
        double mean[kRows], deviation[kRows];
        for (int64_t row = 0; row < kRows; ++row) {
            mean[row] = total([&](int64_t i) { return both(row, i); }) / cols;
            deviation[row] =
                std::sqrt(total([&](int64_t i) { return std::pow(both(row, i) - mean[row], 2); }) / cols + 0.5);
        }
        y.Expect([&](int64_t row, int64_t col) {
            return ((both(row, col) - mean[row]) / deviation[row] + 1) * affine(0, col);
        });
    });
}

TEST_P(Fused, TransposeCopyAndMask)
{
    ForEachCase([](auto type, int64_t cols, bool streaming) {
        Matrix<decltype(type)> x(cols, 1), y(cols, 2);
        std::vector<decltype(type)> turned(cols * kRows), dense(cols * kRows);
        Transpose(turned.data(), kRows, x.View().data, cols + 3, kRows, cols, sizeof type);
        for (int64_t i = 0; i < kRows * cols; ++i) ASSERT_EQ(static_cast<float>(turned[i]), x(i % kRows, i / kRows));
        Transpose(dense.data(), cols, turned.data(), kRows, cols, kRows, sizeof type);
        CopyRows(y.View().data, cols + 3, dense.data(), cols, kRows, cols, sizeof type, streaming);
        y.Expect(x);

        std::vector<float> floats(kRows * cols);
        std::vector<uint8_t> bits(kRows * (cols + 7) / 8 + 1);
        for (size_t i = 0; i < bits.size(); ++i) bits[i] = i * 89 + 45;
        const Tile tile{floats.data(), kRows, cols, cols};
        Load(tile, x.View());
        KeepWhere(tile, tile, bits.data(), (cols + 7) / 8);
        Store(y.View(), tile, streaming);
        y.Expect([&](int64_t row, int64_t col) {
            return (bits[row * ((cols + 7) / 8) + col / 8] >> col % 8 & 1) * x(row, col);
        });
    });
}

INSTANTIATE_TEST_SUITE_P(EachIsa, Fused, testing::ValuesIn(AvailableIsas()));

} // namespace
} // namespace kukri::simd
