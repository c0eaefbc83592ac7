// On the CPU, softmax, the norms and the reductions of plain arrays go to loops in the SIMD core, which overlap
// arithmetic with memory as separate passes cannot.
#pragma once

#include "kukri/rowwise/operators.hpp"
#include "kukri/simd/rows.hpp"

namespace kukri::detail {

class FusedRows {
public:
    FusedRows(const Position& at, bool streaming) : at_(at), job_{{}, at.region.rows, at.region.cols, {}, {}}
    {
        job_.streaming = streaming;
    }

    /// Returns false, having done nothing, for any other operation or arguments.
    template <class... Others>
    bool Run(const Others&... /*others*/)
    {
        return false;
    }

    template <class T>
    bool Run(const row::Softmax& /*op*/, const OutputArray<T>& y, const InputArray<T>& x)
    {
        return Start(simd::RowOp::Softmax, 0, y, x);
    }

    template <class T>
    bool Run(const row::LogSoftmax& /*op*/, const OutputArray<T>& y, const InputArray<T>& x)
    {
        return Start(simd::RowOp::LogSoftmax, 0, y, x);
    }

    template <class T, class In, class Weight, class Bias, class... Sum>
    bool Run(const row::LayerNorm& op, const OutputArray<T>& y, const In& x, const Weight& weight, const Bias& bias,
             const Sum&... sum)
    {
        return TakeColumns(job_.weight, weight) && TakeColumns(job_.bias, bias) &&
               Start(simd::RowOp::LayerNorm, op.epsilon, y, x, sum...);
    }

    template <class T, class In, class Weight, class... Sum>
    bool Run(const row::RmsNorm& op, const OutputArray<T>& y, const In& x, const Weight& weight, const Sum&... sum)
    {
        return TakeColumns(job_.weight, weight) && Start(simd::RowOp::RmsNorm, op.epsilon, y, x, sum...);
    }

    template <class T, class U>
    bool Run(const row::Sum& op, const OutputArray<T>& y, const InputArray<U>& x)
    {
        return Reduce(simd::RowOp::Sum, op.scale, y, x);
    }

    template <class T, class U>
    bool Run(const row::Max& /*op*/, const OutputArray<T>& y, const InputArray<U>& x)
    {
        return Reduce(simd::RowOp::Max, 1, y, x);
    }

private:
    template <class T, class U>
    bool Reduce(simd::RowOp op, float factor, const OutputArray<T>& y, const InputArray<U>& x)
    {
        // Only an output with one column has a column stride of 0.
        if (std::is_integral_v<U> || job_.cols > simd::RowJob::kMaxCols || Take(job_.y, y) ||
            !(Take(job_.x, x) || job_.cols == 1))
            return false;
        return Launch(op, factor);
    }

    bool Launch(simd::RowOp op, float constant)
    {
        job_.op = op;
        job_.constant = constant;
        job_.streaming = job_.streaming && job_.cols * SizeOf(job_.y.type) >= 256;
        if (job_.rows > 0) simd::Apply(job_);
        return true;
    }

    template <class T, class In, class... Sum>
    bool Start(simd::RowOp op, float epsilon, const OutputArray<T>& y, const In& x, const Sum&... sum)
    {
        if (std::is_integral_v<T> || sizeof...(sum) > 1 || job_.cols > simd::RowJob::kMaxCols) return false;
        if (!Take(job_.y, y) || !TakeRows(x) || !(Take(job_.sum, sum) && ...)) return false;
        for (const simd::Elements& other : {job_.x, job_.residual, job_.sum}) {
            if (other.data != nullptr && other.type != job_.y.type) return false;
        }
        if (job_.sum.data != nullptr && job_.residual.data == nullptr) return false;
        return Launch(op, epsilon);
    }

    template <class Other>
    bool Take(simd::Elements& /*into*/, const Other& /*expression*/) const
    {
        return false;
    }

    template <template <class> class InputOrOutput, class T, class = decltype(InputOrOutput<T>::array)>
    bool Take(simd::Elements& into, const InputOrOutput<T>& value) const
    {
        const auto matrix = value.array.At(at_);
        into = {(void*)matrix.data, DTypeOf<T>(), matrix.rowStride, matrix.colStride};
        return matrix.colStride == 1;
    }

    template <class T>
    bool Take(simd::Elements& into, const Conditional<T>& optional) const
    {
        return !optional.present || Take(into, optional.value);
    }

    template <class Node>
    bool TakeColumns(simd::Elements& into, const Node& node) const
    {
        return Take(into, node) && into.rowStride == 0;
    }

    template <class Node>
    bool TakeRows(const Node& x)
    {
        return Take(job_.x, x);
    }

    template <class T>
    bool TakeRows(const Call<Arithmetic<BinaryOp::Add>, InputArray<T>, InputArray<T>>& sum)
    {
        return Take(job_.x, sum.arguments.first) && Take(job_.residual, sum.arguments.rest.first);
    }

    Position at_;
    simd::RowJob job_;
};

} // namespace kukri::detail
