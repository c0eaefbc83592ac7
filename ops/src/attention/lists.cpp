// Judges the lengths, starts and page tables of an attention call, while they are still on the host.
#include "attention/attention.hpp"

namespace kukri::ops {
namespace {

void CheckStarts(std::string_view op, const char* name, const Dims& starts, int64_t total, const char* tensor)
{
    if (starts.front() != 0)
        throw ValueError(Concat(op, ": ", name, " begins with ", starts.front(), "; it must begin with 0"));
    if (const auto drop = std::is_sorted_until(starts.begin(), starts.end()); drop != starts.end())
        throw ValueError(Concat(op, ": ", name, '[', drop - starts.begin(), "] is ", *drop, ", less than the ",
                                drop[-1], " before it"));
    if (starts.back() != total)
        throw ValueError(
            Concat(op, ": ", name, " ends with ", starts.back(), ", but ", tensor, " has ", total, " tokens"));
}

/// Entries beyond a sequence's length are never read, and may hold anything.
void CheckPages(std::string_view op, const AttentionCall& call, const Dims& table, const Dims& lengths)
{
    const int64_t width = call.work.shape.keys / call.pageSize;
    for (int64_t batch = 0; batch < call.work.shape.batch; ++batch) {
        for (int64_t entry = 0; entry < CeilDiv(lengths[batch], call.pageSize); ++entry) {
            const int64_t page = table[batch * width + entry];
            if (page < 0 || page >= call.pageCount)
                throw ValueError(Concat(op, ": page_table[", batch, ", ", entry, "] is ", page, ", and the cache has ",
                                        call.pageCount, " pages"));
        }
    }
}

} // namespace

void CheckAttentionLists(std::string_view op, const AttentionCall& call, const Problem& problem,
                         const std::vector<const void*>& inputs)
{
    const auto list = [&](int input) { return Integers(InputOf(problem, inputs, input)); };
    const AttentionWork& work = call.work;
    if (call.input.queryStarts >= 0) CheckStarts(op, "q_starts", list(call.input.queryStarts), work.totalQueries, "q");
    if (call.input.keyStarts >= 0) CheckStarts(op, "k_starts", list(call.input.keyStarts), work.totalKeys, "k");
    if (call.input.keyLengths < 0) return;
    const Dims lengths = list(call.input.keyLengths);
    for (size_t i = 0; i < lengths.size(); ++i) {
        if (lengths[i] >= 0 && lengths[i] <= work.shape.keys) continue;
        throw ValueError(Concat(op, ": kv_lengths[", i, "] is ", lengths[i], "; it must be 0 to the ", work.shape.keys,
                                " tokens that ", call.input.table < 0 ? "k has" : "a row of page_table holds"));
    }
    if (call.input.table >= 0) CheckPages(op, call, list(call.input.table), lengths);
}

} // namespace kukri::ops
