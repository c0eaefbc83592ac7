// Runs any member of the GEMM family on a random problem, with a dirty workspace, against fp64 loops.
#pragma once

#include "gemm/family_matrices.hpp"

namespace kukri::test {

/// A scale for each row and a term for each product's columns, as quantised layers have.
using Affine = decltype(acc * PerRow(static_cast<float*>(nullptr), 0) + PerColumn(static_cast<float*>(nullptr), 0));
using Rectified = decltype(Relu(acc));
using Gated = decltype(gate * up);

struct Trial {
    GemmShape shape;
    int cores = 0;
    Tiling tiling{};
    std::vector<int64_t> groupSizes{}; ///< random if empty
};

template <class ArchTag, class T, class... Options>
class Member {
    using Matmul = Gemm<ArchTag, T, Options...>;
    using Arguments = typename Matmul::Arguments;
    using Operands = typename Matmul::Kernel::Block::Params;
    using Out = typename Arguments::C::Element;
    using Expression = typename detail::Pick<Epilogue<Product<0>>, Options...>::Type;
    using Before = typename detail::Pick<Prologue<NoPrologue>, Options...>::Type;
    using Dealer = typename detail::AsSchedule<typename Matmul::Kernel::Scheduler>::Type;
    using Order = typename Dealer::Order;
    using Q = std::conditional_t<std::is_same_v<Before, Dequantize<Int4x2>>, Int4x2,
                                 std::conditional_t<detail::kDequantizes<Before>, int8_t, T>>;
    using BiasElement = std::conditional_t<Arguments::kHasBias, typename Arguments::BiasElement, float>;
    template <class Element, class Layout = RowMajor>
    using Matrices = Stack<ArchTag, Element, Layout>;

    static constexpr bool kBatched = std::is_same_v<Dealer, Batched<Order>>,
                          kByM = std::is_same_v<Dealer, GroupedByM<Order>>,
                          kByK = std::is_same_v<Dealer, GroupedByK<Order>>,
                          kChained = std::is_same_v<Before, BackToBack>;
    static constexpr int64_t kProducts = std::is_same_v<Expression, Gated> ? 2 : 1,
                             kPer = std::is_same_v<T, Int4x2> ? 2 : 1;

public:
    static Trial RandomTrial(Random& random)
    {
        Trial trial{{Dealer::kOnVectorCores ? 1 : Awkward(random, 150), Awkward(random, 280),
                     random() % 12 == 0 ? 0 : Awkward(random, kChained ? 150 : 600)},
                    static_cast<int>(Between(random, 0, 5))};
        if (!std::is_same_v<typename Arguments::C::Layout, RowMajor>) trial.shape.n = RoundUp(trial.shape.n, 16);
        if (kProducts > 1 && std::is_same_v<typename Operands::B::Layout, zN<T>>)
            trial.shape.n = RoundUp(trial.shape.n, 32);
        if (!Matmul::Kernel::Block::kRuntimeTiles) return trial;
        trial.tiling = {{32 * Between(random, 1, 3), 32 * Between(random, 1, 4), 32 * Between(random, 1, 6)},
                        {},
                        random() % 2 == 0,
                        random() % 2 == 0,
                        static_cast<Bands>(random() % 3),
                        static_cast<int>(Between(random, 1, 4)),
                        static_cast<int>(Between(random, 0, 5)),
                        random() % 4 != 0};
        return trial;
    }

    Member(const Trial& trial, Random& random)
        : trial_(trial),
          m_(trial.shape.m),
          n_(trial.shape.n),
          k_(trial.shape.k * kPer),
          count_(kBatched ? 6
                          : (kByM || kByK ? (trial.groupSizes.empty() ? Between(random, 1, 7) : trial.groupSizes.size())
                                          : 1)),
          depth_(kChained ? Awkward(random, 300) : k_),
          groupSize_(32 * Between(random, 0, 5)),
          a_(kBatched ? 2 : 1, m_, depth_, Between(random, 0, 3)),
          b_(kBatched ? 3 : (kByM ? count_ : 1), k_, kProducts * n_, Between(random, 0, 3)),
          w_(kChained ? 1 : 0, depth_, k_, Between(random, 0, 3)),
          c_(kByM ? 1 : count_, m_, n_, Between(random, 0, 3)),
          bias_(kBatched ? 1 : count_, 1, kProducts * n_, 0),
          firstBias_(1, 1, k_, 0),
          scales_(count_, kProducts * n_, groupSize_ == 0 ? 1 : CeilDiv(Max(k_, 1), groupSize_), 0),
          zeros_(count_, kProducts * n_, scales_.pitch, 0),
          rowScale_(1, m_, 1, 0),
          term_(count_, 1, n_, 0),
          args_{}
    {
        a_.Randomize(random);
        b_.Randomize(random);
        rowScale_.Randomize(random, kIsInteger<T> ? 1e-3F : 1);
        term_.Randomize(random);
        args_.shape = trial.shape;
        args_.c = {c_.Data(), c_.pitch};
        args_.tiling = trial.tiling;
        args_.cores = trial.cores;
        if constexpr (Arguments::kHasBias) {
            if (random() % 4 != 0) args_.bias = bias_.Randomize(random).Data();
        }
        SetOperands(random);
        SetSchedule(random);
        if constexpr (std::is_same_v<Expression, Affine>) {
            args_.epilogue = acc * PerRow(rowScale_.Data(), m_) +
                             Input(term_.Data(), kBatched ? Extents{2, 3, 1, n_} : Extents{count_, 1, n_});
        }
    }

