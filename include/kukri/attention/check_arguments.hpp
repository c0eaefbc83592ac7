// The host's checks of an attention call, and the defaults that it fills in.
#pragma once

#include <cmath>

#include "kukri/arch/launch.hpp"
#include "kukri/attention/results.hpp"
#include "kukri/attention/tiling.hpp"
#include "kukri/epilogue/array_list.hpp"

namespace kukri::detail {

/// An array's extents as (batch, heads, tokens, row), and whether its tokens come before its heads when it is dense.
struct HeadsShape {
    int64_t batch, heads, tokens, row;
    bool tokensFirst;

    template <class T>
    void Resolve(Heads<T>& array) const
    {
        if (array.batch == array.kDense) {
            array.head = tokensFirst ? row : tokens * row;
            array.token = tokensFirst ? heads * row : row;
            array.batch = heads * tokens * row;
        }
        if (batch == 1) array.batch = 0;
    }
};

template <class T>
class AttentionCheck {
public:
    AttentionCheck(AttentionOperands<T>& args, bool projects) : args_(args), shape_(args.shape), projects_(projects) {}

    /// `scores` are the arrays of the expression.
    Status Run(const ArrayList& scores)
    {
        KUKRI_TRY(CheckShape());
        KUKRI_TRY(CheckCores(args_.cores));
        KUKRI_TRY(CheckSequences());
        if (reinterpret_cast<uintptr_t>(args_.workspace.data) % 32 != 0)
            return Status::Error("the workspace is not aligned to 32 bytes");
        Window& window = args_.window;
        if (window.before < 0 || window.after < 0)
            return Status::Error("the window reaches ", window.before, " keys back and ", window.after,
                                 " ahead; neither may be negative");
        window = {Min(window.before, Window::kAll), Min(window.after, Window::kAll), window.fromEnd};
        if (args_.scale == args_.kUsualScale)
            args_.scale = static_cast<float>(1 / std::sqrt(static_cast<double>(shape_.dim)));
        if (!std::isfinite(args_.scale)) return Status::Error("the scale is ", args_.scale, "; it must be finite");
        KUKRI_TRY(scores.Check({shape_.batch, shape_.heads, shape_.queries, shape_.keys}));
        return CheckArrays();
    }

private:
    Status CheckShape()
    {
        if (shape_.valueDim == 0) shape_.valueDim = shape_.dim;
        KUKRI_TRY(AttentionLimits::Check(shape_));
        if (projects_ != (args_.projection.weights.data != nullptr))
            return Status::Error("the option ProjectedQueries and the weights of a projection need one another");
        if (projects_ && args_.projection.depth < 1)
            return Status::Error("the projection's depth is ", args_.projection.depth, "; it must be positive");
        return {};
    }

    Status CheckSequences()
    {
        const Sequences& lists = args_.sequences;
        Pages& pages = args_.pages;
        if (lists.keyStarts.data != nullptr && (lists.keyLengths.data != nullptr || pages.table.data != nullptr))
            return Status::Error("packed keys have their starts, and take no lengths and no pages");
        if (Min(lists.totalQueries, lists.totalKeys) < 0 || Max(lists.totalQueries, lists.totalKeys) > INT32_MAX)
            return Status::Error("the packed sequences have ", lists.totalQueries, " queries and ", lists.totalKeys,
                                 " keys; both must be 0 to 2^31 - 1");
        if (pages.table.data == nullptr) return {};
        if (pages.size < 1 || pages.count < 0 || Max(pages.size, pages.count) > INT32_MAX)
            return Status::Error("the cache has ", pages.count, " pages of ", pages.size, " tokens");
        const auto table = pages.table.template As<RowMajor>(shape_.batch, CeilDiv(shape_.keys, pages.size));
        pages.table.ld = table.layout.pitch;
        return Span("the page table", table).Check();
    }

    Status CheckArrays()
    {
        const Sequences& lists = args_.sequences;
        HeadsShape rows{shape_.batch, shape_.heads, shape_.queries, 1, false};
        if (lists.queryStarts.data != nullptr) rows = {1, shape_.heads, lists.totalQueries, 1, true};
        HeadsShape keys{shape_.batch, shape_.kvHeads, shape_.keys, 1, false};
        if (lists.keyStarts.data != nullptr) keys = {1, shape_.kvHeads, lists.totalKeys, 1, true};
        if (args_.pages.table.data != nullptr) keys = {args_.pages.count, shape_.kvHeads, args_.pages.size, 1, true};

        HeadsShape queries = rows;
        if (projects_) queries.heads = 1;
        KUKRI_TRY(Add("q", args_.q, queries, projects_ ? args_.projection.depth : shape_.dim));
        KUKRI_TRY(Add("k", args_.k, keys, shape_.dim));
        KUKRI_TRY(Add("v", args_.v, keys, shape_.valueDim));
        KUKRI_TRY(Add("the output", args_.out, rows, shape_.valueDim));
        if (args_.logSumExp.data != nullptr) KUKRI_TRY(Add("the log-sum-exp", args_.logSumExp, rows, 1));
        if (projects_) {
            auto& [weights, depth] = args_.projection;
            const auto matrix = weights.template As<RowMajor>(shape_.heads * shape_.dim, depth);
            KUKRI_TRY(Span("the projection", matrix).Check());
            weights.ld = matrix.layout.pitch;
            args_.q.head = 0;
        }
        AddMask();
        return list_.CheckEach();
    }

    template <class U>
    Status Add(const char* name, Heads<U>& array, HeadsShape shape, int64_t row)
    {
        shape.row = row;
        shape.Resolve(array);
        if (shape.tokens > 1 && array.token < row)
            return Status::Error(name, "'s tokens are ", array.token, " elements apart, less than the ", row,
                                 " of a row");
        array.token = Max(array.token, row);
        Describe(name, array, shape, sizeof(U), !std::is_const_v<U>);
        return {};
    }

    void AddMask()
    {
        constexpr int64_t kBytes[] = {0, 1, 1, sizeof(T), sizeof(float)};
        AttentionMask& mask = args_.mask;
        if (mask.kind == AttentionMask::None) return;
        const int64_t row = mask.kind == AttentionMask::Bits ? CeilDiv(shape_.keys, 8) : shape_.keys;
        const HeadsShape shape{shape_.batch, shape_.heads, shape_.queries, row, false};
        shape.Resolve(mask.values);
        Describe("the mask", mask.values, shape, kBytes[Min(mask.kind, AttentionMask::AddedFloat)], false);
    }

    template <class U>
    void Describe(const char* name, const Heads<U>& array, const HeadsShape& shape, int64_t bytes, bool isOutput)
    {
        auto& [extents, strides] = described_[list_.Entries().size()];
        extents = {shape.batch, shape.heads, shape.tokens, shape.row};
        strides = MakeArray<char>((char*)nullptr, extents, {array.batch, array.head, array.token, 1}).strides;
        list_.Entries().push_back({reinterpret_cast<uintptr_t>(array.data), bytes, extents, strides, isOutput, name});
    }

    AttentionOperands<T>& args_;
    AttentionShape& shape_;
    bool projects_;
    std::pair<Extents, Extents> described_[6];
    ArrayList list_;
};

} // namespace kukri::detail
