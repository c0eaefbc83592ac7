// Softmax, the norms and the reductions. The first pass reads a row into the cache, and the later ones prefetch the
// next.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa, DType kType, bool kResidual>
class RowPasses {
    using Floats = typename Isa::Floats;
    using M = Maths<Isa>;
    using Format = typename Transfer<Isa>::template Format<kType>;
    static constexpr bool kConverts = kResidual || kType != DType::Float32;

public:
    KUKRI_INTERLEAVED static void Run(const RowJob& given, float* held, const float* weight, const float* bias)
    {
        const RowJob job = given; // which no store can alias
        for (int64_t row = 0; row < job.rows; ++row) {
            const RowPasses passes(job, row, held);
            switch (job.op) {
                case RowOp::Softmax: passes.template Softmax<false>(); break;
                case RowOp::LogSoftmax: passes.template Softmax<true>(); break;
                case RowOp::LayerNorm: passes.template Normalize<true>(weight, bias); break;
                case RowOp::RmsNorm: passes.template Normalize<false>(weight, bias); break;
                case RowOp::Sum: passes.Reduce(0, job.constant, Add{}); break;
                case RowOp::Max:
                    passes.Reduce(-__builtin_inff(), 1, [](Floats a, Floats b) { return M::Larger(a, b); });
                    break;
            }
        }
    }

private:
    KUKRI_INLINE RowPasses(const RowJob& job, int64_t row, float* held)
        : job_(job),
          row_(row),
          cols_(job.cols),
          held_(held),
          x_(RowOf(job.x, row)),
          next_(RowOf(job.x, row + 1)),
          nextResidual_(kResidual ? RowOf(job.residual, row + 1) : nullptr)
    {
    }

    static KUKRI_INLINE char* RowOf(const Elements& matrix, int64_t row)
    {
        return static_cast<char*>(matrix.data) + row * matrix.rowStride * Format::kBytes;
    }

    struct Add {
        KUKRI_INLINE Floats operator()(Floats a, Floats b) const { return a + b; }
    };

    KUKRI_INLINE Floats Held(int64_t col, int64_t lanes) const { return M::Load(held_ + col, lanes); }

    KUKRI_INLINE Floats Hold(int64_t col, Floats value) const
    {
        M::Store(held_ + col, value, Isa::kLanes);
        return value;
    }

    /// Over a whole pass, this asks for the quarters of the next row from `kFirst` up to `kEnd`.
    template <int kFirst, int kEnd>
    KUKRI_INLINE void Prefetch(int64_t col) const
    {
        const uint64_t offset = static_cast<uint64_t>(kFirst * cols_ + (kEnd - kFirst) * col) * Format::kBytes / 4;
        __builtin_prefetch(next_ + offset, 0, 2);
        if constexpr (kResidual) __builtin_prefetch(nextResidual_ + offset, 0, 2);
    }

    KUKRI_INLINE Floats Fetch(int64_t col, int64_t lanes) const
    {
        const Floats x = Format::Load(x_, col, lanes);
        return kResidual ? x + Format::Load(RowOf(job_.residual, row_), col, lanes) : x;
    }

    /// After `Read`.
    KUKRI_INLINE Floats Value(int64_t col, int64_t lanes) const
    {
        return kConverts ? Held(col, lanes) : Fetch(col, lanes);
    }

    /// The first pass, which folds term(value) over the row.
    template <class Term, class Combine>
    KUKRI_INLINE float Read(float identity, const Term& term, const Combine& combine) const
    {
        const auto value = [&](int64_t col, int64_t lanes) {
            return term(kConverts ? Hold(col, Fetch(col, lanes)) : Fetch(col, lanes));
        };
        const float result = M::Fold(cols_, identity, value, combine);
        if (kResidual && job_.sum.data != nullptr)
            Format::StoreRow(RowOf(job_.sum, row_), cols_, job_.streaming,
                             [&](int64_t col, int64_t lanes) { return Held(col, lanes); });
        return result;
    }

