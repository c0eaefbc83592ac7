// What the host side and the kernel of conv1d and conv2d agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/conv/arguments.hpp"

namespace kukri::ops {

/// The tiling data. y = activation((w * x + bias) * scale + residual)
struct ConvCall {
    enum Input : uint8_t { X, W, Bias, Scale, Residual };

    ConvShape shape{};
    DType input{}, output{};
    Activation activation{};
    bool fused = false; ///< anything follows the bias
    ConvTiling tiling{};
};

/// Throws ValueError.
using DescribeConv = std::function<ConvCall(const Problem& problem)>;

/// Sets the operator's `tile` and `choices`.
void TileAsConvolution(Operator& op, const DescribeConv& describe);
/// For 1 or 2 axes.
Workload ConvWorkload(size_t axes, const DescribeConv& describe);

std::vector<Operator> DefineConvolutions();
Status LaunchConvolution(const KernelCall& call);

} // namespace kukri::ops