    Arguments& Args() { return args_; }
    const std::vector<double>& Result() const { return c_.Values(); }

    Status Launch()
    {
        KUKRI_TRY(Matmul::CanImplement(args_));
        if constexpr (Matmul::Kernel::kCores != Cores::Cube) {
            workspace_.emplace(std::vector<uint8_t>(Matmul::GetWorkspaceSize(args_), 0xFF));
            args_.workspace = {workspace_->Data(), workspace_->Size()};
        }
        KUKRI_TRY(Matmul{}(args_));
        return Runtime<ArchTag>::Synchronize();
    }

    testing::AssertionResult Multiplies()
    {
        auto failure = testing::AssertionFailure()
                       << m_ << 'x' << n_ << 'x' << k_ << " on " << trial_.cores << " cores: ";
        if (const Status status = Launch(); !status.Ok()) return failure << status.Message();
        if (!c_.Download()) return failure << "it wrote outside C";
        for (int64_t matrix = 0; matrix < (kByM ? 1 : count_); ++matrix) {
            for (int64_t row = 0; row < m_; ++row) {
                const int64_t product =
                    kByM ? std::upper_bound(ends_.begin(), ends_.end(), row) - ends_.begin() : matrix;
                const std::vector<Expected> a = RowOfA(product, row);
                for (int64_t col = 0; col < n_; ++col) {
                    const Expected expected = product == count_ ? Expected{0, 0} : Finished(a, product, row, col);
                    const double limit =
                        expected.error +
                        (kIsInteger<Out> ? 0 : kRounding<Out> * (std::abs(expected.value) + expected.error) + 0x1p-25);
                    if (std::abs(c_(matrix, row, col) - expected.value) <= limit) continue;
                    return failure << "C(" << matrix << ", " << row << ", " << col << ") is " << c_(matrix, row, col)
                                   << ", not " << expected.value << " within " << limit;
                }
            }
        }
        return testing::AssertionSuccess();
    }

private:
    void SetOperands(Random& random)
    {
        if constexpr (kChained) {
            args_.a = {
                {a_.Data(), a_.pitch}, {w_.Randomize(random, 0.2F).Data(), w_.pitch}, depth_, {}, random() % 2 == 0};
            if constexpr (Arguments::kHasBias) {
                if (random() % 4 != 0) args_.a.bias = firstBias_.Randomize(random).Data();
            }
        } else {
            args_.a = {a_.Data(), a_.pitch};
        }
        if constexpr (detail::kDequantizes<Before>) {
            const float reach = std::is_same_v<Q, Int4x2> ? 8 : 128;
            args_.b = {
                {b_.Data(), b_.pitch}, scales_.Randomize(random, 0.5F / reach, 1 / reach).Data(), {}, groupSize_};
            if (random() % 3 != 0) args_.b.zeros = zeros_.Randomize(random, reach / 2).Data();
        } else {
            args_.b = {b_.Data(), b_.pitch};
        }
    }

    /// A batch is 2 x 3, with each input broadcast along one side.
    void SetSchedule([[maybe_unused]] Random& random)
    {
        if constexpr (kBatched) args_.batch = {{2, 3}, {a_.stride, 0}, {0, b_.stride}, {3 * c_.stride, c_.stride}};
        if constexpr (kByM || kByK) {
            std::vector<int64_t> sizes = trial_.groupSizes;
            for (int64_t group = 0, end = 0; group < count_; ++group) {
                const int64_t left = (kByM ? m_ : trial_.shape.k) - end;
                if (trial_.groupSizes.empty())
                    sizes.push_back(random() % 4 == 0 ? 0 : Min(left, Between(random, 0, left * 3 / 2)));
                ends_.push_back(end += sizes[group]);
            }
            if (random() % 2 == 0) {
                args_.groups = {wideList_.emplace(ends_).Data(), count_, GroupList::Ends};
            } else {
                args_.groups = {narrowList_.emplace(std::vector<int32_t>(sizes.begin(), sizes.end())).Data(), count_};
            }
        }
    }

