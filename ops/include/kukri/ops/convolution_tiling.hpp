// What the host tells the kernel of a convolution.
#pragma once

#include "kukri/conv/arguments.hpp"

namespace kukri::ops {

/// The tiling data. In the catalogue, y = activation((w * x + bias) * scale + residual)
struct ConvCall {
    enum Input : uint8_t { X, W, Bias, Scale, Residual };

    ConvTiling tiling{};
    ConvShape shape{};
    DType input{}, output{};
    bool fused = false; ///< anything follows the bias
    Activation activation{};

    /// In a kernel: the arguments for these tensors and the user's workspace.
    template <class T, class Out = T>
    KUKRI_DEVICE ConvOperands<T, Out> OperandsFor(__gm__ uint8_t* x, __gm__ uint8_t* filter, __gm__ uint8_t* y,
                                                  __gm__ uint8_t* workspace) const
    {
        ConvOperands<T, Out> operands{shape, (const __gm__ T*)x, {}, (__gm__ Out*)y, {}, tiling};
        operands.filter.data = (const __gm__ T*)filter;
        operands.workspace.data = workspace;
        return operands;
    }
};

} // namespace kukri::ops
