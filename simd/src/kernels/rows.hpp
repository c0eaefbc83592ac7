// Softmax, the norms and the reductions. While a row's last statistic is computed, the row before it is written and the
// row after it fetched, so memory is busy in both directions throughout, as in a copy.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa, DType kType, bool kResidual, RowOp kOp>
class RowPasses {
    using Floats = typename Isa::Floats;
    using M = Maths<Isa>;
    using Format = typename Transfer<Isa>::template Format<kType>;
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr bool kConverts = kResidual || kType != DType::Float32;

public:
    KUKRI_INTERLEAVED static void Run(const RowJob& given, const RowScratch& scratch)
    {
        const RowJob job = given; // which no store can alias
        RowPasses before(job, scratch, 0);
        before.written_ = job.cols;
        for (int64_t row = 0; row < job.rows; ++row) {
            RowPasses passes(job, scratch, row);
            passes.Measure([&](int64_t col) {
                passes.PrefetchNext(col);
                before.WriteSome();
            });
            before.WriteRest();
            passes.StartWriting();
            before = passes;
        }
        before.WriteRest();
    }

private:
    struct Add {
        KUKRI_INLINE Floats operator()(Floats a, Floats b) const { return a + b; }
    };

    KUKRI_INLINE RowPasses(const RowJob& job, const RowScratch& scratch, int64_t row)
        : job_(&job),
          row_(row),
          cols_(job.cols),
          x_(RowOf(job.x, row)),
          residual_(kResidual ? RowOf(job.residual, row) : nullptr),
          y_(RowOf(job.y, row)),
          held_(scratch.held[row % 2]),
          weight_(scratch.weight),
          bias_(scratch.bias)
    {
    }

    static KUKRI_INLINE char* RowOf(const Elements& matrix, int64_t row)
    {
        return static_cast<char*>(matrix.data) + row * matrix.rowStride * Format::kBytes;
    }

    KUKRI_INLINE Floats Held(int64_t col, int64_t lanes) const { return M::Load(held_ + col, lanes); }

    KUKRI_INLINE Floats Hold(int64_t col, Floats value) const
    {
        M::Store(held_ + col, value, kLanes);
        return value;
    }

    KUKRI_INLINE Floats Fetch(int64_t col, int64_t lanes) const
    {
        const Floats x = Format::Load(x_, col, lanes);
        return kResidual ? x + Format::Load(residual_, col, lanes) : x;
    }

    /// After `Read`.
    KUKRI_INLINE Floats Value(int64_t col, int64_t lanes) const
    {
        return kConverts ? Held(col, lanes) : Fetch(col, lanes);
    }

    KUKRI_INLINE void PrefetchNext(int64_t col) const
    {
        KUKRI_UNROLL
        for (int64_t at = 0; at < M::kFoldCols * Format::kBytes; at += kCacheLine) {
            __builtin_prefetch(RowOf(job_->x, row_ + 1) + col * Format::kBytes + at, 0, 2);
            if constexpr (kResidual)
                __builtin_prefetch(RowOf(job_->residual, row_ + 1) + col * Format::kBytes + at, 0, 2);
        }
    }

    /// The first pass, which folds term(value) over the row.
    template <class Term, class Combine, class... Meanwhile>
    KUKRI_INLINE float Read(float identity, const Term& term, const Combine& combine,
                            const Meanwhile&... meanwhile) const
    {
        const auto value = [&](int64_t col, int64_t lanes) {
            return term(kConverts ? Hold(col, Fetch(col, lanes)) : Fetch(col, lanes));
        };
        const float result = M::Fold(cols_, identity, value, combine, meanwhile...);
        if (kResidual && job_->sum.data != nullptr)
            Format::StoreRow(RowOf(job_->sum, row_), cols_, job_->streaming,
                             [&](int64_t col, int64_t lanes) { return Held(col, lanes); });
        return result;
    }

