// From the tensors and attributes of an attention operator to its tiling data.
#include "kukri/ops/attention.hpp"

#include <cmath>

#include "kukri/ops/tuning.hpp"

namespace kukri::ops {
namespace {

class Reader {
public:
    Reader(const Operator& op, const Problem& problem) : op_(op), problem_(problem)
    {
        call_.type = problem.inputs[0]->type;
    }

    AttentionCall Read(AttentionForm form)
    {
        call_.input = {form == AttentionForm::Latent ? 1 : 2,
                       Find("attn_mask"),
                       Find("alibi_slopes"),
                       Find("q_starts"),
                       Find("k_starts"),
                       Find("kv_lengths"),
                       Find("page_table")};
        ReadShape(form);
        const AttentionShape& shape = call_.work.shape;
        Require(call_.input.keyStarts, {shape.batch + 1});
        Require(call_.input.keyLengths, {shape.batch});
        Require(call_.input.slopes, {shape.heads});
        if (call_.input.mask >= 0) ReadMask();
        ReadAttributes(form);
        return call_;
    }

    AttentionCall ReadPlain(const Window& window)
    {
        call_.input.v = 2;
        ReadShape(AttentionForm::Dense);
        call_.window = window;
        call_.work.oneLaunch = true;
        return call_;
    }

private:
    void ReadShape(AttentionForm form)
    {
        ReadQueries(form);
        ReadKeys(form);
        const AttentionShape& shape = call_.work.shape;
        if (const Status status = AttentionLimits::Check(shape); !status.Ok()) Refuse(status.Message());
        call_.scale = static_cast<float>(1 / std::sqrt(shape.dim));
        const bool packed = call_.input.queryStarts >= 0;
        const auto dense = [&](int64_t row) {
            return packed ? HeadStrides{0, row, shape.heads * row}
                          : HeadStrides{shape.heads * shape.queries * row, shape.queries * row, row};
        };
        call_.out = dense(shape.valueDim);
        call_.logSumExp = dense(1);
    }

    template <class... Parts>
    [[noreturn]] void Refuse(const Parts&... parts) const
    {
        throw ValueError(Concat(op_.name, ": ", parts...));
    }

    int Find(std::string_view name) const
    {
        for (size_t i = 0; i < op_.inputs.size(); ++i) {
            if (op_.inputs[i].name == name && problem_.inputs[i]) return static_cast<int>(i);
        }
        return -1;
    }

    const Dims& ShapeOf(int input) const { return problem_.inputs[input]->shape; }
    std::string Has(int input) const { return Concat(op_.inputs[input].name, " has shape ", Format(ShapeOf(input))); }

    void Require(int input, const Dims& shape) const
    {
        if (input >= 0) RequireShape(op_.name, op_.inputs[input].name, problem_.inputs[input], {shape});
    }

    /// What is not evenly spaced will be copied. `rank` is 0 for any from 2.
    HeadsView View(int input, bool tokensFirst, size_t rank, const char* wanted) const
    {
        const TensorDesc& tensor = *problem_.inputs[input];
        if (rank == 0 ? tensor.shape.size() < 2 : tensor.shape.size() != rank)
            Refuse(Has(input), "; it must be ", wanted);
        const std::optional<HeadsView> view = AsHeads(tensor, tokensFirst);
        return view ? *view : AsHeads(TensorDesc::Dense(tensor.type, tensor.shape), tokensFirst).value();
    }

    void ReadQueries(AttentionForm form)
    {
        const bool packed = call_.input.queryStarts >= 0;
        const HeadsView q = packed
                                ? View(0, true, 3, "(tokens, heads, dim), as q_starts is given")
                                : View(0, false, form == AttentionForm::Dense ? 0 : 4, "(batch, heads, tokens, dim)");
        call_.q = q.strides;
        call_.work = {{q.batch, q.heads, 0, q.tokens, 0, q.row}, SizeOf(call_.type)};
        if (!packed) return;
        const Dims& starts = ShapeOf(call_.input.queryStarts);
        if (starts.size() != 1 || starts[0] == 0) Refuse(Has(call_.input.queryStarts), "; it must be (batch + 1,)");
        call_.work.shape.batch = starts[0] - 1;
        call_.work.totalQueries = q.tokens;
    }

    HeadsView KeyView(AttentionForm form, int input) const
    {
        switch (form) {
            case AttentionForm::Dense: return View(input, false, 0, "(batch, heads, tokens, dim)");
            case AttentionForm::Packed: return View(input, true, 3, "(tokens, heads, dim)");
            case AttentionForm::Paged: return View(input, true, 4, "(pages, tokens, heads, dim)");
            default: break;
        }
        const HeadsView pages = View(input, false, 3, "(pages, tokens, dim)");
        return {pages.heads, 1, pages.tokens, pages.row, {pages.strides.head, 0, pages.strides.token}};
    }

