// The host side of a convolution: its shapes, its tiling, and the choices of a tuner.
#pragma once

#include "kukri/conv/cube_tiling.hpp"
#include "kukri/ops/convolution_tiling.hpp"
#include "kukri/ops/define.hpp"

namespace kukri::ops {

/// stride, padding, dilation and groups.
std::vector<AttributeSpec> ConvAttributes();

/// From those attributes, and the first two inputs: images and a filter of 1 or 2 axes. Throws ValueError.
ConvShape ReadConvolution(std::string_view op, size_t axes, ImageLayout layout, const Problem& problem);

using DescribeConv = std::function<Described<ConvCall>(const Problem& problem)>;

/// Sets the operator's `tile` and `choices`.
void TileAsConvolution(Operator& op, const DescribeConv& describe);

/// Empty on the CPU, and if there is nothing to do.
std::optional<ConvWork> CubeWorkOf(const ConvCall& call, const Platform& platform);
/// For a legal tiling, or all zeros.
Tiling TileConvolution(const Described<ConvCall>& described, const Platform& platform, const ConvTiling& wanted,
                       int cores);
std::unique_ptr<Choices> ChoicesOfConvolution(const Described<ConvCall>& described, const Platform& platform);

} // namespace kukri::ops
