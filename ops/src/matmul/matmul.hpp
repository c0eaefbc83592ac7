// What the plain products' host side and their kernels agree on.
#pragma once

#include "product/product.hpp"

namespace kukri::ops {

struct MatmulTiling : ProductTiling {
    Extents batch{}, strideA{}, strideB{}, strideC{};

    /// The keys that have a kernel. Rare combinations do without the special ones.
    static constexpr unsigned KeysFor(DType input, DType output, bool aColumnMajor)
    {
        const bool usual = !aColumnMajor && input == output;
        return GemmWork::Bit(GemmKey::WholeTiles) | GemmWork::Bit(GemmKey::Split) |
               (usual ? GemmWork::Bit(GemmKey::SmallShape) | GemmWork::Bit(GemmKey::Gemv) : 0);
    }

    ProductCall Call() const;
};

/// For the inputs a and b, and a bias.
std::vector<Signature> MatmulSignatures();

/// The last two dimensions of a or b, after the attribute that transposes it. A vector is a row as a, and a column as
/// b.
MatrixView OperandOf(const Problem& problem, size_t input);
/// The same for its shape. Throws ValueError.
Dims OperandShape(std::string_view op, const Problem& problem, size_t input);

/// Of a benchmark: `outer` and then a matrix, given transposed if the switch is set.
TensorDesc BenchmarkOperand(DType type, Dims outer, int64_t rows, int64_t cols, bool transposed);

std::vector<Operator> DefineMatmuls();

} // namespace kukri::ops
