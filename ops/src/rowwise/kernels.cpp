// The row-wise operators' launches, compiled for each architecture.
#include <cmath>

#include "backend/dispatch.hpp"
#include "kukri/kukri.hpp"
#include "rowwise/rowwise.hpp"

namespace kukri::ops {
namespace {

/// The mean of some losses, each of which has its own share of the divisor.
struct WeightedMean {
    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& mean, const In& losses, const In& shares) const
    {
        const auto total = rows.Sum(losses);
        rows.Store(mean, total / rows.Sum(shares));
    }
};

template <class T>
class RowLauncher {
public:
    explicit RowLauncher(const KernelCall& call)
        : call_(call),
          tiling_(TilingOf<RowwiseTiling>(call)),
          rows_(tiling_.Rows()),
          length_(tiling_.length),
          transposed_(static_cast<T*>(call.workspace)),
          floats_(reinterpret_cast<float*>(static_cast<char*>(call.workspace) + tiling_.TransposedBytes())),
          x_(tiling_.inner > 1 ? transposed_ : In<T>(call, 0)),
          y_(Out<T>(call))
    {
    }

    Status Launch() const
    {
        if (tiling_.inner > 1)
            KUKRI_TRY(move_(InNd(transposed_, tiling_.inner, length_, tiling_.outer),
                            TransposeOf(In<T>(call_, 0), length_, tiling_.inner, tiling_.outer)));
        switch (static_cast<RowFormula>(call_.tilingKey)) {
            case RowFormula::Softmax: return Softmax(row::Softmax{});
            case RowFormula::LogSoftmax: return Softmax(row::LogSoftmax{});
            case RowFormula::Sum:
                return length_ == 0 ? Fill(0, rows_)
                                    : Reduce(row::Sum{}, row::Sum{}, [&](const auto& view) { return view(x_); });
            case RowFormula::Max: return Reduce(row::Max{}, row::Max{}, [&](const auto& view) { return view(x_); });
            case RowFormula::LayerNorm:
                return Norm(row::LayerNorm{tiling_.epsilon}, In<T>(call_, 3), Weights(1), Weights(2));
            case RowFormula::RmsNorm: return Norm(row::RmsNorm{tiling_.epsilon}, In<T>(call_, 2), Weights(1));
            case RowFormula::CrossEntropy: return CrossEntropy();
            default: return SquaredError();
        }
    }

private:
    auto Matrix(const T* data) const { return Input(data, {rows_, length_}); }
    auto Weights(int input) const { return Optional(PerColumn(In<float>(call_, input), length_)); }
    Status Fill(float value, int64_t count) const { return map_(Output(y_, {count}), value); }

    template <class Op>
    Status Softmax(const Op& op) const
    {
        if (tiling_.inner <= 1) return run_(op, Output(y_, {rows_, length_}), Matrix(x_));
        KUKRI_TRY(run_(op, Output(transposed_, {rows_, length_}), Matrix(x_)));
        return move_(InNd(y_, length_, tiling_.inner, tiling_.outer),
                     TransposeOf(x_, tiling_.inner, length_, tiling_.outer));
    }

    template <class Op, class... Affine>
    Status Norm(const Op& op, const T* residual, const Affine&... affine) const
    {
        const auto y = Output(y_, {rows_, length_});
        if (residual == nullptr) return run_(op, y, Matrix(x_), affine...);
        return run_(op, y, Matrix(x_) + Matrix(residual), affine...,
                    Optional(Output(Out<T>(call_, 1), {rows_, length_})));
    }

    /// `value(view)` is the expression to reduce, where `view(data)` is the current part of an input.
    template <class Op, class Value>
    Status Reduce(const Op& partial, const Op& last, const Value& value) const
    {
        constexpr int64_t kPiece = RowwiseTiling::kPiece;
        const int64_t pieces = tiling_.Pieces();
        const int64_t size = pieces == 1 ? length_ : kPiece;
        const auto reduce = [&](int64_t first, int64_t count, int64_t length) {
            return run_(partial, Output(floats_ + first, {rows_, count, 1}, {pieces, 1, 1}), value([&](const T* data) {
                            return Input(data + first * size, {rows_, count, length}, {length_, size, 1});
                        }));
        };
        if (rows_ == 0) return {};
        KUKRI_TRY(reduce(0, length_ / size, size));
        if (length_ % size != 0) KUKRI_TRY(reduce(pieces - 1, 1, length_ % size));
        return run_(last, Output(y_, {rows_, 1}), Input(floats_, {rows_, pieces}));
    }

    Status SquaredError() const
    {
        const T* goal = In<T>(call_, 1);
        const bool mean = tiling_.reduction == LossReduction::Mean;
        if (tiling_.reduction == LossReduction::None)
            return map_(Output(y_, {rows_, length_}), Square(Matrix(x_) - Matrix(goal)));
        if (length_ == 0) return Fill(mean ? NAN : 0, 1);
        return Reduce(row::Sum{}, row::Sum{mean ? 1 / static_cast<float>(length_) : 1},
                      [&](const auto& view) { return Square(view(x_) - view(goal)); });
    }

    Status CrossEntropy() const
    {
        const bool mean = tiling_.reduction == LossReduction::Mean;
        if (rows_ == 0) return tiling_.reduction == LossReduction::None ? Status{} : Fill(mean ? NAN : 0, 1);
        KUKRI_TRY(run_(row::CrossEntropy{tiling_.ignoreIndex, tiling_.smoothing}, Output(floats_, {rows_, 1}),
                       Matrix(x_), PerRow(In<int32_t>(call_, 1), rows_), Weights(2),
                       When(mean, Output(floats_ + rows_, {rows_, 1}))));
        const auto losses = Input(floats_, {rows_});
        if (tiling_.reduction == LossReduction::None) return map_(Output(y_, {rows_}), losses);
        return mean ? run_(WeightedMean{}, Output(y_, {1}), losses, Input(floats_ + rows_, {rows_}))
                    : run_(row::Sum{}, Output(y_, {1}), losses);
    }

    const KernelCall& call_;
    const RowwiseTiling& tiling_;
    int64_t rows_, length_;
    T* transposed_;
    float* floats_;
    const T* x_;
    T* y_;
    const Rowwise<Arch::Target> run_{call_.stream, call_.cores};
    const Elementwise<Arch::Target> map_{call_.stream, call_.cores};
    const Relayout<Arch::Target> move_{call_.stream, call_.cores};
};

} // namespace

Status LaunchRowwise(const KernelCall& call)
{
    return WithFloatType(TilingOf<RowwiseTiling>(call).type,
                         [&](auto type) { return RowLauncher<decltype(type)>(call).Launch(); });
}

} // namespace kukri::ops
