// From a product's tiling to a launch, for the kernels of each architecture.
#pragma once

#include "backend/dispatch.hpp"
#include "kukri/gemm/gemm.hpp"
#include "product/product.hpp"

namespace kukri::ops {

/// A coupled core takes one product or a batch, in whole tiles.
constexpr bool kCoupled = Arch::Target::kCoupled;

/// A description that takes its tiles and its main loop from the tiling.
template <class T, class... Options>
using TiledGemm = Gemm<Arch::Target, T, RuntimeTiles, RuntimeLoop, Options...>;

/// The same, for the keys WholeTiles and Split.
template <class T, class... Options>
using SplitGemm =
    std::conditional_t<kCoupled, TiledGemm<T, Schedule<RuntimeSwizzle>, Options...>,
                       TiledGemm<T, Schedule<RuntimeSplit<RuntimeSwizzle>>, Prologue<Repack>, Options...>>;

/// Calls `launch(Layout{})`.
template <class Launch>
Status WithLayout(bool columnMajor, const Launch& launch)
{
    return columnMajor ? launch(ColumnMajor{}) : launch(RowMajor{});
}

/// `finish(args)` fills in what the options add.
template <class Matmul, class Finish>
Status LaunchProduct(const KernelCall& call, const Finish& finish)
{
    using Arguments = typename Matmul::Arguments;
    using T = typename Arguments::A::Element;
    const auto& tiling = TilingOf<ProductTiling>(call);
    Arguments args{};
    args.shape = tiling.shape;
    if constexpr (std::is_same_v<decltype(args.a), MatrixArgument<const T>>)
        args.a = {In<T>(call, tiling.a), tiling.lda};
    if constexpr (std::is_same_v<decltype(args.b), MatrixArgument<const T>>)
        args.b = {In<T>(call, tiling.b), tiling.ldb};
    if constexpr (Arguments::kPrepacked) args.b = static_cast<const PackedWeights<T>*>(call.packed);
    args.c = Out<typename Arguments::C::Element>(call);
    if constexpr (Arguments::kHasBias) {
        if (tiling.bias >= 0) args.bias = In<typename Arguments::BiasElement>(call, tiling.bias);
    }
    args.tiling = tiling.choice.tiling;
    args.cores = call.cores;
    if constexpr (Matmul::Kernel::kCores != Cores::Cube) {
        if (tiling.choice.workspaceBytes > 0)
            args.workspace = {static_cast<char*>(call.workspace) + tiling.ownWorkspace, tiling.choice.workspaceBytes};
    }
    finish(args);
    return Matmul{}(args, call.stream);
}

template <class Matmul>
Status LaunchProduct(const KernelCall& call)
{
    return LaunchProduct<Matmul>(call, [](const auto& /*args*/) {});
}

} // namespace kukri::ops
