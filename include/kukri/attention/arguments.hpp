// What attention is called with. The same plain struct goes from the host to the kernel.
#pragma once

#include "kukri/gemm/fused_arguments.hpp"

namespace kukri {

struct AttentionShape {
    int64_t batch = 0, heads = 0;
    int64_t kvHeads = 0;           ///< each serves `heads / kvHeads` neighbouring heads
    int64_t queries = 0, keys = 0; ///< of each sequence, or if they differ, no fewer than the longest has
    int64_t dim = 0;
    int64_t valueDim = 0; ///< 0 for `dim`
};

/// A row for each batch, head and token. Strides count elements. A bare pointer is dense: (batch, heads, tokens, dim),
/// or (tokens, heads, dim) if packed, or (pages, tokens, heads, dim) if paged. `batch` is then the stride of a page.
template <class T>
struct Heads {
    static constexpr int64_t kDense = INT64_MIN;

    KUKRI_HOST_DEVICE Heads(std::nullptr_t /*none*/ = nullptr) {}
    template <class U, class = std::enable_if_t<std::is_convertible_v<U*, T*> || std::is_convertible_v<U*, __gm__ T*>>>
    KUKRI_HOST_DEVICE Heads(U* pointer, int64_t batchStride = kDense, int64_t headStride = 0, int64_t tokenStride = 0)
        : data((__gm__ T*)pointer), batch(batchStride), head(headStride), token(tokenStride)
    {
    }

    KUKRI_HOST_DEVICE __gm__ T* At(int64_t inBatch, int64_t atHead, int64_t atToken) const
    {
        return data + inBatch * batch + atHead * head + atToken * token;
    }

    __gm__ T* data = nullptr;
    int64_t batch = kDense, head = 0, token = 0;
};

/// The query at position p sees the keys from p - before to p + after. Query i has position i, or with `fromEnd`, the
/// last query has that of the last key.
struct Window {
    static constexpr int64_t kAll = int64_t{1} << 60;
    int64_t before = kAll, after = kAll;
    bool fromEnd = false;
};

inline constexpr Window kCausal{Window::kAll, 0}, kCausalFromEnd{Window::kAll, 0, true};

/// A value for each batch, head, query and key. The keys lie side by side, and a stride of 0 broadcasts.
struct AttentionMask {
    enum Kind : uint8_t {
        None,
        Bool,  ///< a byte that is 0 where the key is hidden
        Bits,  ///< the same as the bits of a `BitMask`; strides count bytes
        Added, ///< added to the scores, in the element type of the inputs
        AddedFloat,
    };

    Kind kind = None;
    Heads<const void> values{};
};

/// Sequences of different lengths. The lists are in device memory, and only the kernel reads them.
struct Sequences {
    using List = MatrixArgument<const int32_t>;

    /// Packed end to end: `batch + 1` running totals from 0. Either may be null.
    List queryStarts{}, keyStarts{};
    int64_t totalQueries = 0, totalKeys = 0;
    List keyLengths{}; ///< in place of `keyStarts`: how many keys of each sequence count
};

/// Keys and values in a cache of `count` pages of `size` tokens.
struct Pages {
    MatrixArgument<const int32_t> table{}; ///< for each sequence, the pages that hold `shape.keys` tokens
    int64_t size = 0, count = 0;
};

/// With the option ProjectedQueries, `q` holds rows of `depth` values that all heads share.
template <class T>
struct Projection {
    MatrixArgument<const T> weights{}; ///< (heads * dim, depth), as in a linear layer
    int64_t depth = 0;
};

/// A 0 leaves a choice to the library.
struct AttentionTiling {
    int64_t rows = 0;   ///< of a task: queries of one head, or all queries of several
    int64_t keys = 0;   ///< of a step
    int64_t splits = 0; ///< how many tasks share the keys of the same rows
};

template <class T>
struct AttentionOperands {
    static constexpr float kUsualScale = -0x1.fffffep127F;

    AttentionShape shape;
    Heads<const T> q, k, v;
    Heads<T> out;
    Window window{};
    AttentionMask mask{};
    float scale = kUsualScale; ///< by default 1 / sqrt(dim)
    Sequences sequences{};
    Pages pages{};
    Heads<float> logSumExp{}; ///< one value for each row; may be null
    Projection<T> projection{};
    AttentionTiling tiling{};
    int cores = 0; ///< the most to use; 0 for all
    Workspace workspace{};
};

template <class T, class Expression>
struct AttentionArguments : AttentionOperands<T> {
    EpilogueArgument<Expression> scores{};
};

} // namespace kukri
