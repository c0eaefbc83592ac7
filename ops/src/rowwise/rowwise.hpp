// What the row-wise operators' host side and their kernels agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"

namespace kukri::ops {

/// The tiling key.
enum class RowFormula : uint8_t { Softmax, LogSoftmax, Sum, Max, LayerNorm, RmsNorm, CrossEntropy, SquaredError };

enum class LossReduction : uint8_t { None, Sum, Mean };

/// The input is (outer, length, inner), and rows run along the middle.
struct RowwiseTiling {
    DType type;
    int64_t outer, length, inner;
    float epsilon = 0, smoothing = 0;
    int32_t ignoreIndex = 0;
    LossReduction reduction = LossReduction::None;

    int64_t Rows() const { return outer * inner; }

    /// A few long rows are reduced in pieces of this length first, so that all cores share them.
    static constexpr int64_t kPiece = 16384;
    int64_t Pieces() const { return Rows() < 128 && length > 2 * kPiece ? CeilDiv(length, kPiece) : 1; }

    // The workspace holds the input with its rows made contiguous, and then floats: partial results, or two for each
    // row of a loss.
    int64_t TransposedBytes() const { return inner > 1 ? RoundUp(Rows() * length * SizeOf(type), 512) : 0; }
    int64_t FloatsFor(RowFormula formula) const
    {
        if (formula == RowFormula::CrossEntropy) return 2 * Rows();
        return formula == RowFormula::Sum || formula == RowFormula::Max || formula == RowFormula::SquaredError
                   ? Rows() * Pieces()
                   : 0;
    }

    Tiling For(RowFormula formula) const
    {
        return TilingWith(*this, static_cast<uint64_t>(formula),
                          TransposedBytes() + FloatsFor(formula) * sizeof(float));
    }
};

/// The rows that run along `dim`, which counts from the end if it is negative. Throws ValueError.
RowwiseTiling RowsAlong(std::string_view op, const TensorDesc& x, int64_t dim);

/// In fp64, for a row of a dense matrix.
double LogSumExp(const TensorRef& x, int64_t row);

std::vector<Operator> DefineRowwise();
std::vector<Operator> DefineLosses();

} // namespace kukri::ops
