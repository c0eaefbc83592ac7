// What the host tells the kernel of an attention operator.
#pragma once

#include "kukri/attention/workspace.hpp"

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

    /// In a kernel: the arguments for dense tensors and the user's workspace.
    template <class T>
    KUKRI_DEVICE AttentionOperands<T> OperandsFor(__gm__ uint8_t* queries, __gm__ uint8_t* keys, __gm__ uint8_t* values,
                                                  __gm__ uint8_t* result, __gm__ uint8_t* workspace) const
    {
        AttentionOperands<T> operands{work.shape,
                                      {(const __gm__ T*)queries, q.batch, q.head, q.token},
                                      {(const __gm__ T*)keys, k.batch, k.head, k.token},
                                      {(const __gm__ T*)values, v.batch, v.head, v.token},
                                      {(__gm__ T*)result, out.batch, out.head, out.token},
                                      window};
        operands.scale = scale;
        operands.tiling = tiling;
        operands.workspace.data = workspace;
        return operands;
    }
};

} // namespace kukri::ops
