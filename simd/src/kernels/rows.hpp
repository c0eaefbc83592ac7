// Softmax and the norms. The first pass reads a row into the cache, and the later ones prefetch the next.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa, DType kType>
class RowPasses {
    using Floats = typename Isa::Floats;
    using M = Maths<Isa>;
    using Format = typename Transfer<Isa>::template Format<kType>;

public:
    __attribute__((noinline, flatten)) static void Run(const RowJob& given, float* held, const float* weight,
                                                       const float* bias)
    {
        const RowJob job = given; // which no store can alias
        for (int64_t row = 0; row < job.rows; ++row) {
            const RowPasses passes(job, row, held);
            switch (job.op) {
                case RowOp::Softmax: passes.template Softmax<false>(); break;
                case RowOp::LogSoftmax: passes.template Softmax<true>(); break;
                case RowOp::LayerNorm: passes.template Normalize<true>(weight, bias); break;
                case RowOp::RmsNorm: passes.template Normalize<false>(weight, bias); break;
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
          nextResidual_(job.residual.data == nullptr ? next_ : RowOf(job.residual, row + 1))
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
        __builtin_prefetch(nextResidual_ + offset, 0, 2);
    }

    /// Holds the row, and folds term(value) over it.
    template <class Term, class Combine>
    KUKRI_INLINE float Read(float identity, const Term& term, const Combine& combine) const
    {
        if (job_.residual.data == nullptr)
            return M::Fold(
                cols_, identity,
                [&](int64_t col, int64_t lanes) { return term(Hold(col, Format::Load(x_, col, lanes))); }, combine);
        const char* residual = RowOf(job_.residual, row_);
        const float result = M::Fold(
            cols_, identity,
            [&](int64_t col, int64_t lanes) {
                return term(Hold(col, Format::Load(x_, col, lanes) + Format::Load(residual, col, lanes)));
            },
            combine);
        if (job_.sum.data != nullptr)
            Format::StoreRow(RowOf(job_.sum, row_), cols_, job_.streaming,
                             [&](int64_t col, int64_t lanes) { return Held(col, lanes); });
        return result;
    }

    template <int kFirstQuarter, class Value>
    KUKRI_INLINE void Write(const Value& value) const
    {
        Format::StoreRow(RowOf(job_.y, row_), cols_, job_.streaming, [&](int64_t col, int64_t lanes) {
            Prefetch<kFirstQuarter, 4>(col);
            return value(Held(col, lanes), col, lanes);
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
            [&](int64_t col, int64_t /*lanes*/) {
                Prefetch<0, 3>(col);
                const Floats power = M::ExpOfNegative(Held(col, Isa::kLanes) - top);
                return kLogarithm ? power : Hold(col, power);
            },
            Add{});
        const Floats last = kLogarithm ? M::Log(M::All(total)) : M::All(1 / total);
        Write<3>([&](Floats held, int64_t, int64_t) { return kLogarithm ? held - top - last : held * last; });
    }

    template <bool kCentres>
    KUKRI_INLINE void Normalize(const float* weight, const float* bias) const
    {
        const float share = 1 / static_cast<float>(cols_);
        float first = 0, mean = 0, square = 0;
        if constexpr (kCentres) {
            // A large mean would round away the digits that matter. Differences from one element keep them.
            first = Format::Load(x_, 0, 1)[0] +
                    (job_.residual.data == nullptr ? 0 : Format::Load(RowOf(job_.residual, row_), 0, 1)[0]);
            mean = share * Read(
                               0, [&](Floats x) { return x - first; }, Add{});
            square = M::Fold(
                cols_, 0,
                [&](int64_t col, int64_t /*lanes*/) {
                    Prefetch<0, 1>(col);
                    const Floats centred = Held(col, Isa::kLanes) - first - mean;
                    return centred * centred;
                },
                Add{});
        } else {
            square = Read(
                0, [](Floats x) { return x * x; }, Add{});
        }
        const float scale = 1 / __builtin_sqrtf(square * share + job_.epsilon);
        Write<kCentres ? 1 : 0>([&](Floats held, int64_t col, int64_t lanes) {
            Floats y = (kCentres ? held - first - mean : held) * scale;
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
    if (job.x.type == DType::Float16) return RowPasses<Isa, DType::Float16>::Run(job, held, weight, bias);
    if (job.x.type == DType::BFloat16) return RowPasses<Isa, DType::BFloat16>::Run(job, held, weight, bias);
    RowPasses<Isa, DType::Float32>::Run(job, held, weight, bias);
}

} // namespace kukri::simd
