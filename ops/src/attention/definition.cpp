// The attention operators. They differ only in how their tensors are laid out.
#include <cmath>

#include "attention/attention.hpp"

namespace kukri::ops {
namespace {

/// Copies an input unless its rows lie apart, each in one piece. A mask's rows may be one and the same.
template <size_t kInput, bool kTokensFirst, bool kIsMask = false>
InputSpec Rows(const char* name)
{
    const auto adapt = [](const Problem& problem, InputSpec& spec) {
        const TensorDesc& tensor = *problem.inputs[kInput];
        const std::optional<HeadsView> view = AsHeads(tensor, kTokensFirst);
        if (!view || (view->row > 1 && tensor.strides.back() != 1) || Min(view->strides.batch, view->strides.head) < 0)
            return;
        if (view->tokens == 1 || view->strides.token >= view->row || (kIsMask && view->strides.token == 0))
            spec.storage = Storage::Any;
    };
    return {name, Storage::Dense, kIsMask, false, std::nullopt, adapt};
}

InputSpec List(const char* name, bool optional = false)
{
    return {name, Storage::Dense, optional, false, NarrowedToInt32()};
}

/// The types that an input may have, if q has `type`.
std::vector<DType> TypesOf(const InputSpec& input, DType type)
{
    if (input.conversion) return {DType::Int32, DType::Int64};
    std::vector types{type};
    if (input.optional && type != DType::Float32) types.push_back(DType::Float32);
    if (input.name == "attn_mask") types.insert(types.end(), {DType::Bool, DType::UInt8});
    return types;
}

std::vector<Signature> Signatures(const std::vector<InputSpec>& inputs)
{
    std::vector<Signature> signatures;
    for (const DType type : kFloatTypes) signatures.push_back({{type}, {type, DType::Float32}});
    for (size_t i = 1; i < inputs.size(); ++i) {
        for (const Signature& start : std::exchange(signatures, {})) {
            for (const DType type : TypesOf(inputs[i], start.inputs[0]))
                signatures.emplace_back(start).inputs.push_back(type);
        }
    }
    return signatures;
}

Operator Define(AttentionForm form, const char* name, const char* summary, const std::vector<InputSpec>& inputs)
{
    Operator op;
    op.name = name;
    op.summary = summary;
    op.kernel = "attention";
    op.inputs = inputs;
    op.inputs.push_back({"alibi_slopes", Storage::Dense, /*optional=*/true, /*widened=*/true});
    const auto describe = [names = op, form](const Problem& problem) { return ReadAttention(names, form, problem); };
    op.outputs = {"out", "lse"};
    op.attributes = {
        {"is_causal", false, "a query sees no later key"},
        {"scale", double{NAN}, "of the scores; by default 1 / sqrt(dim)"},
        {"window", Dims{}, "before, after: how many keys a query sees on each side of its own; -1 for all"},
        {"softcap", 0.0, "if positive, scores become softcap * tanh(scores / softcap)"},
        {"return_lse", false, "also return each row's log-sum-exp, in float32"}};
    if (form < AttentionForm::Paged)
        op.attributes.push_back({"align_end", false, "the last query is level with the last key, as in decoding"});
    if (form == AttentionForm::Latent)
        op.attributes.push_back({"value_dim", int64_t{512}, "how much of each row of the cache is also the value"});
    if (form == AttentionForm::Dense) op.positional = {"q", "k", "v", "attn_mask", "is_causal", "scale"};
    op.types = Signatures(op.inputs);
    op.infer = [describe](const Problem& problem) {
        const int64_t valueDim = describe(problem).work.shape.valueDim;
        Dims shape = problem.inputs[0]->shape;
        shape.back() = valueDim;
        std::vector outputs{TensorDesc::Dense(problem.inputs[0]->type, shape)};
        shape.pop_back();
        if (problem.Get<bool>("return_lse")) outputs.push_back(TensorDesc::Dense(DType::Float32, shape));
        return outputs;
    };
    op.checkValues = [describe, name](const Problem& problem, const std::vector<const void*>& values) {
        CheckAttentionLists(name, describe(problem), problem, values);
    };
    TileAsAttention(op, describe);
    op.workload = AttentionWorkload(form, describe);
    return op;
}

} // namespace

std::vector<Operator> DefineAttentions()
{
    // The queries of a paged call may be packed or not.
    InputSpec eitherWay = Rows<0, false>("q");
    eitherWay.adapt = [](const Problem& problem, InputSpec& spec) {
        (problem.inputs[0]->shape.size() == 3 ? Rows<0, true>("q") : Rows<0, false>("q")).adapt(problem, spec);
    };
    return {Define(AttentionForm::Dense, "attention",
                   "out = softmax(q @ k.T * scale + attn_mask) @ v, for (batch, heads, tokens, dim)",
                   {Rows<0, false>("q"), Rows<1, false>("k"), Rows<2, false>("v"), Rows<3, false, true>("attn_mask"),
                    List("kv_lengths", true)}),
            Define(AttentionForm::Packed, "packed_attention",
                   "attention for sequences that lie end to end in (tokens, heads, dim)",
                   {Rows<0, true>("q"), Rows<1, true>("k"), Rows<2, true>("v"), List("q_starts"), List("k_starts")}),
            Define(AttentionForm::Paged, "paged_attention", "attention to caches of (pages, tokens, heads, dim)",
                   {eitherWay, Rows<1, true>("k_cache"), Rows<2, true>("v_cache"), List("page_table"),
                    List("kv_lengths"), List("q_starts", true)}),
            Define(AttentionForm::Latent, "mla_attention",
                   "attention to one cache of (pages, tokens, dim), which all heads share as keys and values",
                   {eitherWay, Rows<1, false>("kv_cache"), List("page_table"), List("kv_lengths"),
                    List("q_starts", true)})};
}

} // namespace kukri::ops
