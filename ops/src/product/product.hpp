// What every operator that is a GEMM shares: its tiling, the choices of a tuner, and its reference.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/gemm/tiling/work.hpp"

namespace kukri::ops {

/// The start of a product's tiling data. The tiling key is the choice's.
struct ProductTiling {
    GemmChoice choice{};
    size_t ownWorkspace = 0; ///< bytes that the operator uses before the GEMM's
    DType input{}, output{}; ///< uint8 stands for Int4x2
    GemmShape shape{};
    int a = 0, b = 1, bias = -1; ///< their indices among the inputs
    int64_t lda = 0, ldb = 0;
    bool aColumnMajor = false, bColumnMajor = false;

    /// For inputs `a` and `b`.
    static ProductTiling Of(DType input, DType output, const MatrixView& a, const MatrixView& b);
    /// Of a description that has the option Bias.
    GemmWork Work() const;
};

/// A call before its choices are made.
struct ProductCall {
    template <class Data>
    ProductCall(const Data& data, const GemmWork& toDo) : tiling(TilingWith(data)), product(data), work(toDo)
    {
    }

    /// Makes `choice` that of a tiling of this call.
    void Apply(const GemmChoice& choice, Tiling& to) const;
    /// As `Choices::Problem`.
    std::string Text() const;
    /// The description in C++. `schedule` is empty for the usual order.
    std::string Source(const char* arch, const std::string& tiles, std::string schedule) const;

    Tiling tiling;
    ProductTiling product;
    GemmWork work;
    bool fractalOutput = false;
};

using DescribeProduct = std::function<ProductCall(const Problem& problem, const std::vector<TensorDesc>& outputs)>;

/// Sets the operator's `tile` and `choices`.
void TileAsProduct(Operator& op, const DescribeProduct& describe);

ChipRates RatesOf(const sim::Chip& chip);
std::unique_ptr<Choices> ChoicesOnCube(ProductCall call, const ChipRates& chip);
std::unique_ptr<Choices> ChoicesOnCpu(ProductCall call, int threads);

/// The shape of x @ w, or with `isWeight` of x @ w.T. `names` are those of the two. Throws ValueError.
Dims ProductShape(std::string_view op, std::pair<const char*, const char*> names, Dims x, const Dims& w, bool isWeight);

/// The sizes m, n and k after those in `more`, and as many operations as they multiply to, twice.
Workload ProductWorkload(std::vector<std::string> more = {});

/// `start` and `term(k)` for each k up to `depth`, and the error of adding them in float32.
Expected Summed(double start, int64_t depth, const std::function<double(int64_t k)>& term);

inline int64_t OffsetIn(const MatrixView& view, int64_t row, int64_t col)
{
    return view.columnMajor ? col * view.pitch + row : row * view.pitch + col;
}

} // namespace kukri::ops