    template <class Meanwhile>
    KUKRI_INLINE void Measure(const Meanwhile& meanwhile)
    {
        const float share = 1 / static_cast<float>(cols_);
        if constexpr (kOp == RowOp::RmsNorm) {
            scale_ = 1 / __builtin_sqrtf(Read(
                                             0, [](Floats x) { return x * x; }, Add{}, meanwhile) *
                                             share +
                                         job_->constant);
        } else if constexpr (kOp == RowOp::LayerNorm) {
            // A large mean would round away the digits that matter. Differences from one element keep them.
            shift_ = Fetch(0, 1)[0];
            rest_ = share * Read(
                                0, [&](Floats x) { return x - shift_; }, Add{});
            const auto square = [&](int64_t col, int64_t lanes) { return Centred(col, lanes) * Centred(col, lanes); };
            scale_ = 1 / __builtin_sqrtf(M::Fold(cols_, 0, square, Add{}, meanwhile) * share + job_->constant);
        } else {
            // A NaN that the maximum passes over still reaches the sum.
            shift_ = Read(
                -__builtin_inff(), [](Floats x) { return x; }, [](Floats a, Floats b) { return Isa::AtLeast(a, b); });
            const auto power = [&](int64_t col, int64_t lanes) {
                const Floats value = M::ExpOfNegative(Value(col, lanes) - shift_);
                return kOp == RowOp::Softmax ? Hold(col, value) : value;
            };
            const float total = M::Fold(cols_, 0, power, Add{}, meanwhile);
            if constexpr (kOp == RowOp::Softmax) scale_ = 1 / total;
            if constexpr (kOp == RowOp::LogSoftmax) rest_ = M::Log(M::All(total))[0];
        }
    }

    KUKRI_INLINE Floats Centred(int64_t col, int64_t lanes) const { return Value(col, lanes) - shift_ - rest_; }

    /// Writes the next `kCount` vectors, or part of one.
    template <int kCount>
    KUKRI_INLINE void Write(int64_t lanes = kLanes)
    {
        Floats y[kCount];
        const auto each = [&](const auto& body) {
            KUKRI_UNROLL
            for (int i = 0; i < kCount; ++i) body(y[i], written_ + i * kLanes);
        };
        each([&](Floats& v, int64_t col) {
            if constexpr (kOp == RowOp::Softmax) v = Held(col, lanes) * scale_;
            if constexpr (kOp == RowOp::LogSoftmax) v = Centred(col, lanes);
            if constexpr (kOp == RowOp::LayerNorm) v = Centred(col, lanes) * scale_;
            if constexpr (kOp == RowOp::RmsNorm) v = Value(col, lanes) * scale_;
        });
        constexpr bool kNorm = kOp == RowOp::LayerNorm || kOp == RowOp::RmsNorm;
        if (kNorm && weight_ != nullptr) each([&](Floats& v, int64_t col) { v *= M::Load(weight_ + col, lanes); });
        if (kNorm && bias_ != nullptr) each([&](Floats& v, int64_t col) { v += M::Load(bias_ + col, lanes); });
        if (lanes < kLanes) {
            Isa::StoreFirst(y_ + written_ * Format::kBytes, Format::Narrow(y[0]), lanes * Format::kBytes);
        } else if (job_->streaming) {
            each([&](Floats& v, int64_t col) { Isa::Stream(y_ + col * Format::kBytes, Format::Narrow(v)); });
        } else {
            each([&](Floats& v, int64_t col) { Isa::Store(y_ + col * Format::kBytes, Format::Narrow(v)); });
        }
        written_ += kCount * lanes;
    }

    /// Streaming needs aligned vectors.
    KUKRI_INLINE void StartWriting()
    {
        const int64_t lanes = Isa::Min(cols_, -reinterpret_cast<uintptr_t>(y_) / Format::kBytes % kLanes);
        if (job_->streaming && lanes > 0) Write<1>(lanes);
    }