    template <int kFirstQuarter, class Result>
    KUKRI_INLINE void Write(const Result& result) const
    {
        Format::StoreRow(RowOf(job_.y, row_), cols_, job_.streaming, [&](int64_t col, int64_t lanes) {
            Prefetch<kFirstQuarter, 4>(col);
            return result(col, lanes);
        });
    }

    /// In pieces, which keeps a long sum accurate.
    template <class Combine>
    KUKRI_INLINE void Reduce(float identity, float factor, const Combine& combine) const
    {
        constexpr int64_t kPiece = 8192, kAheadBytes = 2048;
        Floats total = M::All(identity);
        for (int64_t first = 0; first < cols_; first += kPiece) {
            const auto value = [piece = x_ + first * Format::kBytes](int64_t col, int64_t lanes) {
                __builtin_prefetch(piece + col * Format::kBytes + kAheadBytes);
                return Format::Load(piece, col, lanes);
            };
            total = combine(total, M::All(M::Fold(Isa::Min(kPiece, cols_ - first), identity, value, combine)));
        }
        Transfer<Isa>::WithFormat(job_.y.type, [&](auto format) {
            using F = decltype(format);
            Isa::StoreFirst(static_cast<char*>(job_.y.data) + row_ * job_.y.rowStride * F::kBytes,
                            F::Narrow(total * factor), F::kBytes);
        });
    }

    template <bool kLogarithm>
    KUKRI_INLINE void Softmax() const
    {
        // A NaN that this passes over still reaches the sum.
        const float top = Read(
            -__builtin_inff(), [](Floats x) { return x; }, [](Floats a, Floats b) { return Isa::AtLeast(a, b); });
        const float total = M::Fold(
            cols_, 0,
            [&](int64_t col, int64_t lanes) {
                Prefetch<0, 3>(col);
                const Floats power = M::ExpOfNegative(Value(col, lanes) - top);
                return kLogarithm ? power : Hold(col, power);
            },
            Add{});
        const Floats last = kLogarithm ? M::Log(M::All(total)) : M::All(1 / total);
        Write<3>([&](int64_t col, int64_t lanes) {
            return kLogarithm ? Value(col, lanes) - top - last : Held(col, lanes) * last;
        });
    }

    template <bool kCentres>
    KUKRI_INLINE void Normalize(const float* weight, const float* bias) const
    {
        const float share = 1 / static_cast<float>(cols_);
        float first = 0, mean = 0, square = 0;
        if constexpr (kCentres) {
            // A large mean would round away the digits that matter. Differences from one element keep them.
            first = Fetch(0, 1)[0];
            mean = share * Read(
                               0, [&](Floats x) { return x - first; }, Add{});
            square = M::Fold(
                cols_, 0,
                [&](int64_t col, int64_t lanes) {
                    Prefetch<0, 1>(col);
                    const Floats centred = Value(col, lanes) - first - mean;
                    return centred * centred;
                },
                Add{});
        } else {
            square = Read(
                0, [](Floats x) { return x * x; }, Add{});
        }
        const float scale = 1 / __builtin_sqrtf(square * share + job_.constant);
        Write<kCentres ? 1 : 0>([&](int64_t col, int64_t lanes) {
            Floats y = (kCentres ? Value(col, lanes) - first - mean : Value(col, lanes)) * scale;
            if (weight != nullptr) y *= M::Load(weight + col, lanes);
            return bias != nullptr ? y + M::Load(bias + col, lanes) : y;
        });
    }

    const RowJob& job_;
    int64_t row_, cols_;
    float* held_;
    const char *x_, *next_, *nextResidual_;
};

template <class Isa>
void RunRows(const RowJob& job, float* held, const float* weight, const float* bias)
{
    const auto run = [&](auto type) {
        constexpr DType kType = decltype(type)::value;
        (job.residual.data != nullptr ? RowPasses<Isa, kType, true>::Run : RowPasses<Isa, kType, false>::Run)(
            job, held, weight, bias);
    };
    if (job.x.type == DType::Float16) return run(std::integral_constant<DType, DType::Float16>{});
    if (job.x.type == DType::BFloat16) return run(std::integral_constant<DType, DType::BFloat16>{});
    run(std::integral_constant<DType, DType::Float32>{});
}

} // namespace kukri::simd
