// The row-wise operations that come with the library. An input may be any expression, so a residual add is
// `Input(x) + Input(residual)`; a weight, a bias or a second output may be `Optional`.
#pragma once

#include "kukri/core/status.hpp"
#include "kukri/rowwise/rows.hpp"

namespace kukri::row {

struct Sum {
    static constexpr RowRoom kRoom{0, 1, 0, 0};
    float scale = 1;

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& total, const In& x) const
    {
        rows.Store(total, rows.Sum(x) * scale);
    }
};

struct Max {
    static constexpr RowRoom kRoom{0, 1, 0, 0};

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& largest, const In& x) const
    {
        rows.Store(largest, rows.Max(x));
    }
};

struct Softmax {
    static constexpr RowRoom kRoom{1, 3, 2, 0};

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& y, const In& input) const
    {
        const auto x = rows.Keep(input);
        const auto powers = rows.Keep(Exp(x - rows.Max(x)));
        rows.Store(y, powers * rows.First(1 / rows.Sum(powers)));
    }
};

struct LogSoftmax {
    static constexpr RowRoom kRoom{1, 3, 2, 0};

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& y, const In& input) const
    {
        const auto x = rows.Keep(input);
        const auto shifted = rows.Keep(x - rows.Max(x));
        rows.Store(y, shifted - rows.First(Log(rows.Sum(Exp(shifted)))));
    }
};

/// Takes `y, x, weight, bias`, and then perhaps an output for x itself.
struct LayerNorm {
    static constexpr RowRoom kRoom{1, 5, 2, 2};
    float epsilon = 1e-5F;

    template <class Rows, class Out, class In, class Weight, class Bias, class... Copy>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& y, const In& input, const Weight& weight, const Bias& bias,
                                 const Copy&... copy) const
    {
        const float share = 1 / static_cast<float>(rows.Length());
        const auto x = rows.Keep(input);
        (rows.Store(copy, x), ...);
        const auto shifted = Shifted<(In::kNeeds.loadBytes > 2)>(rows, x);
        // Dividing is exact for a row of equal values.
        const auto centred = rows.Keep(shifted - rows.First(rows.Sum(shifted) / rows.Length()));
        const auto scale = rows.First(Rsqrt(rows.Sum(Square(centred)) * share + epsilon));
        rows.Store(y, centred * scale * rows.KeepColumns(weight) + rows.KeepColumns(bias));
    }

private:
    /// A large mean would round away the digits that matter, unless the input has far fewer than a float. Differences
    /// from one element keep them.
    template <bool kNeeded, class Rows, class X>
    KUKRI_DEVICE static auto Shifted([[maybe_unused]] Rows& rows, const X& x)
    {
        if constexpr (kNeeded) {
            return x - rows.First(x);
        } else {
            return x;
        }
    }
};

/// Takes `y, x, weight`, and then perhaps an output for x itself.
struct RmsNorm {
    static constexpr RowRoom kRoom{1, 2, 1, 1};
    float epsilon = 1e-6F;

    template <class Rows, class Out, class In, class Weight, class... Copy>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& y, const In& input, const Weight& weight,
                                 const Copy&... copy) const
    {
        const auto x = rows.Keep(input);
        (rows.Store(copy, x), ...);
        const auto scale = rows.First(Rsqrt(rows.Sum(Square(x)) * (1 / static_cast<float>(rows.Length())) + epsilon));
        rows.Store(y, x * scale * rows.KeepColumns(weight));
    }
};

/// Takes `values, scales, x`, where x is about values * scale, and the values of a row reach 127.
struct Quantize {
    static constexpr RowRoom kRoom{1, 4, 1, 0};

    template <class Rows, class Values, class Scales, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Values& values, const Scales& scales, const In& input) const
    {
        constexpr float kLeast = 1e-30F; // for a row of zeros
        const auto x = rows.Keep(input);
        const auto top = rows.First(kukri::Max(rows.Max(Abs(x)), kLeast));
        rows.Store(scales, top / 127);
        rows.Store(values, x * rows.First(127 / top));
    }
};

/// The mean over each row.
struct MeanSquaredError {
    static constexpr RowRoom kRoom{1, 1, 0, 0};

    template <class Rows, class Out, class A, class B>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& loss, const A& a, const B& b) const
    {
        rows.Store(loss, rows.Sum(Square(a - b)) / rows.Length());
    }
};

/// Each row's loss, as in PyTorch. Takes `loss, logits, labels`, and then perhaps `classWeights, share`, where the
/// output `share` is what the row adds to the divisor of a mean. A label out of range gives NaN: see `Check`.
struct CrossEntropy {
    static constexpr RowRoom kRoom{5, 9, 1, 0};
    int32_t ignoreIndex = -100;
    float smoothing = 0;

    /// For labels on the host.
    template <class Label>
    Status Check(const Label* labels, int64_t count, int64_t classes) const
    {
        for (int64_t i = 0; i < count; ++i) {
            if (labels[i] == ignoreIndex || (labels[i] >= 0 && labels[i] < classes)) continue;
            return Status::Error("label ", i, " is ", labels[i], "; it must be from 0 to ", classes - 1,
                                 ", or the ignored ", ignoreIndex);
        }
        return {};
    }

    template <class Rows, class Out, class T>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& loss, const InputArray<T>& logits,
                                 const InputArray<int32_t>& labels) const
    {
        (*this)(rows, loss, logits, labels, When(false, logits), When(false, loss));
    }

    template <class Rows, class Out, class T, class Weights, class Share>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& loss, const InputArray<T>& logits,
                                 const InputArray<int32_t>& labels, const detail::Conditional<Weights>& weights,
                                 const Share& share) const
    {
        const auto x = rows.Keep(logits);
        const auto top = rows.Max(x);
        const auto logSum = rows.First(Log(rows.Sum(Exp(x - top))));
        const auto label = rows.First(labels);
        const auto weight = When(weights.present, weights.present ? rows.Pick(weights.value, labels) : top);
        const auto spread = When(smoothing != 0, (smoothing != 0 ? rows.Sum((top - x + logSum) * weights) : top) *
                                                     (smoothing / static_cast<float>(rows.Length())));
        const auto value = rows.First((top - rows.Pick(logits, labels) + logSum) * (1 - smoothing) * weight + spread);
        const auto counts = label != ignoreIndex;
        rows.Store(loss,
                   Select(counts, Select(label >= 0 && label <= rows.Length() - 1, value, __builtin_nanf("")), 0));
        rows.Store(share, Select(counts, detail::Filled{1} * weight, 0));
    }
};

} // namespace kukri::row
