// The host side of an attention operator: its shapes, its tiling, and the choices of a tuner.
#pragma once

#include "kukri/attention/tiling.hpp"
#include "kukri/ops/attention_tiling.hpp"
#include "kukri/ops/define.hpp"

namespace kukri::ops {

/// A tensor's extents and strides. What has one batch, head or token has a stride of 0 there.
struct HeadsView {
    int64_t batch, heads, tokens, row;
    HeadStrides strides;
};

/// Reads (..., heads, tokens, row), or (..., tokens, heads, row). Empty if the leading dimensions are not evenly
/// spaced.
std::optional<HeadsView> AsHeads(const TensorDesc& tensor, bool tokensFirst);

/// How an operator's keys and values are laid out.
enum class AttentionForm : uint8_t { Dense, Packed, Paged, Latent };

/// For the catalogue's inputs and attributes. Throws ValueError.
AttentionCall ReadAttention(const Operator& op, AttentionForm form, const Problem& problem);
/// For an `AttentionKernel` on the first three inputs, which are (..., heads, tokens, dim). Throws ValueError.
AttentionCall ReadHeads(const Operator& op, const Problem& problem, const Window& window);

using DescribeAttention = std::function<Described<AttentionCall>(const Problem& problem)>;

/// Sets the operator's `tile` and `choices`.
void TileAsAttention(Operator& op, const DescribeAttention& describe);

std::unique_ptr<Choices> ChoicesOfAttention(const Described<AttentionCall>& described, const Platform& platform);

} // namespace kukri::ops
