// The host side of an operator that is a GEMM: its shapes, its tiling, and the choices of a tuner.
#pragma once

#include "kukri/ops/define.hpp"
#include "kukri/ops/product_tiling.hpp"

namespace kukri::ops {

/// The shape of x @ w, or with `isWeight` of x @ w.T. `names` are those of the two. Throws ValueError.
Dims ProductShape(std::string_view op, std::pair<const char*, const char*> names, Dims x, const Dims& w, bool isWeight);

/// The same product's tiling data, for the first two inputs, whose storage is Rows.
ProductTiling ProductOf(const Problem& problem, DType output, bool isWeight);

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
    const char* element = nullptr; ///< in C++, if the dtype does not say it
};

using DescribeProduct = std::function<ProductCall(const Problem& problem, const std::vector<TensorDesc>& outputs)>;

/// Sets the operator's `tile` and `choices`.
void TileAsProduct(Operator& op, const DescribeProduct& describe);

std::unique_ptr<Choices> ChoicesOnCube(ProductCall call, const ChipRates& chip);
std::unique_ptr<Choices> ChoicesOnCpu(ProductCall call, int threads);

} // namespace kukri::ops
