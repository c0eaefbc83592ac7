// What a GEMM's arguments must satisfy on every architecture.
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/core/span.hpp"
#include "kukri/gemm/block/tile_rules.hpp"

namespace kukri::detail {

/// The operands must be valid, and apart from `output`. B and the bias have N columns for each product.
template <class A, class B, class C, class BiasElement>
Status CheckOperands(GemmArguments<A, B, C, BiasElement> args, int products, const Span& output)
{
    args.shape.n *= products;
    KUKRI_TRY(Span("A", args.MatrixA()).CheckAgainst(output));
    if constexpr (!decltype(args)::kPrepacked) {
        KUKRI_TRY(Span("B", args.MatrixB()).CheckAgainst(output));
    }
    return args.bias.data == nullptr ? Status{} : Span("the bias", args.BiasRow()).CheckAgainst(output);
}

template <class Arguments>
Status CheckArguments(const Arguments& args, int products = 1)
{
    const GemmShape& shape = args.shape;
    if (shape.m < 0 || shape.n < 0 || shape.k < 0) {
        return Status::Error("M x N x K is ", shape.m, 'x', shape.n, 'x', shape.k, "; no size may be negative");
    }
    KUKRI_TRY(CheckCores(args.cores));
    if (shape.m == 0 || shape.n == 0) return {};
    const Span c("C", args.MatrixC());
    KUKRI_TRY(c.Check());
    return CheckOperands(args, products, c);
}

template <class Block>
Status CheckForBlock(const typename Block::Params& params)
{
    if constexpr (Block::kRuntimeTiles) {
        KUKRI_TRY(CheckTiling<typename Block::Rules>(Block::TilingOf(params)));
    } else if (!IsUnset(params.tiling)) {
        return Status::Error("the arguments have tiles, but the description fixes them; add the option RuntimeTiles");
    }
    return Block::CanImplement(params);
}

} // namespace kukri::detail
