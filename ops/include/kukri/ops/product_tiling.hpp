// What the host tells the kernel of an operator that is a GEMM.
#pragma once

#include "kukri/core/types.hpp"
#include "kukri/gemm/tiling/work.hpp"

namespace kukri::ops {

struct MatrixView;

/// The start of a product's tiling data. In the catalogue, the tiling key is the choice's.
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

    /// In a kernel whose description has RuntimeTiles, RuntimeLoop and Schedule<RuntimeSwizzle>: its arguments for
    /// these tensors and the user's workspace. An epilogue, a mask and a bias are left to fill in.
    template <class Kernel>
    KUKRI_DEVICE typename Kernel::Params ParamsFor(__gm__ uint8_t* left, __gm__ uint8_t* right, __gm__ uint8_t* result,
                                                   __gm__ uint8_t* workspace) const
    {
        using Params = typename Kernel::Params;
        Params params{};
        params.shape = shape;
        params.a = {(const __gm__ typename Params::A::Element*)left, lda};
        params.b = {(const __gm__ typename Params::B::Element*)right, ldb};
        params.c = (__gm__ typename Params::C::Element*)result;
        params.tiling = choice.tiling;
        params.cores = choice.cores;
        params.workspace = {workspace + ownWorkspace, choice.workspaceBytes};
        return params;
    }
};

} // namespace kukri::ops