    void ReadKeys(AttentionForm form)
    {
        AttentionShape& shape = call_.work.shape;
        const int values = call_.input.v;
        const HeadsView k = KeyView(form, 1), v = KeyView(form, values);
        if (k.row != shape.dim) Refuse(Has(0), " and ", Has(1), "; their last dimensions must be equal");
        if (!std::equal(ShapeOf(1).begin(), ShapeOf(1).end() - 1, ShapeOf(values).begin(), ShapeOf(values).end() - 1))
            Refuse(Has(1), " and ", Has(values), "; only their last dimensions may differ");
        call_.k = k.strides;
        call_.v = v.strides;
        shape = {shape.batch, shape.heads, k.heads, shape.queries, k.tokens, shape.dim, v.row};
        if (form == AttentionForm::Dense) return RequireBatchOfQueries(1);
        if (form == AttentionForm::Packed) {
            call_.work.totalKeys = k.tokens;
            return;
        }
        if (form == AttentionForm::Latent) shape.valueDim = problem_.Get<int64_t>("value_dim");
        if (shape.valueDim > v.row) Refuse("value_dim is ", shape.valueDim, ", but ", Has(1));
        if (k.tokens == 0) Refuse(Has(1), "; a page must hold a token");
        const Dims& table = ShapeOf(call_.input.table);
        if (table.size() != 2 || table[0] != shape.batch)
            Refuse(Has(call_.input.table), "; it must have a row for each of the ", shape.batch, " sequences");
        call_.pageSize = k.tokens;
        call_.pageCount = k.batch;
        if (__builtin_mul_overflow(table[1], k.tokens, &shape.keys))
            Refuse(Has(call_.input.table), ", which is too many tokens");
    }

    /// The dimensions before the last three are those of q, or all 1.
    void RequireBatchOfQueries(int input) const
    {
        const auto batch = [&](int of) {
            return Dims(ShapeOf(of).begin(), ShapeOf(of).end() - Min(ShapeOf(of).size(), 3));
        };
        const Dims own = batch(input), wanted = batch(0);
        if (own.size() > wanted.size() || (own != wanted && Product(own, 0, own.size()) != 1))
            Refuse(Has(0), " and ", Has(input), "; the dimensions before the heads must be those of q, or all 1");
    }

    void ReadMask()
    {
        const TensorDesc& mask = *problem_.inputs[call_.input.mask];
        const AttentionShape& shape = call_.work.shape;
        call_.maskKind = mask.type == call_.type ? AttentionMask::Added : AttentionMask::AddedFloat;
        if (SizeOf(mask.type) == 1)
            call_.maskKind = mask.type == DType::Bool ? AttentionMask::Bool : AttentionMask::Bits;
        Dims scores = ShapeOf(0);
        scores.back() = mask.type == DType::UInt8 ? CeilDiv(shape.keys, 8) : shape.keys;
        if (mask.shape.empty() || mask.shape.back() != scores.back())
            Refuse(Has(call_.input.mask), "; its last dimension must be ", scores.back(),
                   mask.type == DType::UInt8 ? ", a bit for each key" : ", a value for each key");
        RequireBroadcast(op_.name, "attn_mask", mask.shape, scores);
        RequireBatchOfQueries(call_.input.mask);
        if (mask.shape.size() > 1) call_.mask = View(call_.input.mask, false, 0, "").strides;
        call_.work.maskBlocks = detail::MaskMap(shape, {call_.maskKind, call_.mask.Of<const void>(nullptr)}).Count();
    }

    void ReadAttributes(AttentionForm form)
    {
        const Dims& window = problem_.Get<Dims>("window");
        if (!window.empty() && (window.size() != 2 || Min(window[0], window[1]) < -1))
            Refuse("window is ", Format(window), "; it must be (before, after), each a number of keys, or -1 for all");
        const auto reach = [&](size_t side) {
            return window.empty() || window[side] < 0 ? Window::kAll : Min(window[side], Window::kAll);
        };
        call_.window = {reach(0), problem_.Get<bool>("is_causal") ? 0 : reach(1),
                        form >= AttentionForm::Paged || problem_.Get<bool>("align_end")};
        const double scale = problem_.Get<double>("scale"), softcap = problem_.Get<double>("softcap");
        if (!std::isnan(scale)) call_.scale = static_cast<float>(scale);
        call_.softcap = static_cast<float>(softcap);
        if (std::isinf(call_.scale)) Refuse("scale is ", scale, "; it must be finite");
        if (softcap < 0 || (softcap != 0 && !std::isnormal(call_.softcap)))
            Refuse("softcap is ", softcap, "; it must be positive and finite, or 0 for none");
    }

    const Operator& op_;
    const Problem& problem_;
    AttentionCall call_;
};

} // namespace

std::optional<HeadsView> AsHeads(const TensorDesc& tensor, bool tokensFirst)
{
    // Dimensions count from the last.
    const size_t rank = tensor.shape.size(), head = tokensFirst ? 1 : 2, token = tokensFirst ? 2 : 1;
    const auto extent = [&](size_t dim) { return dim < rank ? tensor.shape[rank - 1 - dim] : 1; };
    const auto stride = [&](size_t dim) { return extent(dim) == 1 ? 0 : tensor.strides[rank - 1 - dim]; };
    HeadsView view{1, extent(head), extent(token), extent(0), {0, stride(head), stride(token)}};
    for (size_t dim = 3; dim < rank; view.batch *= extent(dim++)) {
        if (view.batch == 1) view.strides.batch = stride(dim);
        if (extent(dim) > 1 && view.batch > 0 && stride(dim) != view.batch * view.strides.batch) return std::nullopt;
    }
    return view;
}

AttentionCall ReadAttention(const Operator& op, AttentionForm form, const Problem& problem)
{
    return Reader(op, problem).Read(form);
}

AttentionCall ReadHeads(const Operator& op, const Problem& problem, const Window& window)
{
    return Reader(op, problem).ReadPlain(window);
}

void TileAsAttention(Operator& op, const DescribeAttention& describe)
{
    op.tile = [describe](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/, const Platform& platform) {
        const Described<AttentionCall> described = describe(problem);
        const AttentionChoice choice = ChooseTiling(described.call.work, platform.arch == 0, platform.cores);
        return described.With(choice.tiling, choice.cores, choice.workspaceBytes);
    };
#ifndef KUKRI_EXPORTED
    op.choices = [describe](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                            const Platform& platform) { return ChoicesOfAttention(describe(problem), platform); };
#endif
}

} // namespace kukri::ops