    KUKRI_INLINE void WriteSome()
    {
        if (written_ + M::kFoldCols <= cols_) Write<M::kFoldCols / kLanes>();
    }

    KUKRI_INLINE void WriteRest()
    {
        while (written_ < cols_) Write<1>(Isa::Min(kLanes, cols_ - written_));
    }

    const RowJob* job_;
    int64_t row_, cols_, written_ = 0;
    const char *x_, *residual_;
    char* y_;
    float* held_;
    const float *weight_, *bias_;
    float shift_ = 0, rest_ = 0, scale_ = 1;
};

/// In pieces, which keeps a long sum accurate.
template <class Isa, class Format, class Combine>
KUKRI_INTERLEAVED void ReduceRows(const RowJob& job, float identity, const Combine& combine)
{
    using M = Maths<Isa>;
    constexpr int64_t kPiece = 8192, kAheadBytes = 4096;
    for (int64_t row = 0; row < job.rows; ++row) {
        const char* x = static_cast<const char*>(job.x.data) + row * job.x.rowStride * Format::kBytes;
        auto total = M::All(identity);
        for (int64_t first = 0; first < job.cols; first += kPiece) {
            const auto value = [=](int64_t col, int64_t lanes) { return Format::Load(x, first + col, lanes); };
            // The hardware's own prefetch stops at the end of each page.
            const auto ahead = [=](int64_t col) {
                KUKRI_UNROLL
                for (int64_t at = 0; at < M::kFoldCols * Format::kBytes; at += kCacheLine)
                    __builtin_prefetch(x + (first + col) * Format::kBytes + at + kAheadBytes, 0, 2);
            };
            total =
                combine(total, M::All(M::Fold(Isa::Min(kPiece, job.cols - first), identity, value, combine, ahead)));
        }
        Transfer<Isa>::WithFormat(job.y.type, [&](auto format) {
            using F = decltype(format);
            Isa::StoreFirst(static_cast<char*>(job.y.data) + row * job.y.rowStride * F::kBytes,
                            F::Narrow(total * job.constant), F::kBytes);
        });
    }
}

template <class Isa, DType kType>
void RunRowsOf(const RowJob& job, const RowScratch& scratch)
{
    using Floats = typename Isa::Floats;
    using Format = typename Transfer<Isa>::template Format<kType>;
    const bool adds = job.residual.data != nullptr;
    switch (job.op) {
        case RowOp::Softmax: return RowPasses<Isa, kType, false, RowOp::Softmax>::Run(job, scratch);
        case RowOp::LogSoftmax: return RowPasses<Isa, kType, false, RowOp::LogSoftmax>::Run(job, scratch);
        case RowOp::LayerNorm:
            return (adds ? RowPasses<Isa, kType, true, RowOp::LayerNorm>::Run
                         : RowPasses<Isa, kType, false, RowOp::LayerNorm>::Run)(job, scratch);
        case RowOp::RmsNorm:
            return (adds ? RowPasses<Isa, kType, true, RowOp::RmsNorm>::Run
                         : RowPasses<Isa, kType, false, RowOp::RmsNorm>::Run)(job, scratch);
        case RowOp::Sum: return ReduceRows<Isa, Format>(job, 0, [](Floats a, Floats b) { return a + b; });
        case RowOp::Max:
            return ReduceRows<Isa, Format>(job, -__builtin_inff(),
                                           [](Floats a, Floats b) { return Maths<Isa>::Larger(a, b); });
    }
}

template <class Isa>
void RunRows(const RowJob& job, const RowScratch& scratch)
{
    if (job.x.type == DType::Float16) return RunRowsOf<Isa, DType::Float16>(job, scratch);
    if (job.x.type == DType::BFloat16) return RunRowsOf<Isa, DType::BFloat16>(job, scratch);
    RunRowsOf<Isa, DType::Float32>(job, scratch);
}

} // namespace kukri::simd
