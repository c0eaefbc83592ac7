// What the host side and the kernel of the attention operators agree on.
#pragma once

#include "backend/backend.hpp"
#include "common.hpp"
#include "kukri/attention/tiling.hpp"

namespace kukri::ops {

/// The strides of a tensor as `Heads`.
struct HeadStrides {
    int64_t batch = 0, head = 0, token = 0;

    template <class T>
    Heads<T> Of(T* data) const
    {
        return {data, batch, head, token};
    }
};

/// A tensor's extents and strides. What has one batch, head or token has a stride of 0 there.
struct HeadsView {
    int64_t batch, heads, tokens, row;
    HeadStrides strides;
};

/// Reads (..., heads, tokens, row), or (..., tokens, heads, row). Empty if the leading dimensions are not evenly
/// spaced.
std::optional<HeadsView> AsHeads(const TensorDesc& tensor, bool tokensFirst);

/// The tiling data. q and k are the first two inputs.
struct AttentionCall {
    AttentionTiling tiling{};
    DType type{};
    AttentionWork work{};
    HeadStrides q{}, k{}, v{}, mask{}, out{}, logSumExp{};
    Window window{};
    AttentionMask::Kind maskKind = AttentionMask::None;
    float scale = 0, softcap = 0;
    int64_t pageSize = 0, pageCount = 0;

    /// Indices among the inputs, or -1.
    struct {
        int v = -1, mask = -1, slopes = -1, queryStarts = -1, keyStarts = -1, keyLengths = -1, table = -1;
    } input;
};

/// How an operator's keys and values are laid out.
enum class AttentionForm : uint8_t { Dense, Packed, Paged, Latent };

/// Throws ValueError.
AttentionCall ReadAttention(const Operator& op, AttentionForm form, const Problem& problem);
using DescribeAttention = std::function<AttentionCall(const Problem& problem)>;

/// Sets the operator's `tile` and `choices`.
void TileAsAttention(Operator& op, const DescribeAttention& describe);

/// Throws ValueError unless the lengths, starts and pages lie within the tensors.
void CheckAttentionLists(std::string_view op, const AttentionCall& call, const Problem& problem,
                         const std::vector<const void*>& inputs);

Workload AttentionWorkload(AttentionForm form, const DescribeAttention& describe);

std::vector<Operator> DefineAttentions();
Status LaunchAttention(const KernelCall& call);

} // namespace kukri::ops