    /// Each fp32 addition is off by at most 2^-24 of a partial sum, and the errors add up like a random walk.
    static double Summing(double magnitude) { return kIsInteger<T> ? 0 : 0x1p-21 * magnitude; }

    std::vector<Expected> RowOfA(int64_t product, int64_t row) const
    {
        std::vector<Expected> values(k_);
        for (int64_t k = 0; k < k_; ++k) {
            if constexpr (kChained) {
                double sum = args_.a.bias.data == nullptr ? 0 : firstBias_(0, 0, k), magnitude = std::abs(sum);
                for (int64_t i = 0; i < depth_; ++i) {
                    sum += a_(0, row, i) * w_(0, i, k);
                    magnitude += std::abs(a_(0, row, i) * w_(0, i, k));
                }
                values[k] = {args_.a.relu ? std::max(sum, 0.0) : sum,
                             Summing(magnitude) + kRounding<T> * std::abs(sum) + 0x1p-25};
            } else {
                values[k] = {a_(kBatched ? product / 3 : 0, row, k), 0};
            }
        }
        return values;
    }

    Expected ElementOfB(int64_t product, int64_t k, int64_t col) const
    {
        const double value = b_(kBatched ? product % 3 : (kByM ? product : 0), k, col);
        if constexpr (detail::kDequantizes<Before>) {
            const int64_t group = groupSize_ == 0 ? 0 : k / groupSize_;
            const double weight = (value - (args_.b.zeros.data == nullptr ? 0 : zeros_(product, col, group))) *
                                  scales_(product, col, group);
            // The difference and the product are each rounded, or else an offset as large as any weight cancels.
            return {weight, 2 * kRounding<T> * std::abs(weight) + 0x1p-22};
        }
        return {value, 0};
    }

    Expected Sum(const std::vector<Expected>& a, int64_t product, int64_t col) const
    {
        double sum = args_.bias.data == nullptr ? 0 : bias_(kBatched ? 0 : product, 0, col), magnitude = std::abs(sum),
               carried = 0;
        for (int64_t k = kByK && product > 0 ? ends_[product - 1] * kPer : 0; k < (kByK ? ends_[product] * kPer : k_);
             ++k) {
            const Expected b = ElementOfB(product, k, col);
            sum += a[k].value * b.value;
            magnitude += std::abs(a[k].value * b.value);
            carried += a[k].error * std::abs(b.value) + b.error * std::abs(a[k].value);
        }
        return {sum, Summing(magnitude) + carried};
    }

    Expected Finished(const std::vector<Expected>& a, int64_t product, int64_t row, int64_t col) const
    {
        const Expected sum = Sum(a, product, col);
        if (std::is_same_v<Expression, Rectified>) return {std::max(sum.value, 0.0), sum.error};
        if (std::is_same_v<Expression, Affine>) {
            const double scale = rowScale_(0, row, 0);
            return {sum.value * scale + term_(product, 0, col),
                    (sum.error + 0x1p-22 * std::abs(sum.value)) * std::abs(scale)};
        }
        if (kProducts == 1) return sum;
        const Expected other = Sum(a, product, col + n_);
        return {sum.value * other.value, sum.error * std::abs(other.value) +
                                             other.error * (std::abs(sum.value) + sum.error) +
                                             0x1p-22 * std::abs(sum.value * other.value)};
    }

    using Factor = std::conditional_t<kIsInteger<T>, float, T>;

    Trial trial_;
    int64_t m_, n_, k_, count_, depth_, groupSize_;
    Matrices<T, typename Operands::A::Layout> a_;
    Matrices<Q, typename Operands::B::Layout> b_, w_;
    Matrices<Out, typename Arguments::C::Layout> c_;
    Matrices<BiasElement> bias_, firstBias_;
    Matrices<Factor> scales_, zeros_;
    Matrices<float> rowScale_, term_;
    std::vector<int64_t> ends_;
    std::optional<DeviceArray<ArchTag, int64_t>> wideList_;
    std::optional<DeviceArray<ArchTag, int32_t>> narrowList_;
    std::optional<DeviceArray<ArchTag, uint8_t>> workspace_;
    Arguments args_;
};

template <class One>
void Sample(int count)
{
    Random random(count);
    for (int i = 0; i < count; ++i) ASSERT_TRUE(One(One::RandomTrial(random), random).Multiplies()) << "trial " << i;
}

/// On both architectures.
template <class T, class... Options>
void SampleShapes()
{
    constexpr int kTrials = 12;
    {
        SCOPED_TRACE("cpu");
        Sample<Member<Arch::Cpu, T, Options...>>(kTrials);
    }
    SCOPED_TRACE("A2");
    Sample<Member<Arch::Npu, T, Options...>>(kTrials + 1);
}

using Small = L1Tile<64, 96, 64>;

} // namespace kukri::test
